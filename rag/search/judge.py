"""The local judge: how likely it is that an excerpt answers the question.

A logistic model, whose weights `python -m benchmarks.quality.fit` prints.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rag.search.excerpt import Part
from rag.search.keywords import wording
from rag.search.ranking import Ranking
from rag.text.stopwords import question_terms
from rag.text.terms import terms

THRESHOLDS = {"strict": 0.75, "balanced": 0.5, "eager": 0.3}

RIVALS = slice(3, None)
"""Those right behind the best often say the same thing, so it is compared with the others."""
USUAL_RIVAL = 4.0
WITHOUT_THE_CODE = 0.25
"""Pages about two error codes look alike to every model, but one never answers for the other."""


@dataclass(frozen=True, slots=True)
class Signals:
    similarity: float = 0.0
    relevance: float = 0.0
    """The reranker's highest logit."""
    lead: float = 0.0
    """How far the best passage stands out; a question that nothing answers has many near misses."""
    coverage: float = 0.0
    """Its share of those of the question's terms that the docs know. It swells the lead."""
    share: float = 0.0
    """Its share of all the question's terms."""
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


ENGLISH = Weights(-4.44, Signals(4.64, 0.14, 1.77, -1.48, 0.25, 1.01, -1.05, 1.32))
MULTILINGUAL = Weights(-4.45, Signals(1.95, 0.2, 1.3, 0.0, 3.02, 0.0, 0.0, 0.0))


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
    rival = statistics.median([other.score for other in ranked[RIVALS]] or [USUAL_RIVAL])
    return Signals(
        similarity=best.candidate.similarity,
        relevance=max(each.relevance for each in ranked),
        lead=math.log1p(max(0.0, best.score - rival)),
        coverage=max(translated, keywords.coverage(held)),
        share=max(translated, keywords.share(held)),
        rarest_match=max([translated, *matched]),
        unmet=max(lacking, default=0.0) if query.is_closed and not translated else 0.0,
        sets_scene=float(query.asking_part != query.text),
    )
