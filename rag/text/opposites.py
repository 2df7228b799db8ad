"""Tells an instruction from its opposite: to the models, "turn on" and "turn off" are the same."""

import re
from functools import cache, lru_cache
from importlib.resources import files

_REQUESTED = r"(?:^|[.,!?] |\b(?:please|pls|just|to|i|we|(?:can|could|would|will) you) )"


def direction(question: str, text: str) -> int:
    """1 if the text does what is asked, -1 if it does the opposite, and 0 if nothing tells."""
    agreements = {a * b for a, b in zip(_leanings(question), _leanings(text), strict=True)}
    return 1 if 1 in agreements else min(agreements)


@lru_cache(maxsize=256)
def _leanings(text: str) -> tuple[int, ...]:
    return tuple(bool(one.search(text)) - bool(other.search(text)) for one, other in _pairs())


@cache
def _pairs() -> list[list[re.Pattern[str]]]:
    lines = files(__package__).joinpath("opposites.txt").read_text(encoding="utf-8").splitlines()
    return [
        [re.compile("|".join(map(_forms, side.split(", "))), re.I) for side in line.split(" | ")]
        for line in lines
        if not line.startswith("#")
    ]


def _forms(phrase: str) -> str:
    """Not the past: whoever says that something is disabled seldom wants to disable it."""
    if phrase.startswith("!"):
        words = re.sub(r"\S+/\S+", lambda any_of: f"(?:{any_of[0].replace('/', '|')})", phrase[1:])
        return _REQUESTED + _with_gaps(words)
    if not phrase.isascii() and "…" not in phrase:
        return rf"\b{phrase}"
    verb, space, rest = phrase.partition(" ")
    forms = f"{verb}s?|{verb.removesuffix('e')}{verb[-1]}?ing"
    return rf"\b(?:{forms}){space}" + _with_gaps(rest)


def _with_gaps(words: str) -> str:
    return words.replace("… ", r"(?:\w+ ){0,3}?") + r"\b"
