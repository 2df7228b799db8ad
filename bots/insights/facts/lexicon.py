"""Which words turn a fact: negations, limits, and words that exclude others."""

from collections import defaultdict
from importlib.resources import files

from rag.text.facts.words import NEGATION, is_filler, stem

_NEGATING_PREFIXES = ("un", "in", "im", "ir", "dis", "non", "de", "비", "불", "미")
_LIMITS = ("only solely exclusively", "except excluding unless", "제외", "한해 한하여")
LIMITS = {stem(word): synonyms for synonyms in _LIMITS for word in synonyms.split()}
"""Adding or dropping one of these narrows or widens what was said."""


def _read_senses() -> dict[str, dict[str, str]]:
    """For a word's stem: its lines of alternatives, with its synonyms on each."""
    senses: dict[str, dict[str, str]] = defaultdict(dict)
    for line in files(__package__).joinpath("alternatives.txt").read_text("utf-8").splitlines():
        for synonyms in line.partition("#")[0].split():
            for word in synonyms.split("/"):
                senses[stem(word)][line] = synonyms
    return dict(senses)


_SENSES = _read_senses()


def is_negation(word: str) -> bool:
    """Of the whole sentence, or only of the next word."""
    return bool(NEGATION.search(word)) or word.lower() in ("non", "without")


def is_known(word: str) -> bool:
    """Whether it is certainly a real word, and so no typo."""
    return stem(word) in _SENSES or stem(word) in LIMITS or is_filler(word) or is_negation(word)


def has_two_sides(word: str) -> bool:
    """Whether denying it gives its alternative, as with optional and required."""
    return all(len(line.split()) == 2 for line in _SENSES.get(stem(word), {}))


def exclude_each_other(one: str, other: str) -> bool:
    """Such as monthly and yearly, or locked and unlocked."""
    ones, others = (_SENSES.get(stem(word), {}) for word in (one, other))
    if shared := ones.keys() & others.keys():
        return all(ones[line] != others[line] for line in shared)
    return _negates(one.lower(), other) or _negates(other.lower(), one)


def _negates(longer: str, word: str) -> bool:
    roots = (stem(longer[len(p) :]) for p in _NEGATING_PREFIXES if longer.startswith(p))
    long_enough = len(stem(word)) >= (3 if word.isascii() else 2)
    return long_enough and not is_filler(word) and stem(word) in roots
