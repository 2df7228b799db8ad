"""Notices that are put together from several phrases."""

from collections.abc import Sequence

from rag.passage import Passage
from rag.text.catalogue import catalogue, say
from rag.text.language import LANGUAGE_NAMES
from rag.text.markdown import link


def ask_in_notice(docs_language: str, language: str) -> str:
    names = catalogue().get(f"language_{docs_language}", {})
    name = names.get(language) or LANGUAGE_NAMES.get(docs_language, docs_language)
    return say("ask_in", language, language=name)


def not_found_notice(related: Sequence[Passage], language: str) -> str:
    articles = "\n".join(f"- {link(one.title or one.doc_id, one.url)}" for one in related)
    suggestion = f"\n\n{say('related', language)}\n{articles}" if related else ""
    return say("not_found", language) + suggestion
