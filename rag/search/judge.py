"""The local judge: how likely it is that the best passage answers the question.

A logistic model, whose weights `python -m benchmarks.quality.fit` prints.
"""

import math
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from rag.search.keywords import Keywords, wording
from rag.search.ranking import SHORTLIST, Ranking
from rag.text.stopwords import is_korean_verb, question_terms

THRESHOLDS = {"strict": 0.75, "balanced": 0.5, "eager": 0.3}

CLOSE_BEHIND = 3
"""The first few often say the same thing, so the best is compared with those after them."""
RIVALS = 5
USUAL_RIVAL_SIMILARITY = 0.25
USUAL_RIVAL_LOGIT = -5.0
WITHOUT_THE_CODE = 0.25
"""Pages about two error codes look alike to every model, but one never answers for the other."""


class Signals(NamedTuple):
    """What is known of the best passage; or else the weight of each of these."""

    bias: float = 1.0
    relevance: float = 0.0
    """The reranker's logit."""
    similarity_lead: float = 0.0
    """How far its article stands out by vectors; what nothing answers has many near misses."""
    relevance_lead: float = 0.0
    """How far the best passage stands out by the reranker."""
    agreement: float = 0.0
    """The chance that its article is the right one, if any is."""
    unknown: float = 0.0
    """The share of the question's words that the docs never use."""
    rarest_match: float = 0.0
    unmet: float = 0.0
    """For a closed question: the rarest lacking term's rarity, or the lacking share if more."""


ENGLISH = Signals(
    bias=-2.8, relevance=0.11, similarity_lead=5.57, agreement=2.67, unknown=-1.31, unmet=-1.31
)
MULTILINGUAL = Signals(
    bias=-4.45, relevance=0.1, relevance_lead=0.3, agreement=2.28, unknown=-1.92, rarest_match=3.92
)


def confidence(ranking: Ranking) -> float:
    if not ranking.best:
        return 0.0
    weights = MULTILINGUAL if ranking.multilingual else ENGLISH
    logit = sum(a * b for a, b in zip(weights, signals(ranking), strict=True))
    chance = (1 + math.tanh(logit / 2)) / 2
    lacks_code = ranking.keywords.codes and not ranking.best[0].has_code
    return chance * WITHOUT_THE_CODE if lacks_code else chance


def signals(ranking: Ranking) -> Signals:
    ranked, query, keywords = ranking.best, ranking.query, ranking.keywords
    best, translated = ranked[0], ranked[0].candidate.translated_match
    held, rivals = wording(best.passage).terms, ranked[CLOSE_BEHIND:]
    asked = {term: keywords.rarity.get(term, 0.0) for term in question_terms(query.asking_part)}
    matched = [rarity for term, rarity in asked.items() if term in held]
    lacking = [rarity for term, rarity in asked.items() if term not in held]
    unmet = max([*lacking, sum(lacking) / (sum(asked.values()) or 1)])
    odds = [(math.exp(each.score - best.score), each.passage.article) for each in ranked]
    listed = [*ranked, *ranking.others]
    own = (each.match.similarity for each in listed if each.passage.article == best.passage.article)
    field = (each.match.similarity for each in listed[1:])
    rival_similarity = _typical(field, SHORTLIST - 1, USUAL_RIVAL_SIMILARITY)
    rival_relevance = _typical((each.relevance for each in rivals), RIVALS, USUAL_RIVAL_LOGIT)
    return Signals(
        relevance=best.relevance,
        similarity_lead=max(own) - rival_similarity,
        relevance_lead=max(each.relevance for each in ranked) - rival_relevance,
        agreement=sum(n for n, at in odds if at == best.passage.article) / sum(n for n, _ in odds),
        unknown=0.0 if translated else _unknown_share(query.text, keywords),
        rarest_match=max([translated, *matched]),
        unmet=unmet if query.is_closed and not translated else 0.0,
    )


def _typical(rivals: Iterable[float], count: int, usual: float) -> float:
    """A small help center has too few rivals, and usual ones stand in for the rest."""
    values = list(rivals)
    return median(values + [usual] * (count - len(values)))


def _unknown_share(text: str, keywords: Keywords) -> float:
    unknown = []
    for word in text.split():
        if start := [term for term in question_terms(word)[:2] if len(term) > 1]:
            is_unknown = all(keywords.rarity.get(term, 1) == 1 for term in start)
            # A Korean verb has so many forms that the docs' lacking one says nothing.
            if not (is_unknown and is_korean_verb(word)):
                unknown.append(is_unknown)
    return sum(unknown) / (len(unknown) or 1)
