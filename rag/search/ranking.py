"""The second stage: a closer look at the wording, then the reranker on the best few.

A passage's score is a weighted sum, with weights that `python -m benchmarks.quality.fit` prints.
One that is ahead by 1 is e times as likely to hold the answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import NamedTuple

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
CODE_BONUS = 4.0
"""For the error code that was asked about. Too few questions name one for this to be fitted."""
LONG_ENOUGH = 150
MOST_RELATED = 3
RELATED_SIMILARITY = 0.36
RELATED_RELEVANCE = -3.0


class Match(NamedTuple):
    """How a passage bears on a question; or else the weight of each of these."""

    similarity: float = 0.0
    article: float = 0.0
    """The similarity of its article as a whole, which tells a page's subject from an aside."""
    bm25: float = 0.0
    sentence: float = 0.0
    """The share of the question's terms in its best sentence."""
    phrasing: float = 0.0
    follow_up: float = 0.0
    """The share of a follow-up's own terms, or the thread's first answer would win again."""
    length: float = 0.0
    """Vectors and BM25 both favour passages that say little."""
    heading: float = 0.0
    """Its weight is 1, not fitted: what it holds back seldom reaches the reranker."""
    relevance: float = 0.0
    """The reranker's logit, once it has read the passage."""


BY_MEANING = Match(
    similarity=9.99,
    article=5.15,
    sentence=2.98,
    phrasing=2.7,
    follow_up=3.65,
    length=0.69,
    heading=1.0,
    relevance=0.27,
)
BY_WORDS = Match(
    similarity=1.47,
    article=0.47,
    bm25=3.51,
    sentence=1.71,
    phrasing=0.59,
    follow_up=1.73,
    length=0.65,
    heading=1.0,
    relevance=0.62,
)
"""For a question and a passage in the same language, other than English."""


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    match: Match
    weights: Match = BY_MEANING
    has_code: bool = False

    @property
    def passage(self) -> Passage:
        return self.candidate.passage

    @property
    def relevance(self) -> float:
        return self.match.relevance

    @property
    def score(self) -> float:
        pairs = zip(self.weights, self.match, strict=True)
        return sum(a * b for a, b in pairs) + CODE_BONUS * self.has_code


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
    """Of a message that asks two things, if the docs answer both."""


def shortlist(candidates: Sequence[Candidate], query: Query, keywords: Keywords) -> list[Ranked]:
    best = fuse(candidates, query.language)[:SHORTLIST]
    return sorted((_ranked(each, query, keywords) for each in best), key=lambda each: -each.score)


def rerank(
    best: Sequence[Ranked], query: Query, keywords: Keywords, reranker: Reranker
) -> list[Ranked]:
    logits = reranker.score(query.in_full, [gist(ranked.passage, keywords) for ranked in best])
    scored = (
        replace(ranked, match=ranked.match._replace(relevance=logit))
        for ranked, logit in zip(best, logits.tolist(), strict=True)
    )
    return sorted(scored, key=lambda ranked: -ranked.score)


def in_turns(rankings: Sequence[Ranking]) -> list[tuple[Ranked, Ranking]]:
    """Best first, taking from each part of the question in turn."""
    each = ([(ranked, of) for ranked in (*of.best, *of.others)] for of in rankings)
    return [pair for turn in zip_longest(*each) for pair in turn if pair]


def related_articles(rankings: Sequence[Ranking]) -> dict[Passage, Ranking]:
    """The best passage of the first few articles, and what found it; none if nothing is near.

    Once the docs are on the subject, the right article is often one that looks far by itself.
    """
    found = in_turns(rankings)
    if not any(
        each.candidate.similarity >= RELATED_SIMILARITY
        or (each.relevance >= RELATED_RELEVANCE and each in of.best)
        for each, of in found
    ):
        return {}
    articles: dict[tuple[str, str], tuple[Passage, Ranking]] = {}
    for each, of in found:
        articles.setdefault(each.passage.article, (each.passage, of))
    return dict(islice(articles.values(), MOST_RELATED))


def _ranked(candidate: Candidate, query: Query, keywords: Keywords) -> Ranked:
    text, least = wording(candidate.passage), candidate.translated_match
    match = Match(
        similarity=candidate.similarity,
        article=candidate.article,
        bm25=max(least, candidate.bm25),
        sentence=max(least, *map(keywords.coverage, text.sentences)),
        phrasing=keywords.phrasing(text),
        follow_up=query.follows_up * keywords.own_coverage(text.terms),
        length=math.log(min(text.length, LONG_ENOUGH) + 5),
        heading=heading_bonus(query, candidate.passage),
    )
    weights = BY_MEANING if query.language == "en" or candidate.foreign else BY_WORDS
    return Ranked(candidate, match, weights, bool(keywords.codes & text.terms))
