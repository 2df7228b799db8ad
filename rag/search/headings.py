"""What a heading says about a passage that the models miss."""

import re

from rag.passage import Passage
from rag.search.query import Query
from rag.text.opposites import direction

BY_DIRECTION = {1: 0.5, 0: 0.0, -1: -3.0}
"""To the models, "turn on" and "turn off" are much the same."""
OTHER_READER = -3.0
"""For an endpoint's reference, a retired feature or a vendor's integration, unless asked for."""

_ENDPOINT = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) /")
_PROGRAMS = re.compile(r"(?i:api|endpoint|curl|request|program|json|http)|\b[A-Z]{3,6} /|\w[_/]\w")
_INTEGRATION = re.compile(r"([a-z]+)[-_ ](?:integration|plugin)\b|integrations/([a-z]+)", re.I)
_RETIRED = re.compile(r"\((?:legacy|deprecated|retired)\)", re.IGNORECASE)
_ABOUT_THE_PAST = re.compile(r"\b(?:legacy|deprecated|retired|old|older|v\d)\b", re.IGNORECASE)


def heading_bonus(query: Query, passage: Passage) -> float:
    path, asked = passage.heading_path, query.in_full
    for_others = (_ENDPOINT.search(path) and not _PROGRAMS.search(asked)) or (
        _RETIRED.search(path) and not _ABOUT_THE_PAST.search(asked)
    )
    for_others = for_others or _for_another_vendor(passage, asked)
    heading = (passage.title, *passage.headings)[-1]
    bonus = BY_DIRECTION[direction(query.asking_part, heading)]
    return bonus + (OTHER_READER if for_others else 0.0)


def _for_another_vendor(passage: Passage, asked: str) -> bool:
    named = _INTEGRATION.search(f"{passage.doc_id} {passage.title}")
    vendor = (named[1] or named[2]).casefold() if named else ""
    return vendor in passage.title.casefold().split() and vendor not in asked.casefold()
