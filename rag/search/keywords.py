"""A question's terms, weighed by their rarity in the docs, and how well a text matches them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Protocol

from rag.passage import Passage
from rag.search.query import Query
from rag.text.plain import sentences
from rag.text.stopwords import content_terms, question_terms

Pair = tuple[str, str]


class TermCounts(Protocol):
    @property
    def size(self) -> int: ...

    def document_frequency(self, term: str) -> int: ...


@dataclass(frozen=True, slots=True)
class PassageCounts:
    """Implements `TermCounts` for passages that are not in the index."""

    passages: Sequence[Passage]

    @property
    def size(self) -> int:
        return len(self.passages)

    def document_frequency(self, term: str) -> int:
        return sum(term in wording(passage).terms for passage in self.passages)


@dataclass(frozen=True, slots=True)
class Wording:
    terms: frozenset[str]
    pairs: frozenset[Pair]
    sentences: tuple[frozenset[str], ...]
    """The terms of each, with those of the headings."""
    length: int


@lru_cache(maxsize=128)
def wording(passage: Passage) -> Wording:
    heading = content_terms(passage.heading_path)
    parts = [content_terms(sentence) for sentence in sentences(passage.text)]
    found = [*heading, *chain.from_iterable(parts)]
    each = tuple(frozenset((*heading, *part)) for part in parts or [[]])
    return Wording(frozenset(found), frozenset(pairwise(found)), each, len(found))


@dataclass(frozen=True, slots=True)
class Keywords:
    emphasis: Mapping[str, float]
    """1 for the question's own terms, less for those of its thread."""
    weights: Mapping[str, float]
    """Emphasis times rarity; the terms that the docs know add up to 1."""
    pairs: frozenset[Pair]
    total: float
    """What the weights were divided by."""

    @classmethod
    def of(cls, query: Query, counts: TermCounts) -> "Keywords":
        emphasis: dict[str, float] = {}
        for text, weight in reversed(query.weighted_texts):
            emphasis |= dict.fromkeys(question_terms(text), weight)
        frequency = {term: counts.document_frequency(term) for term in emphasis}
        weights = {term: emphasis[term] * _rarity(n, counts.size) for term, n in frequency.items()}
        total = sum(weight for term, weight in weights.items() if frequency[term])
        total = total or sum(weights.values()) or 1.0
        pairs = frozenset(pairwise(question_terms(query.text)))
        return cls(emphasis, {term: w / total for term, w in weights.items()}, pairs, total)

    def coverage(self, found: Collection[str]) -> float:
        return min(1.0, sum(weight for term, weight in self.weights.items() if term in found))

    def phrasing(self, text: Wording) -> float:
        """The weight of the terms that stand side by side in both the question and the text."""
        return min(1.0, sum(self.weights[a] + self.weights[b] for a, b in self.pairs & text.pairs) / 2)


def _rarity(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))
