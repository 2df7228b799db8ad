"""Notices that are put together from several phrases."""

import re
from collections.abc import Sequence

from rag.passage import Passage
from rag.text.catalogue import is_replaced, phrases, say
from rag.text.language import LANGUAGE_NAMES
from rag.text.markdown import link, literal
from rag.text.pieces import opening

LINE_CHARACTERS = 160

_STORED_VERDICT = re.compile(r"verify: (?:pass \((unjudged)|(pass|retry|research|giveup))")


def readable_checks(stored: Sequence[str], language: str) -> list[str]:
    """Older rows of the ledger hold verdicts as log lines, such as "verify: giveup"."""

    def readable(line: str) -> str:
        old = _STORED_VERDICT.match(line)
        return say(f"check_{old[1] or old[2]}", language) if old else line

    return list(dict.fromkeys(map(readable, stored)))


def ask_in_notice(docs_language: str, language: str) -> str:
    names = phrases(f"language_{docs_language}")
    name = names.get(language) or LANGUAGE_NAMES.get(docs_language, docs_language)
    return say("ask_in", language, language=name)


def may_help_notice(parts: Sequence[tuple[Passage, str]], language: str) -> str:
    items = []
    for n, (passage, excerpt) in enumerate(parts, 1):
        title = link(passage.cited_as, passage.url)
        line = literal(opening(excerpt, LINE_CHARACTERS))
        items.append(f"{n}. " + ": ".join(filter(None, [f"**{title}**", line])))
    otherwise = [f"{say('if_not', language)} {notice}" for notice in own_not_found(language)]
    return "\n\n".join([say("related", language), "\n".join(items), *otherwise])


def own_not_found(language: str) -> list[str]:
    """The operator's notice, if any: it usually says where else to turn."""
    return [say("not_found", language)] if is_replaced("not_found", language) else []
