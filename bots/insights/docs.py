"""One generation of the docs, as the checks after a sync read it."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from bots.insights.facts.check import PARAPHRASED, Revision
from bots.insights.facts.compare import Models
from rag.index.generation import DocumentKey
from rag.index.reader import IndexReader
from rag.models.encoders import Embedder, Encoders
from rag.models.inference import Inference
from rag.passage import Passage
from rag.text.stopwords import content_terms

SIMILAR_PASSAGES = 8


def document_of(passage: Passage) -> DocumentKey:
    return passage.source, passage.doc_id


class Docs:
    """`view` includes the internal sources. No model is loaded until one is needed."""

    def __init__(self, index: IndexReader, encoders: Encoders) -> None:
        self._index, self._encoders = index, encoders
        self.internal = index.internal_sources()
        self.view = index.view(self.internal)
        self.revision = f"{self.view.revision} {sorted(self.internal)}"
        self._vector = lru_cache(maxsize=1024)(self._embed)
        self._models = Models(self._closeness, Inference(encoders.store))

    @cached_property
    def embedder(self) -> Embedder:
        return self._encoders.embedder(self.view.embedding_model)

    @cached_property
    def rereads(self) -> Mapping[DocumentKey, str]:
        return self._index.rereads()

    def digests(self) -> dict[DocumentKey, str]:
        """Each changes with the document's text, its passages and who may see it."""
        return {
            key: f"{entry.digest} {entry.recipe} {entry.source in self.internal}"
            for key, entry in self.view.documents().items()
        }

    def matching(self, text: str, k: int) -> list[Passage]:
        """The best passages by keywords."""
        scores = self.view.keyword_scores(dict.fromkeys(content_terms(text), 1.0))
        rows = np.argpartition(-scores, k)[:k] if len(scores) > k else np.arange(len(scores))
        return self.view.passages(sorted(int(row) for row in rows if scores[row] > 0))

    def revision_of(self, old: Passage, hidden: frozenset[str] | None = None) -> Revision:
        """What became of a passage, outside the `hidden` sources: by default, others' internal."""
        hidden = self.internal - {old.source} if hidden is None else hidden
        candidates = self.view.document(old.source, old.doc_id)
        if not any(passage.digest == old.digest for passage in candidates):
            similar = self.matching(old.search_text, SIMILAR_PASSAGES)
            candidates += [p for p in similar if document_of(p) != document_of(old)]
        return Revision(old, [p for p in candidates if p.source not in hidden], self._models)

    def are_alike(self, one: str, other: str) -> bool:
        return self._closeness(one, other) >= PARAPHRASED

    def _embed(self, text: str) -> NDArray[np.float32]:
        return self.embedder.embed_query(text)

    def _closeness(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))
