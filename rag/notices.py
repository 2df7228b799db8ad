"""Notices that are put together from several phrases."""

import re
from collections.abc import Sequence

from rag.passage import Passage
from rag.text.catalogue import catalogue, say
from rag.text.language import LANGUAGE_NAMES
from rag.text.markdown import link

_STORED_VERDICT = re.compile(r"verify: (?:pass \((unjudged)|(pass|retry|research|giveup))")


def readable_checks(stored: Sequence[str], language: str) -> list[str]:
    """Older rows of the ledger hold verdicts as log lines, such as "verify: giveup"."""

    def readable(line: str) -> str:
        old = _STORED_VERDICT.match(line)
        return say(f"check_{old[1] or old[2]}", language) if old else line

    return list(dict.fromkeys(map(readable, stored)))


def ask_in_notice(docs_language: str, language: str) -> str:
    names = catalogue().get(f"language_{docs_language}", {})
    name = names.get(language) or LANGUAGE_NAMES.get(docs_language, docs_language)
    return say("ask_in", language, language=name)


def not_found_notice(related: Sequence[Passage], language: str) -> str:
    articles = "\n".join(f"- {link(one.title or one.doc_id, one.url)}" for one in related)
    suggestion = f"\n\n{say('related', language)}\n{articles}" if related else ""
    return say("not_found", language) + suggestion
