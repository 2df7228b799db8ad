"""A generation's vector search."""

import logging
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rag.errors import CitedeskError
from rag.index.generation import Generation
from rag.index.keywords import Visible
from rag.index.store import IndexStore

if TYPE_CHECKING:
    from rag.index.chroma import Chroma

MOST_ASKED = 4096
RETRY_SECONDS = 30.0
SCAN_ROWS = 4096

log = logging.getLogger(__name__)


class VectorSearch:
    """Asks Chroma. Where that cannot give enough visible rows, it compares every vector."""

    def __init__(self, store: IndexStore, generation: Generation) -> None:
        self._store = store
        self._generation = generation
        self._chroma: Chroma | None = None
        self._opening = threading.Lock()
        self._retry_at = 0.0
        # Questions still under way keep an old generation open; the last one releases it.
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)

    def nearest(
        self, vector: NDArray[np.float32], k: int, visible: Visible
    ) -> list[tuple[int, float]]:
        size = len(self._generation.keys)
        shown = size if visible is None else int(np.count_nonzero(visible))
        if (k := min(k, shown)) <= 0:
            return []
        rows = self._ask_chroma(vector, k, visible, k if shown == size else 2 * k * size // shown)
        if rows is None:
            rows = np.arange(size) if visible is None else np.flatnonzero(visible)
        scores = self.similarities(vector, rows)
        best = np.argsort(-scores, kind="stable")[:k]
        return list(zip(rows[best].tolist(), scores[best].tolist(), strict=True))

    def similarities(
        self, vector: NDArray[np.float32], rows: Sequence[int] | NDArray[np.intp]
    ) -> NDArray[np.float32]:
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), SCAN_ROWS):
            part = slice(start, start + SCAN_ROWS)
            vectors = self._generation.vectors[np.asarray(rows[part])]
            scores[part] = vectors.astype(np.float32) @ vector
        return scores

    def _ask_chroma(
        self, vector: NDArray[np.float32], k: int, visible: Visible, count: int
    ) -> NDArray[np.intp] | None:
        try:
            while count <= MOST_ASKED and time.monotonic() >= self._retry_at:
                keys = self._open().nearest(self._generation.manifest.collection, vector, count)
                rows = self._generation.rows_of(keys)
                if visible is not None:
                    rows = rows[visible[rows]]
                if len(rows) >= k:
                    return rows
                if len(keys) < count:
                    break
                count *= 4
        except (CitedeskError, OSError) as error:
            log.warning("Searching without Chroma for now, which is slower. %s", error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
        return None

    def _open(self) -> "Chroma":
        with self._opening:
            if self._chroma is None:
                opened = self._store.open_vectors(self._generation)
                self._chroma = self._resources.enter_context(opened)
            return self._chroma
