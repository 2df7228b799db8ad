"""Hybrid search with a reranker, and the local judge of whether a passage answers."""

import math
from collections.abc import Sequence

from rag.exchange import Question
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders
from rag.passage import Passage
from rag.search.excerpt import choose_parts
from rag.search.keywords import Keywords, PassageCounts
from rag.search.meaning import Meanings
from rag.search.query import Query, understand
from rag.search.ranking import RERANKED, Ranked, rerank, shortlist
from rag.search.results import ApprovedAnswers, Excerpt, Found, Hit
from rag.search.retrieval import Candidate, retrieve
from rag.search.spelling import mend
from rag.text.language import detect_language

THRESHOLDS = {"strict": 0.8, "balanced": 0.5, "eager": 0.2}


class HybridSearcher:
    def __init__(
        self,
        index: IndexReader,
        encoders: Encoders,
        threshold: float,
        approved: ApprovedAnswers | None = None,
    ) -> None:
        self._index = index
        self._encoders = encoders
        self._threshold = threshold
        self._approved = approved
        self._meanings: dict[str, Meanings] = {}

    def revision(self) -> str:
        approved = self._approved.revision() if self._approved else ""
        # The public's view does not change when an internal document is withdrawn.
        staff = self._index.view(self._index.internal_sources())
        return f"{self._index.view().revision}/{staff.revision}/{approved}"

    def warm(self) -> None:
        self.search(Question("help"), "help")

    def search(self, question: Question, query: str) -> Found:
        view = self._index.view(question.internal_sources)
        meanings = self._meanings_of(view.embedding_model)
        english = detect_language(query) == "en"
        if not meanings.embedder.multilingual and not english:
            return Found(query, (), view.generation, ask_in="en")
        text = mend(query, view, self._encoders.reranker(False).knows) if english else query
        asked = understand(text, question.history)
        meaning, keywords = meanings.of(asked), Keywords.of(asked, view)
        candidates = retrieve(view, meaning, keywords)
        if approved := self._approved.passages(question) if self._approved else ():
            near = meanings.similarities(meaning, [p.search_text for p in approved])
            extra = sorted(map(Candidate, approved, near.tolist()), key=lambda c: -c.similarity)
            candidates = [*extra[:3], *candidates]
        ranked = self._rank(candidates, asked, keywords)
        hits = tuple(Hit(each.passage, each.score) for each in ranked)
        off_topic = not ranked or (ranked[0].relevance < -8 and ranked[0].similarity < 0.2)
        close = {r.passage.doc_id: r.passage for r in ranked[::-1] if r.similarity > 0.35}
        related = tuple(close.values())[::-1][:3]
        excerpt = self._excerpt(ranked, keywords)
        return Found(query, hits, view.generation, related, off_topic, excerpt=excerpt)

    def excerpt(self, question: Question, found: Found) -> Excerpt | None:
        return found.excerpt

    def judge(self, question: Question, passages: Sequence[Passage]) -> Excerpt | None:
        if not passages:
            return None
        asked = understand(question.text, question.history)
        name = self._encoders.embedding_model_for({detect_language(asked.text): 1})
        meanings = self._meanings_of(name)
        near = meanings.similarities(meanings.of(asked), [p.search_text for p in passages])
        candidates = sorted(map(Candidate, passages, near.tolist()), key=lambda c: -c.similarity)
        keywords = Keywords.of(asked, PassageCounts(passages))
        return self._excerpt(self._rank(candidates, asked, keywords), keywords)

    def rewrite(self, question: Question, tried: Sequence[str]) -> str | None:
        return None

    def _meanings_of(self, model: str) -> Meanings:
        if model not in self._meanings:
            self._meanings[model] = Meanings(self._encoders.embedder(model))
        return self._meanings[model]

    def _rank(
        self, candidates: Sequence[Candidate], asked: Query, keywords: Keywords
    ) -> list[Ranked]:
        listed = shortlist(candidates, keywords)
        reranker = self._encoders.reranker(detect_language(asked.in_full) != "en")
        return rerank(listed[:RERANKED], asked, keywords, reranker) + listed[RERANKED:]

    def _excerpt(self, ranked: Sequence[Ranked], keywords: Keywords) -> Excerpt | None:
        if not ranked:
            return None
        best = ranked[0]
        confidence = 1 / (1 + math.exp(-0.4 * best.relevance - 3 * (best.coverage - 0.5)))
        parts = choose_parts(ranked[:RERANKED], keywords)
        return Excerpt(
            parts, confidence, confidence >= self._threshold, confidence >= THRESHOLDS["strict"]
        )
