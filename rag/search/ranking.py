"""The second stage: a closer look at the wording, then the reranker on the best few."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rag.index.reader import IndexView
from rag.models.encoders import Reranker
from rag.passage import Passage
from rag.search.headings import heading_bonus
from rag.search.keywords import Keywords, wording
from rag.search.meaning import Meaning
from rag.search.query import Query
from rag.search.retrieval import Candidate, fuse
from rag.search.window import gist

SHORTLIST = 24
RELEVANCE_WEIGHT = 0.3
CODE_BONUS = 4.0
APPROVED_BONUS = ((0.55, 0.0), (0.65, 2.0), (0.8, 2.0), (0.9, 8.0))
"""By similarity: it wins a tie on the same subject, and outright for the same question."""
MOST_RELATED = 3
RELATED_SIMILARITY = 0.4
RELATED_RELEVANCE = -3.0


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    impression: float
    """How well it matches by vectors and words."""
    relevance: float = 0.0
    """The reranker's logit."""

    @property
    def passage(self) -> Passage:
        return self.candidate.passage

    @property
    def score(self) -> float:
        return self.impression + RELEVANCE_WEIGHT * self.relevance


@dataclass(frozen=True, slots=True)
class Ranking:
    query: Query
    meaning: Meaning
    keywords: Keywords
    best: list[Ranked]
    """Those that the reranker has read."""
    others: list[Ranked]
    multilingual: bool
    """Whether that was the multilingual reranker."""
    view: IndexView | None = None
    """What was searched, unless the passages came from outside the index."""
    second_part: "Ranking | None" = None
    """Of a message that asks two things, and only if the docs answer the second elsewhere."""


def shortlist(candidates: Sequence[Candidate], query: Query, keywords: Keywords) -> list[Ranked]:
    best = fuse(candidates, query.language)[:SHORTLIST]
    articles = Counter(candidate.passage.doc_id for candidate in best)
    ranked = (Ranked(c, _impression(c, query, keywords, articles[c.passage.doc_id])) for c in best)
    return sorted(ranked, key=lambda each: -each.impression)


def rerank(
    best: Sequence[Ranked], query: Query, keywords: Keywords, reranker: Reranker
) -> list[Ranked]:
    gists = [gist(ranked.passage, keywords) for ranked in best]
    logits = reranker.score(query.in_full, gists)
    scored = (replace(r, relevance=logit) for r, logit in zip(best, logits.tolist(), strict=True))
    return sorted(scored, key=lambda ranked: -ranked.score)


def related_articles(ranked: Sequence[Ranked]) -> tuple[Passage, ...]:
    """The best passage of each article that a notice may suggest."""
    articles: dict[tuple[str, str], Passage] = {}
    for each in ranked:
        similar = each.candidate.similarity >= RELATED_SIMILARITY
        if (similar or each.relevance >= RELATED_RELEVANCE) and not each.candidate.approved:
            articles.setdefault((each.passage.source, each.passage.doc_id), each.passage)
    return tuple(articles.values())[:MOST_RELATED]


def _impression(candidate: Candidate, query: Query, keywords: Keywords, company: int) -> float:
    """`company` is the number of its article's passages on the shortlist."""
    text, least = wording(candidate.passage), candidate.translated_match
    trust = candidate.vector_trust(query.language)
    meaning = 9 * trust * candidate.similarity + 5 * (1 - trust) * max(least, candidate.bm25)
    words = (
        2.4 * max(least, keywords.coverage(text.terms))
        + 1.8 * max(least, *map(keywords.coverage, text.sentences))
        + 2.7 * keywords.phrasing(text)
        # Or the passage that answered the thread's first question would win again.
        + 2.5 * query.follows_up * keywords.own_coverage(text.terms)
    )
    # Vectors and BM25 both favour passages that say little.
    substance = 0.6 * math.log(min(text.length, 150) + 5) + 0.2 * math.log(company)
    bonus = heading_bonus(query, candidate.passage)
    if candidate.approved and bonus >= 0:
        bonus += float(np.interp(candidate.similarity, *np.transpose(APPROVED_BONUS)))
    bonus += CODE_BONUS * bool(keywords.codes & text.terms)
    return meaning + words + substance + bonus
