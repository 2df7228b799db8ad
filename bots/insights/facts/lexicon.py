"""What single words mean for a fact: filler, negations, limits, and words that exclude others."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import Stemmer

_NEGATING_PREFIXES = ("un", "in", "im", "ir", "dis", "non", "de", "비", "불", "미")
_KOREAN_ROOT = 2


@dataclass(frozen=True, slots=True)
class _Lexicon:
    filler: frozenset[str]
    negations: frozenset[str]
    limits: dict[str, int]
    senses: dict[str, dict[int, int]]
    """For a word's stem: its lines of alternatives, with its place on each."""
    sides: tuple[int, ...]
    """How many alternatives each line has."""


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Korean particles and endings follow a root that is nearly always two syllables long."""
    word = word.lower()
    if "가" <= word[0] <= "힣":
        return word[: _KOREAN_ROOT + word.startswith(_NEGATING_PREFIXES)]
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def _lexicon() -> _Lexicon:
    lists = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
    senses: dict[str, dict[int, int]] = defaultdict(dict)
    for line, alternatives in enumerate(lists["alternatives"].splitlines()):
        for place, synonyms in enumerate(alternatives.split()):
            for word in synonyms.split("/"):
                senses[stem(word)][line] = place
    limits = enumerate(lists["limits"].split())
    return _Lexicon(
        frozenset(lists["filler"].split()),
        frozenset(lists["negations"].split()),
        {stem(word): kind for kind, synonyms in limits for word in synonyms.split("/")},
        dict(senses),
        tuple(len(line.split()) for line in lists["alternatives"].splitlines()),
    )


def is_filler(word: str) -> bool:
    return word.lower() in _lexicon().filler


def is_negation(word: str) -> bool:
    word, negations = word.lower(), _lexicon().negations
    # 안 negates only as a word of its own; 안내 is guidance.
    return word in negations or (
        not word.isascii() and bool({word[0], word[:2]} & negations - {"안"})
    )


def limit_of(word: str) -> int | None:
    return _lexicon().limits.get(stem(word))


def is_known(word: str) -> bool:
    """Whether it is certainly a real word, and so no typo."""
    listed = stem(word) in _lexicon().senses or limit_of(word) is not None
    return listed or is_filler(word) or is_negation(word)


def has_two_sides(word: str) -> bool:
    """Whether denying it gives its alternative, as with optional and required."""
    lines = _lexicon().senses.get(stem(word), {})
    return all(_lexicon().sides[line] == 2 for line in lines)


def exclude_each_other(one: str, other: str) -> bool:
    """Such as monthly and yearly, or locked and unlocked."""
    ones, others = (_lexicon().senses.get(stem(word), {}) for word in (one, other))
    if shared := ones.keys() & others.keys():
        return all(ones[line] != others[line] for line in shared)
    return _negates(one, other) or _negates(other, one)


def _negates(longer: str, word: str) -> bool:
    root = stem(word)
    long_enough = len(root) >= (3 if root.isascii() else _KOREAN_ROOT) and not is_filler(word)
    return long_enough and any(stem(prefix + word) == stem(longer) for prefix in _NEGATING_PREFIXES)
