"""What a heading says about a passage that the models miss."""

import re
from functools import lru_cache

from rag.passage import Passage
from rag.search.query import Query

SAME_DIRECTION = 0.5
OPPOSITE_DIRECTION = -3.0
"""To the models, "turn on" and "turn off" are much the same."""
OTHER_READER = -1.5
"""For an endpoint's reference or a retired feature, unless the question is about one."""

_ENDPOINT = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) /")
_PROGRAMS = re.compile(r"(?i:api|endpoint|curl|request|program|json|http)|\b[A-Z]{3,6} /|\w[_/]\w")
_RETIRED = re.compile(r"\((?:legacy|deprecated|retired)\)", re.IGNORECASE)
_ABOUT_THE_PAST = re.compile(r"\b(?:legacy|deprecated|retired|old|older|v\d)\b", re.IGNORECASE)
_PHRASAL = r"(?:turn|switch|toggl)\w* (?:\w+ ){0,3}?"
_PAIRS = [
    (
        rf"{_PHRASAL}on\b|enabl|activat|켜|활성화",
        rf"{_PHRASAL}off\b|disabl|deactivat|끄|꺼|비활성화|해제",
    ),
    (r"(?:add|adding|create|creating|invite)\b|추가|등록", r"remov|delet|삭제|제거"),
    (r"connect\b|connecting|link\b", r"disconnect|unlink"),
    (r"install", r"uninstall"),
    (r"subscribe|가입", r"unsubscribe|탈퇴|해지"),
    (r"upgrad", r"downgrad"),
    (r"import(?!ant)", r"export"),
    (r"(?:log|sign) ?in\b|로그인", r"(?:log|sign) ?out\b|로그아웃"),
]
_SIDES = [[re.compile(rf"\b(?:{side})", re.IGNORECASE) for side in pair] for pair in _PAIRS]


def heading_bonus(query: Query, passage: Passage) -> float:
    path, asked = passage.heading_path, query.in_full
    for_others = (_ENDPOINT.search(path) and not _PROGRAMS.search(asked)) or (
        _RETIRED.search(path) and not _ABOUT_THE_PAST.search(asked)
    )
    heading = (passage.title, *passage.headings)[-1]
    return _direction(query.asking_part, heading) + (OTHER_READER if for_others else 0.0)


def _direction(question: str, heading: str) -> float:
    agreements = {a * b for a, b in zip(_leanings(question), _leanings(heading), strict=True)}
    if 1 in agreements:
        return SAME_DIRECTION
    return OPPOSITE_DIRECTION if -1 in agreements else 0.0


@lru_cache(maxsize=256)
def _leanings(text: str) -> tuple[int, ...]:
    return tuple(bool(one.search(text)) - bool(other.search(text)) for one, other in _SIDES)
