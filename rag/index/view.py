"""One generation as one audience may see it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rag.index.generation import DocumentKey, Entry, Generation, count_languages, shares
from rag.index.state import IndexState
from rag.index.vectors import VectorSearch
from rag.passage import Passage


class GenerationView:
    """Implements `IndexView`."""

    def __init__(
        self, generation: Generation, vectors: VectorSearch, hidden: frozenset[DocumentKey]
    ) -> None:
        self._generation = generation
        self._vectors = vectors
        self._hidden = hidden
        self._visible = ~generation.mask(hidden) if hidden else None
        self.generation = generation.name
        self.embedding_model = generation.manifest.embedding_model
        self.size = len(generation.keys)
        self.revision = self.generation
        if hidden:
            self.revision += "-" + hashlib.sha256(ascii(sorted(hidden)).encode()).hexdigest()[:16]

    @cached_property
    def languages(self) -> Mapping[str, float]:
        return shares(count_languages(self._generation.entries.values()))

    def nearest(self, vector: NDArray[np.float32], k: int) -> list[tuple[int, float]]:
        return self._vectors.nearest(vector, k, self._visible)

    def similarities(self, vector: NDArray[np.float32], rows: Sequence[int]) -> NDArray[np.float32]:
        return self._vectors.similarities(vector, rows)

    def keyword_scores(self, term_weights: Mapping[str, float]) -> NDArray[np.float32]:
        return self._generation.keywords.scores(term_weights, self._visible)

    def document_frequency(self, term: str) -> int:
        return len(self._generation.keywords.postings(term, self._visible)[0])

    def vocabulary(self) -> Collection[str]:
        return self._vocabulary.keys()

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        return [self._generation.passages[row] for row in rows]

    def document(self, source: str, doc_id: str) -> list[Passage]:
        key = source, doc_id
        return [] if key in self._hidden else self._generation.document(key)

    def documents(self) -> Mapping[DocumentKey, Entry]:
        return {key: e for key, e in self._generation.entries.items() if key not in self._hidden}

    @cached_property
    def _vocabulary(self) -> Mapping[str, int]:
        return self._generation.keywords.vocabulary(self._visible)


class Audiences:
    """A generation under one state of the withdrawals and internal marks."""

    def __init__(
        self,
        generation: Generation,
        vectors: VectorSearch,
        state: IndexState,
        also_internal: frozenset[str],
    ) -> None:
        self.generation = generation
        self.vectors = vectors
        entries = generation.entries
        marked = also_internal.union(state.internal)
        self._withdrawn = frozenset(key for key in state.withdrawn_keys() if key in entries)
        self._internal = [key for key, e in entries.items() if e.internal or e.source in marked]
        self.internal_sources = marked.union(source for source, _ in self._internal)
        self._views: dict[frozenset[str], GenerationView] = {}

    def view(self, internal_sources: frozenset[str]) -> GenerationView:
        allowed = internal_sources & self.internal_sources
        if allowed not in self._views:
            hidden = self._withdrawn.union(key for key in self._internal if key[0] not in allowed)
            self._views[allowed] = GenerationView(self.generation, self.vectors, hidden)
        return self._views[allowed]
