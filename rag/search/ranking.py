"""The second stage: a closer look at the wording, then the reranker on the best few."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rag.models.local import Reranker
from rag.passage import Passage
from rag.search.keywords import Keywords, wording
from rag.search.query import Query
from rag.search.retrieval import Candidate
from rag.search.window import gist

SHORTLIST = 24
RERANKED = 8


@dataclass(frozen=True, slots=True)
class Ranked:
    passage: Passage
    similarity: float
    coverage: float
    """The share of the question's terms that it has, by their weight."""
    focus: float
    """The same for its best sentence."""
    phrasing: float
    substance: float
    """Grows with length, because vectors and BM25 both favour passages that say little."""
    company: float
    """Grows with the number of its article's passages among the candidates."""
    relevance: float = 0.0
    """The reranker's logit."""

    @property
    def first_impression(self) -> float:
        words = 4 * self.coverage + 3 * self.focus + 4.5 * self.phrasing
        return 15 * self.similarity + words + self.substance + 0.3 * self.company

    @property
    def score(self) -> float:
        return 0.6 * self.first_impression + 0.3 * self.relevance


def shortlist(candidates: Sequence[Candidate], keywords: Keywords) -> list[Ranked]:
    best = candidates[:SHORTLIST]
    articles = Counter(candidate.passage.doc_id for candidate in best)
    looked_at = (_look_at(each, keywords, articles[each.passage.doc_id]) for each in best)
    return sorted(looked_at, key=lambda ranked: -ranked.first_impression)


def rerank(
    best: Sequence[Ranked], query: Query, keywords: Keywords, reranker: Reranker
) -> list[Ranked]:
    gists = [gist(ranked.passage, keywords) for ranked in best]
    logits = reranker.score(query.in_full, gists)
    scored = (replace(r, relevance=logit) for r, logit in zip(best, logits.tolist(), strict=True))
    return sorted(scored, key=lambda ranked: -ranked.score)


def _look_at(candidate: Candidate, keywords: Keywords, of_same_article: int) -> Ranked:
    text = wording(candidate.passage)
    return Ranked(
        candidate.passage,
        candidate.similarity,
        coverage=keywords.coverage(text.terms),
        focus=max(map(keywords.coverage, text.sentences)),
        phrasing=keywords.phrasing(text),
        substance=math.log(min(text.length, 150) + 5),
        company=math.log(of_same_article),
    )
