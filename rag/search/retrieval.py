"""The first stage: the index's vectors and BM25, fused."""

from dataclasses import dataclass

import numpy as np

from rag.index.reader import IndexView
from rag.passage import Passage
from rag.search.keywords import Keywords
from rag.search.meaning import Meaning

POOL = 50
"""How many rows each of the two searches puts forward."""
KEYWORD_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: Passage
    similarity: float


def retrieve(view: IndexView, meaning: Meaning, keywords: Keywords) -> list[Candidate]:
    """Best first."""
    bm25 = view.keyword_scores(keywords.emphasis)
    matching = np.flatnonzero(bm25)
    if len(matching) > POOL:
        matching = matching[np.argpartition(-bm25[matching], POOL)[:POOL]]
    rows = sorted({*matching.tolist(), *(row for row, _ in view.nearest(meaning.vector, POOL))})
    if not rows:
        return []
    similarity = meaning.similarity(view.similarities(meaning.vector, rows))
    fused = similarity + KEYWORD_WEIGHT * bm25[rows] / keywords.total
    order = np.argsort(-fused, kind="stable")
    passages = view.passages([rows[i] for i in order])
    return list(map(Candidate, passages, similarity[order].tolist()))
