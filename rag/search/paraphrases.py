"""Tells whether a question is a known one in other words.

An embedder cannot: "Do you ship to Brazil?" is nearer to "Do you ship to Norway?" than most of its
paraphrases are. So it only finds the nearest, and those are read closely.
"""

import math
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from rag.claims.entailment import Entailment
from rag.models.encoders import Encoders
from rag.routing.understanding import Understander
from rag.search.meaning import Meanings
from rag.search.query import Query
from rag.text.language import detect_language
from rag.text.markdown import shorten
from rag.text.opposites import direction
from rag.text.stopwords import content_terms, content_words, question_terms
from rag.text.terms import terms

LONGEST = 400
"""So many characters of a question or an answer are compared."""
READ_CLOSELY = 3
NEAR = 0.3
"""The similarity and the share of common terms, together, below which nothing is read closely."""
STANDS_ALONE = 3
FULLY_RELEVANT = 2.0
UNRELATED = -3.0
"""Outside English, neither the embedder nor the entailment model tells that topics differ."""
MUCH_BETTER = 1.0
"""A sentence that was beside the point of one question may be just right for another."""
UNLIKELY = 1e-6


class Signals(NamedTuple):
    follows: float
    """The log of the chance that the known question follows from the asked one."""
    follows_back: float
    contradicts: float
    cosine: float
    """With the known question and its answer."""
    has_answer: float
    overlap: float
    """Counts against: it explains a high cosine away."""
    added: float
    """How relevant the known question and its answer are to the words that only the asked has."""
    dropped: float
    """And the asked one to the words that it lacks."""


# With the least sum for the same question. From `python -m benchmarks.paraphrases --fit`.
_ENGLISH = Signals(0.44, 0.22, -1.43, 8.98, 0.53, -6.33, 0.07, 0.16), 0.0
_OTHER_LANGUAGES = Signals(1.21, 0.0, -1.6, 0.0, -0.19, 0.0, 0.28, 0.32), -4.42


class Known(NamedTuple):
    question: str
    answer: str = ""


class Paraphrases:
    """Compares questions of one language. Thread-safe, and remembers what it has compared."""

    def __init__(
        self, encoders: Encoders, entailment: Entailment, understander: Understander
    ) -> None:
        self._encoders, self._entailment, self.understander = encoders, entailment, understander
        self._space = cache(lambda model: Meanings(encoders.embedder(model)))
        self._bare = lru_cache(1024)(lambda t: understander.without_small_talk(shorten(t, LONGEST)))
        self._compared: LRUCache[tuple[str, Known], Signals] = LRUCache(4096)
        self._lock = threading.Lock()

    def among(self, wordings: Sequence[str], known: Sequence[Known]) -> dict[int, float]:
        """The positions of those that ask the same as any wording, by how clearly, best first."""
        return {n: margin for n, margin in self.near(wordings, known).items() if margin >= 0}

    def near(self, wordings: Sequence[str], known: Sequence[Known]) -> dict[int, float]:
        """Also of those that only resemble one, whose margins are below 0. Never an opposite."""
        margins: dict[Known, float] = {}
        for wording in wordings if known else ():
            for one in self._nearest(self._bare(wording), known):
                margins[one] = max(margins.get(one, -math.inf), self._margin(wording, one))
        read = [(n, margins[one]) for n, one in enumerate(known) if one in margins]
        return {n: by for n, by in sorted(read, key=lambda pair: -pair[1]) if by > -math.inf}

    def point_alike(self, asked: str, known: str, sentences: Sequence[str]) -> bool:
        """Whether one sentence answers both best, and the asked one not much better."""
        reranker = self._encoders.reranker(_language(asked) != "en")
        new, old = (reranker.score(self._bare(text), sentences) for text in (asked, known))
        return bool(new.argmax() == old.argmax() and new.max() - old.max() <= MUCH_BETTER)

    def signals(self, wording: str, known: Known) -> Signals | None:
        """None while the entailment model cannot be had."""
        with self._lock:
            signals = self._compared.get((wording, known))
        if signals := signals or self._compare(self._bare(wording), known):
            with self._lock:
                self._compared[wording, known] = signals
        return signals

    def _nearest(self, asked: str, known: Sequence[Known]) -> list[Known]:
        language = _language(asked)
        alike = [one for one in dict.fromkeys(known) if _language(one.question) == language]
        if not alike:
            return []
        questions = [one.question[:LONGEST] for one in alike]
        vectors = self._meanings(language).vectors([asked, *questions])
        nearness = vectors[1:] @ vectors[0] + [_overlap(asked, other) for other in questions]
        best = np.argsort(-nearness, kind="stable")[:READ_CLOSELY]
        return [alike[n] for n in best if nearness[n] >= NEAR]

    def _margin(self, wording: str, known: Known) -> float:
        """Each asker tells a story of their own, which the other's does not follow from."""
        margin = self._margin_of_all(wording, known)
        parts = _asking_part(wording), known._replace(question=_asking_part(known.question))
        return margin if margin >= 0 else max(margin, self._margin_of_all(*parts))

    def _margin_of_all(self, wording: str, known: Known) -> float:
        asked, question = self._bare(wording), self._bare(known.question)
        if terms(asked) == terms(question):
            return math.inf
        if direction(asked, question) < 0 or not (signals := self.signals(wording, known)):
            return -math.inf
        is_english = _language(asked) == "en"
        weights, least = _ENGLISH if is_english else _OTHER_LANGUAGES
        margin = float(np.dot(weights, signals)) - least
        if is_english or margin < 0:
            return margin
        relevance = self._encoders.reranker(True).score(asked, [self._whole(known)])[0]
        return min(margin, float(relevance) - UNRELATED)

    def _whole(self, known: Known) -> str:
        return f"{self._bare(known.question)} {shorten(known.answer, LONGEST)}".strip()

    def _compare(self, asked: str, known: Known) -> Signals | None:
        question, language = self._bare(known.question), _language(asked)
        forth = self._entailment(asked, question, language)
        back = self._entailment(question, asked, language)
        if not (forth and back):
            return None
        whole = self._whole(known)
        vectors = self._meanings(language).vectors([asked, whole])
        reranker = self._encoders.reranker(language != "en")

        def relevance(words: str, text: str) -> float:
            score = float(reranker.score(words, [text])[0]) if words else math.inf
            return min(score, FULLY_RELEVANT)

        return Signals(
            math.log(forth.entailed + UNLIKELY),
            math.log(back.entailed + UNLIKELY),
            back.contradicted,
            float(vectors[0] @ vectors[1]),
            bool(known.answer),
            _overlap(asked, question),
            relevance(_only_in(asked, question), whole),
            relevance(_only_in(question, asked), asked),
        )

    def _meanings(self, language: str) -> Meanings:
        return self._space(self._encoders.embedding_model_for({language: 1}))


_language = lru_cache(8192)(detect_language)


@lru_cache(8192)
def _terms(question: str) -> frozenset[str]:
    return frozenset(question_terms(question))


def _asking_part(text: str) -> str:
    """All of it, where the sentences that ask say too little to stand alone."""
    asking = Query(text[:LONGEST]).asking_part
    return asking if len(content_words(asking)) >= STANDS_ALONE else text


def _overlap(one: str, other: str) -> float:
    return len(_terms(one) & _terms(other)) / max(len(_terms(one) | _terms(other)), 1)


def _only_in(one: str, other: str) -> str:
    return " ".join(w for w in content_words(one) if _terms(other).isdisjoint(content_terms(w)))
