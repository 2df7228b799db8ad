"""AsciiDoc, as Asciidoctor and Antora publish it."""

from ingestion.formats.asciidoc.blocks import Blocks
from ingestion.formats.asciidoc.source import Source
from ingestion.formats.content import Content, Resolver
from ingestion.formats.files import Files


def read_asciidoc(text: str, resolve: Resolver, files: Files) -> Content:
    source = Source(files)
    if reason := source.why_unpublished():
        return Content("", "", hidden=reason)
    blocks = Blocks(source)
    markup = blocks.page(source.lines(text))
    return source.content(markup, resolve, source.metadata)
