"""What a search needs from the index."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rag.index.generation import Entry
from rag.passage import Passage


class IndexView(Protocol):
    """One generation as one audience may see it. Passages are numbered by row, from 0.

    Withdrawn documents and other audiences' internal sources are left out inside each search.
    """

    @property
    def generation(self) -> str: ...

    @property
    def revision(self) -> str:
        """Changes whenever a search could give another result."""

    @property
    def embedding_model(self) -> str: ...

    @property
    def languages(self) -> Mapping[str, float]:
        """Each language's share of the passages."""

    @property
    def size(self) -> int:
        """The number of rows."""

    def nearest(self, vector: NDArray[np.float32], k: int) -> list[tuple[int, float]]:
        """Rows with their cosine similarity, best first."""

    def similarities(self, vector: NDArray[np.float32], rows: Sequence[int]) -> NDArray[np.float32]:
        """The cosine similarity of each of these rows."""

    def keyword_scores(self, term_weights: Mapping[str, float]) -> NDArray[np.float32]:
        """BM25 for every row; 0 for a hidden one."""

    def document_frequency(self, term: str) -> int:
        """How many visible passages hold this term."""

    def vocabulary(self) -> Collection[str]:
        """The terms of the visible passages."""

    def passages(self, rows: Sequence[int]) -> list[Passage]: ...

    def shows(self, source: str, doc_id: str, digest: str = "") -> bool:
        """Whether this audience may read the document, and its passage with that digest.

        A passage that was merely edited since may still be shown; a withdrawn one may not.
        """

    def document(self, source: str, doc_id: str) -> list[Passage]:
        """Its passages in order; none if it is missing or hidden."""

    def documents(self) -> Mapping[tuple[str, str], Entry]:
        """The visible documents by source and id. Each one's `digest` changes with its text."""


class IndexReader(Protocol):
    def view(self, internal_sources: frozenset[str] = frozenset()) -> IndexView:
        """The live generation. Cheap and thread-safe. Raises CitedeskError if there is none."""

    def internal_sources(self) -> frozenset[str]:
        """The names of all sources marked internal."""
