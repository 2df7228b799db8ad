"""HTML to plain Markdown."""

from ingestion.formats.content import Resolver
from ingestion.formats.html.convert import to_markdown
from ingestion.formats.html.tree import parse


def fragment_to_markdown(markup: str, resolve: Resolver) -> str:
    """For a body that is all content, as from an API: nothing is taken for navigation."""
    return to_markdown(parse(f"<html><body>{markup}").find("body"), resolve)
