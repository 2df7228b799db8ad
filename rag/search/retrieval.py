"""The first stage: vectors and BM25, fused."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.index.reader import IndexView
from rag.passage import Passage

POOL = 50
"""How many rows each of the two searches puts forward."""
KEPT = 40


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: Passage
    fused: float
    similarity: float


def retrieve(
    view: IndexView, vector: NDArray[np.float32], term_weights: dict[str, float]
) -> list[Candidate]:
    keyword = view.keyword_scores(term_weights)
    matching = np.flatnonzero(keyword)
    best = matching[np.argpartition(-keyword[matching], min(POOL, len(matching)) - 1)[:POOL]]
    rows = sorted({*best.tolist(), *(row for row, _ in view.nearest(vector, POOL))})
    if not rows:
        return []
    similarity = view.similarities(vector, rows)
    fused = _standardised(similarity) + _standardised(keyword[rows])
    order = np.argsort(-fused, kind="stable")[:KEPT]
    passages = view.passages([rows[i] for i in order])
    return [
        Candidate(passage, float(fused[i]), float(similarity[i]))
        for passage, i in zip(passages, order, strict=True)
    ]


def _standardised(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    return (scores - scores.mean()) / (scores.std() + np.float32(1e-6))
