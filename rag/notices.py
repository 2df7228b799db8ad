"""The bot's own words, in the asker's language. They live in notices.toml."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from urllib.parse import quote

from rag.passage import Passage
from rag.text.language import LANGUAGE_NAMES
from rag.text.phrase import literal


@cache
def all_notices() -> dict[str, dict[str, str]]:
    """By name, then by language."""
    return tomllib.loads(files("rag").joinpath("notices.toml").read_text(encoding="utf-8"))


def notice(name: str, language: str, /, **values: object) -> str:
    """In English where there is no translation."""
    wordings = all_notices()[name]
    return wordings.get(language, wordings["en"]).format(**values)


def ask_in_notice(docs_language: str, language: str) -> str:
    names = all_notices().get(f"language_{docs_language}", {})
    name = names.get(language) or LANGUAGE_NAMES.get(docs_language, docs_language)
    return notice("ask_in", language, language=name)


def not_found_notice(related: Sequence[Passage], language: str) -> str:
    articles = "\n".join(f"- {_link(passage)}" for passage in related)
    suggestion = f"\n\n{notice('related', language)}\n{articles}" if related else ""
    return notice("not_found", language) + suggestion


def _link(passage: Passage) -> str:
    title = literal(passage.title or passage.doc_id)
    if not passage.url.startswith(("http://", "https://")):
        return title
    address = re.sub(r"[\s()<>]", lambda match: quote(match[0]), passage.url)
    return f"[{title}]({address})"
