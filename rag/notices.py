"""Notices that are put together from several phrases."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from rag.passage import Passage
from rag.text.catalogue import catalogue, say
from rag.text.language import LANGUAGE_NAMES
from rag.text.phrase import literal


def ask_in_notice(docs_language: str, language: str) -> str:
    names = catalogue().get(f"language_{docs_language}", {})
    name = names.get(language) or LANGUAGE_NAMES.get(docs_language, docs_language)
    return say("ask_in", language, language=name)


def not_found_notice(related: Sequence[Passage], language: str) -> str:
    articles = "\n".join(f"- {_link(passage)}" for passage in related)
    suggestion = f"\n\n{say('related', language)}\n{articles}" if related else ""
    return say("not_found", language) + suggestion


def _link(passage: Passage) -> str:
    title = literal(passage.title or passage.doc_id)
    if not passage.url.startswith(("http://", "https://")):
        return title
    address = re.sub(r"[\s()<>]", lambda match: quote(match[0]), passage.url)
    return f"[{title}]({address})"
