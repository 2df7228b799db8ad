"""Hybrid search with a reranker, and the local judge of whether a passage answers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rag.exchange import Question
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders
from rag.passage import Passage
from rag.search.query import understand
from rag.search.results import ApprovedAnswers, Excerpt, Found, Hit
from rag.search.retrieval import retrieve
from rag.text.language import detect_language
from rag.text.plain import plain
from rag.text.stopwords import content_terms, content_words

THRESHOLDS = {"strict": 0.9, "balanced": 0.5, "eager": 0.2}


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

    def revision(self) -> str:
        return (
            f"{self._index.view().revision}/{self._approved.revision() if self._approved else ''}"
        )

    def warm(self) -> None:
        self.search(Question("help"), "help")

    def search(self, question: Question, query: str) -> Found:
        view = self._index.view(question.internal_sources)
        asked = understand(query, question.history)
        embedder = self._encoders.embedder(view.embedding_model)
        if not embedder.multilingual and detect_language(asked.text) != "en":
            return Found(query, (), view.generation, ask_in="en")
        vector = np.sum(
            [w * embedder.embed_query(text) for text, w in asked.weighted_texts], axis=0
        )
        weights: dict[str, float] = Counter()
        for text, weight in asked.weighted_texts:
            for term in set(content_terms(" ".join(content_words(text)))):
                weights[term] += weight
        passages = [c.passage for c in retrieve(view, vector / np.linalg.norm(vector), weights)]
        approved = self._approved.passages(question) if self._approved else ()
        hits = self._rank(asked.in_full, [*approved, *passages[:10]])
        off_topic = not hits or hits[0].score < -10
        return Found(query, hits, view.generation, off_topic=off_topic)

    def excerpt(self, question: Question, found: Found) -> Excerpt | None:
        return self._excerpt(found.hits)

    def judge(self, question: Question, passages: Sequence[Passage]) -> Excerpt | None:
        return self._excerpt(self._rank(question.text, passages))

    def rewrite(self, question: Question, tried: Sequence[str]) -> str | None:
        return None

    def _rank(self, text: str, passages: Sequence[Passage]) -> tuple[Hit, ...]:
        reranker = self._encoders.reranker(detect_language(text) != "en")
        scores = reranker.score(text, [plain(passage.search_text) for passage in passages])
        return tuple(Hit(passages[i], float(scores[i])) for i in np.argsort(-scores))

    def _excerpt(self, hits: Sequence[Hit]) -> Excerpt | None:
        if not hits:
            return None
        confidence = float(1 / (1 + np.exp(-hits[0].score / 2)))
        parts = ((hits[0].passage, hits[0].passage.text),)
        return Excerpt(
            parts, confidence, confidence >= self._threshold, confidence >= THRESHOLDS["strict"]
        )
