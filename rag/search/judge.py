"""The local judge: how likely it is that an excerpt answers the question.

A logistic model, whose weights `python -m benchmarks.quality.fit` prints.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import median

from rag.search.excerpt import Part
from rag.search.keywords import Keywords, wording
from rag.search.ranking import Ranking
from rag.text.stopwords import is_korean_verb, question_terms
from rag.text.terms import terms

THRESHOLDS = {"strict": 0.75, "balanced": 0.5, "eager": 0.3}

RIVALS = slice(3, None)
"""Those right behind the best often say the same thing, so it is compared with the others."""
USUAL_RIVAL_SCORE = 4.0
USUAL_RIVAL_LOGIT = -5.0
WITHOUT_THE_CODE = 0.25
"""Pages about two error codes look alike to every model, but one never answers for the other."""


@dataclass(frozen=True, slots=True)
class Signals:
    similarity: float = 0.0
    relevance: float = 0.0
    """The reranker's highest logit."""
    lead: float = 0.0
    """How far the best passage stands out; a question that nothing answers has many near misses."""
    relevance_lead: float = 0.0
    """The same by the reranker alone."""
    coverage: float = 0.0
    """Its share of those of the question's terms that the docs know. It swells the lead."""
    unknown: float = 0.0
    """The share of the question's words that the docs never use."""
    rarest_match: float = 0.0
    unmet: float = 0.0
    """For a question of whether or how many: the rarity of the rarest term the excerpt lacks."""
    sets_scene: float = 0.0
    """The message also tells a story, which lowers the other signals of a right excerpt."""


@dataclass(frozen=True, slots=True)
class Weights:
    bias: float
    signals: Signals

    def confidence(self, signals: Signals) -> float:
        pairs = zip(astuple(self.signals), astuple(signals), strict=True)
        return (1 + math.tanh((self.bias + sum(a * b for a, b in pairs)) / 2)) / 2


ENGLISH = Weights(
    -4.34,
    Signals(
        similarity=4.35,
        relevance=0.11,
        lead=1.58,
        relevance_lead=0.03,
        coverage=-0.99,
        unknown=-0.06,
        rarest_match=0.99,
        unmet=-1.07,
        sets_scene=1.2,
    ),
)
MULTILINGUAL = Weights(
    -5.23, Signals(relevance=0.17, lead=1.38, relevance_lead=0.28, unknown=-2.14, rarest_match=3.25)
)


def confidence(ranking: Ranking, parts: Sequence[Part]) -> float:
    weights = MULTILINGUAL if ranking.multilingual else ENGLISH
    chance, codes = weights.confidence(signals(ranking, parts)), ranking.keywords.codes
    has_code = not codes or codes & wording(ranking.best[0].passage).terms
    return chance if has_code else chance * WITHOUT_THE_CODE


def signals(ranking: Ranking, parts: Sequence[Part]) -> Signals:
    ranked, query, keywords = ranking.best, ranking.query, ranking.keywords
    best, translated = ranked[0], ranked[0].candidate.translated_match
    held = wording(best.passage).terms
    quoted = set(terms(" ".join(f"{passage.heading_path} {text}" for passage, text in parts)))
    asked = {term: keywords.rarity.get(term, 0.0) for term in question_terms(query.asking_part)}
    matched = [rarity for term, rarity in asked.items() if term in held]
    lacking = [rarity for term, rarity in asked.items() if term not in quoted]
    relevance = max(each.relevance for each in ranked)
    rival_score = median([other.score for other in ranked[RIVALS]] or [USUAL_RIVAL_SCORE])
    rival_relevance = median([other.relevance for other in ranked[RIVALS]] or [USUAL_RIVAL_LOGIT])
    return Signals(
        similarity=best.candidate.similarity,
        relevance=relevance,
        lead=math.log1p(max(0.0, best.score - rival_score)),
        relevance_lead=relevance - rival_relevance,
        coverage=max(translated, keywords.coverage(held)),
        unknown=0.0 if translated else _unknown_share(query.text, keywords),
        rarest_match=max([translated, *matched]),
        unmet=max(lacking, default=0.0) if query.is_closed and not translated else 0.0,
        sets_scene=float(query.asking_part != query.text),
    )


def _unknown_share(text: str, keywords: Keywords) -> float:
    unknown = []
    for word in text.split():
        if start := [term for term in question_terms(word)[:2] if len(term) > 1]:
            is_unknown = all(keywords.rarity.get(term, 1) == 1 for term in start)
            # A Korean verb has so many forms that the docs' lacking one says nothing.
            if not (is_unknown and is_korean_verb(word)):
                unknown.append(is_unknown)
    return sum(unknown) / (len(unknown) or 1)
