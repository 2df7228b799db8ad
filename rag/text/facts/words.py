"""The words of a statement: their stems, and those that deny or that carry no fact."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rag.text.stopwords import STOP_WORDS
from rag.text.terms import english_stem, terms

NEGATION = re.compile(
    r"\b(?:not?|never|cannot|none|nothing|nobody|neither|unable|impossible|unavailable|unsupported"
    r"|deprecated|discontinued|안)\b|n['’]t\b"
    r"|없|않|(?<!잘)못|불가|아[니닙](?!면)|안[되됩돼]|중단",
    re.IGNORECASE,
)

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[가-힣]+|[^\W\d_가-힣]+|[$€£¥₩%✓✔✅✗✘❌]")
_CONTRACTION = re.compile(r"\bcan(?:not|'t)\b|\bwon't\b|(?:n't|'(?:ll|s|re|ve|d|m))\b", re.I)
_SPELLED_OUT = {"cannot": "can not", "can't": "can not", "won't": "will not", "n't": " not"}
_KOREAN_WORD = re.compile(r"(?<![\w%])([가-힣]{2})[가-힣]*|[가-힣]+")

_FILLER = """
able above additionally ahead although article basically below check course currently detail details
directly docs documentation done e easily easy especially etc example feel finally first follow
following furthermore g generally go good great guide handy happy hello help helps hence hi hope
however indeed info information inside instance instead keep lastly learn make may mind more
moreover next nice note onto page per quickly read refer remember respectively section see simple
simply since sorry step sure thank therefore through thus typically unfortunately upon useful via
visit well wish within
"""
# A search can do without these, but a fact cannot.
_TELLING = "after all any before both each must need no not without"
FILLER = frozenset((STOP_WORDS + _FILLER).split()).difference(_TELLING.split())


def words_of(text: str) -> tuple[str, ...]:
    """As written, but without punctuation, markup or contractions."""
    text = _CONTRACTION.sub(lambda m: _SPELLED_OUT.get(m[0].lower(), ""), text.replace("’", "'"))
    return tuple(_WORD.findall(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Korean particles and endings follow a root that is nearly always two syllables long."""
    return word[:2] if "가" <= word[:1] <= "힣" else english_stem(word.lower())


def is_filler(word: str) -> bool:
    """Not by stem: "good" and "visit" are, but "goods" and "visits" are not."""
    return word.lower() in FILLER


def content_stems(words: Iterable[str]) -> set[str]:
    return {stem(word) for word in words if not is_filler(word)}


def root_terms(text: str) -> list[str]:
    """Its search terms in order, with Korean words cut to their roots, and without numbers."""
    roots = _KOREAN_WORD.sub(lambda word: f" {word[1] or ''} ", text)
    return [term for term in terms(roots) if len(term) > 1 and not term[0].isdigit()]
