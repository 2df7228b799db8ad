"""The first stage: the index's vectors and BM25, fused."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rag.index.reader import IndexView
from rag.passage import Passage
from rag.search.keywords import Keywords, passage_terms
from rag.search.meaning import Meaning
from rag.text.language import detect_language

POOL = 50
"""How many rows each of the two searches puts forward."""
KEYWORD_WEIGHT = 0.5
VECTOR_TRUST = 0.2
"""Outside English, vectors rank far worse than keywords do, and count this much less."""
UNRELATED = 0.15
"""The similarity at which a passage is taken to share no words, were it translated."""


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: Passage
    similarity: float
    article: float
    """The similarity of its article as a whole."""
    bm25: float
    """About 1 for a passage that has each of the question's terms once."""
    foreign: bool = False
    """In another language than the question, so that its words cannot match."""

    @property
    def translated_match(self) -> float:
        return max(0.0, self.similarity - UNRELATED) if self.foreign else 0.0

    def vector_trust(self, language: str) -> float:
        return 1.0 if language == "en" or self.foreign else VECTOR_TRUST


def retrieve(
    view: IndexView, meaning: Meaning, keywords: Keywords, language: str
) -> list[Candidate]:
    bm25 = view.keyword_scores(keywords.emphasis)
    matching = np.flatnonzero(bm25)
    if len(matching) > POOL:
        matching = matching[np.argpartition(-bm25[matching], POOL)[:POOL]]
    rows = sorted({*matching.tolist(), *(row for row, _ in view.nearest(meaning.vector, POOL))})
    if not rows:
        return []
    similarities = meaning.similarity(view.similarities(meaning.vector, rows)).tolist()
    scores = (bm25[rows] / keywords.total).tolist()
    mixed = meaning.multilingual and set(view.languages) != {language}
    passages = view.passages(rows)
    articles = {
        key: float(meaning.similarity(view.article_vector(key) @ meaning.vector))
        for key in {passage.article for passage in passages}
    }
    return [
        Candidate(p, similarity, articles[p.article], score, mixed and _is_foreign(p, language))
        for p, similarity, score in zip(passages, similarities, scores, strict=True)
    ]


def unindexed(
    passages: Sequence[Passage],
    meaning: Meaning,
    keywords: Keywords,
    language: str,
) -> list[Candidate]:
    """Approved answers and web pages, measured as the index would measure them."""
    similarities = meaning.similarities([passage.search_text for passage in passages])
    return [
        Candidate(
            passage,
            similarity,
            similarity,
            keywords.coverage(passage_terms(passage)),
            meaning.multilingual and _is_foreign(passage, language),
        )
        for passage, similarity in zip(passages, similarities, strict=True)
    ]


def fuse(candidates: Sequence[Candidate], language: str) -> list[Candidate]:
    """Best first."""

    def score(candidate: Candidate) -> float:
        words = max(candidate.bm25, candidate.translated_match)
        return candidate.vector_trust(language) * candidate.similarity + KEYWORD_WEIGHT * words

    return sorted(candidates, key=score, reverse=True)


@lru_cache(maxsize=1024)
def _is_foreign(passage: Passage, language: str) -> bool:
    return detect_language(passage.search_text, language) != language
