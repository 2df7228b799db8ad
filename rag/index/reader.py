"""What a search reads: one generation as one audience may see it."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rag.index.generation import DocumentKey, Entry, Generation, count_languages, shares
from rag.index.state import IndexState, documents_withdrawn_in_part, passage_key
from rag.index.vectors import VectorSearch
from rag.passage import Passage

MOST_AVERAGED = 64
"""Of a longer document, an even sample of the passages stands for the whole."""


class IndexView:
    """Passages are numbered by row, from 0.

    Withdrawn documents and other audiences' internal sources are left out inside each search.
    """

    def __init__(
        self, generation: Generation, vectors: VectorSearch, hidden: frozenset[DocumentKey]
    ) -> None:
        """`hidden` holds documents, and single passages by their `passage_key`."""
        self._generation = generation
        self._vectors = vectors
        self._hidden = hidden
        visible = ~generation.mask(hidden & generation.entries.keys())
        self._cut: dict[DocumentKey, list[Passage]] = {}
        for key in (documents_withdrawn_in_part(hidden) - hidden) & generation.entries.keys():
            passages = generation.document(key)
            shown = [self.shows(*key, passage.digest) for passage in passages]
            visible[generation.spans[key]] = shown
            if not all(shown):
                self._cut[key] = list(compress(passages, shown))
        self._visible = None if visible.all() else visible
        self.generation = generation.name
        self.embedding_model = generation.manifest.embedding_model
        self.size = len(generation.keys)
        self.revision = self.generation
        """Changes whenever a search could give another result."""
        if hidden:
            self.revision += "-" + hashlib.sha256(ascii(sorted(hidden)).encode()).hexdigest()[:16]

    @cached_property
    def languages(self) -> Mapping[str, float]:
        """Each language's share of the passages."""
        return shares(count_languages(self._generation.entries.values()))

    def nearest(self, vector: NDArray[np.float32], k: int) -> list[tuple[int, float]]:
        """Rows with their cosine similarity, best first."""
        return self._vectors.nearest(vector, k, self._visible)

    def similarities(self, vector: NDArray[np.float32], rows: Sequence[int]) -> NDArray[np.float32]:
        return self._vectors.similarities(vector, rows)

    def article_vector(self, key: DocumentKey) -> NDArray[np.float32]:
        """The direction of the mean of a document's passages."""
        span = self._generation.spans[key]
        step = 1 + (span.stop - span.start) // MOST_AVERAGED
        total: NDArray[np.float32] = self._generation.vectors[span][::step].sum(0, np.float32)
        return total / np.float32(np.linalg.norm(total))

    def keyword_scores(self, term_weights: Mapping[str, float]) -> NDArray[np.float32]:
        """BM25 for every row; 0 for a hidden one."""
        return self._generation.keywords.scores(term_weights, self._visible)

    def document_frequency(self, term: str) -> int:
        return len(self._generation.keywords.postings(term, self._visible)[0])

    def vocabulary(self) -> Collection[str]:
        return self._generation.keywords.vocabulary(self._visible)

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        return [self._generation.passages[row] for row in rows]

    def shows(self, source: str, doc_id: str, digest: str = "") -> bool:
        """Whether this audience may read the document, and its passage with that digest.

        A passage that was merely edited since may still be shown; a withdrawn one may not.
        """
        keys = (source, doc_id), passage_key(source, doc_id, digest)
        return keys[0] in self._generation.entries and self._hidden.isdisjoint(keys)

    def document(self, source: str, doc_id: str) -> list[Passage]:
        """Its passages in order; none if it is missing or hidden."""
        key = source, doc_id
        if key in self._cut:
            return list(self._cut[key])
        return [] if key in self._hidden else self._generation.document(key)

    def neighbours(self, passage: Passage) -> tuple[Passage | None, Passage | None]:
        """Those right before and after it in its document; none for one that is not shown here."""
        at = {each.position: each for each in self.document(passage.source, passage.doc_id)}
        if at.get(passage.position) != passage:
            return None, None
        return at.get(passage.position - 1), at.get(passage.position + 1)

    def documents(self) -> Mapping[DocumentKey, Entry]:
        """The visible ones. Each one's `digest` changes with its text."""
        entries = {key: e for key, e in self._generation.entries.items() if key not in self._hidden}
        for key, left in self._cut.items():
            entries[key] = entries[key]._replace(digest=f"{entries[key].digest}-{len(left)}")
        return entries


class IndexReader(Protocol):
    def view(self, internal_sources: frozenset[str] = frozenset()) -> IndexView:
        """The live generation. Cheap and thread-safe. Raises CitedeskError if there is none."""

    def internal_sources(self) -> frozenset[str]:
        """The names of all sources marked internal."""

    def rereads(self) -> Mapping[DocumentKey, str]:
        """The documents whose last change was a new reader's doing, with their digests before."""


class Audiences:
    """A generation under one state of the withdrawals and internal marks."""

    def __init__(
        self,
        generation: Generation,
        vectors: VectorSearch,
        state: IndexState,
        also_internal: frozenset[str] = frozenset(),
        is_misplaced: Callable[[Entry], object] = lambda _: False,
    ) -> None:
        self.generation = generation
        self.vectors = vectors
        entries = generation.entries
        marked = also_internal.union(state.internal)
        self._withdrawn = state.withdrawn_keys().union(
            key for key, e in entries.items() if e.source in state.removed or is_misplaced(e)
        )
        self._internal = [key for key, e in entries.items() if e.internal or e.source in marked]
        self._internal_sources = marked.union(source for source, _ in self._internal)
        self._views: dict[frozenset[str], IndexView] = {}

    def internal_sources(self) -> frozenset[str]:
        return self._internal_sources

    def view(self, internal_sources: frozenset[str] = frozenset()) -> IndexView:
        allowed = internal_sources & self._internal_sources
        if allowed not in self._views:
            hidden = self._withdrawn.union(key for key in self._internal if key[0] not in allowed)
            self._views[allowed] = IndexView(self.generation, self.vectors, hidden)
        return self._views[allowed]
