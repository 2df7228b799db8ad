"""A question's terms, weighed by their rarity in the docs, and how well a text matches them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise

from rag.index.keywords import idf
from rag.index.reader import IndexView
from rag.passage import Passage
from rag.search.query import Query
from rag.text.sentences import cut_sentences
from rag.text.stopwords import content_terms, question_terms
from rag.text.terms import terms

Pair = tuple[str, str]

FEWEST_PASSAGES = 30
"""Fewer are counted as this many, or every word of a single page would seem a common one."""


@dataclass(frozen=True)
class TermCounts:
    """Over the index and the passages that are searched beside it."""

    view: IndexView | None
    passages: Sequence[Passage]

    @property
    def size(self) -> int:
        return max(FEWEST_PASSAGES, len(self.passages) + (self.view.size if self.view else 0))

    def frequency(self, term: str) -> int:
        indexed = self.view.document_frequency(term) if self.view else 0
        return indexed + sum(term in held for held in self._terms)

    def uses(self, word: str) -> bool:
        return all(map(self.frequency, terms(word)))

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        return [passage_terms(passage) for passage in self.passages]


@lru_cache(maxsize=5000)
def passage_terms(passage: Passage) -> frozenset[str]:
    """Remembered for as many approved answers as a team is likely to have."""
    return frozenset(content_terms(passage.search_text))


@dataclass(frozen=True, slots=True)
class Wording:
    terms: frozenset[str]
    pairs: frozenset[Pair]
    sentences: tuple[frozenset[str], ...]
    """The terms of each, with those of the headings."""
    length: int


def sentences(passage: Passage) -> list[str]:
    """A line also ends one, because list items and table rows have no full stop."""
    return [sentence for line in passage.text.split("\n") for sentence in cut_sentences(line)]


@lru_cache(maxsize=128)
def wording(passage: Passage) -> Wording:
    heading = content_terms(passage.heading_path)
    parts = [content_terms(sentence) for sentence in sentences(passage)]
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
    rarity: Mapping[str, float]
    """1 for a term that the docs lack."""
    codes: frozenset[str]
    """The error codes that it names."""

    @classmethod
    def of(cls, query: Query, counts: TermCounts) -> "Keywords":
        emphasis: dict[str, float] = {}
        for text, weight in reversed(query.weighted_texts):
            emphasis |= dict.fromkeys(question_terms(text), weight)
        frequency = {term: counts.frequency(term) for term in emphasis}
        weights = {term: emphasis[term] * idf(n, counts.size) for term, n in frequency.items()}
        total = sum(weight for term, weight in weights.items() if frequency[term])
        total = total or sum(weights.values()) or 1.0
        pairs = frozenset(pairwise(question_terms(query.text)))
        shares = {term: weight / total for term, weight in weights.items()}
        unknown = idf(0, counts.size)
        rarity = {term: idf(n, counts.size) / unknown for term, n in frequency.items()}
        codes = frozenset(term for code in query.codes for term in terms(code)[:1])
        return cls(emphasis, shares, pairs, total, rarity, codes)

    def coverage(self, found: Collection[str]) -> float:
        return min(1.0, sum(weight for term, weight in self.weights.items() if term in found))

    def share(self, found: Collection[str]) -> float:
        """Unlike `coverage`, it counts the terms that the docs lack."""
        return self.coverage(found) / (sum(self.weights.values()) or 1)

    def own_coverage(self, found: Collection[str]) -> float:
        """The share of the latest message's terms alone."""
        own = [term for term, emphasis in self.emphasis.items() if emphasis == 1]
        return sum(term in found for term in own) / (len(own) or 1)

    def phrasing(self, text: Wording) -> float:
        """The weight of the terms that stand side by side in both the question and the text."""
        return min(
            1.0, sum(self.weights[a] + self.weights[b] for a, b in self.pairs & text.pairs) / 2
        )
