"""Embeds new passages in the background, while the sources are still being read."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ingestion.progress import Progress
from rag.index.embeddings import KnownVectors
from rag.index.generation import Generation, shares
from rag.index.passages import PassageFile, vector_key
from rag.models.encoders import Encoders
from rag.passage import Passage

BATCH = 256
"""Also the most work that a crash can lose."""
FIRST_BATCH = 32
"""Enough to keep the encoder busy until a whole batch has been read."""


@dataclass(slots=True)
class _Work:
    model: str
    known: KnownVectors
    queued: set[int] = field(default_factory=set)
    batches: list[Future[None]] = field(default_factory=list)
    done: int = 0


class EmbeddingQueue:
    def __init__(
        self,
        encoders: Encoders,
        journals: Path,
        generations: Sequence[Generation],
        progress: Progress,
    ) -> None:
        self._encoders = encoders
        self._journals = journals
        self._generations = generations
        self._progress = progress
        self._worker = ThreadPoolExecutor(1, "embedding")
        self._work: _Work | None = None
        self._waiting: list[Passage] = []
        self._closed = False
        self.embedded = 0
        self.seconds = 0.0

    def close(self) -> None:
        """Gives up the batch under way, so that Ctrl-C need not wait for it."""
        self._closed = True
        self._worker.shutdown(cancel_futures=True)

    def model_for(self, languages: Counter[str]) -> str:
        return self._encoders.embedding_model_for(shares(languages))

    def space_of(self, model: str) -> str:
        store = self._encoders.store
        return store.location(model, "embedder").relative_to(store.folder).as_posix()

    def offer(self, passages: Sequence[Passage], languages: Counter[str]) -> None:
        """Starts early, with the model that suits the languages seen so far."""
        self._waiting += passages
        if len(self._waiting) < min(FIRST_BATCH, BATCH):
            return
        model = self.model_for(languages)
        # So few passages may suggest the wrong model, which is not worth a download.
        is_idle = self._work is None and len(+languages) == 1 and self._is_downloaded(model)
        if len(self._waiting) < BATCH and not is_idle:
            return
        if self._work is None or self._work.model == model:
            self._enqueue(self._work_for(model), self._waiting)
        self._waiting = []

    def complete(self, model: str, keys: NDArray[np.uint64], passages: PassageFile) -> None:
        """Queues whatever these rows still lack."""
        work = self._work_for(model)
        lacking = (
            passages[row]
            for row, key in enumerate(keys.tolist())
            if key not in work.queued and key not in work.known
        )
        self._enqueue(work, lacking)

    def vectors(self, keys: NDArray[np.uint64]) -> NDArray[np.float16]:
        """Waits for them."""
        assert self._work
        for batch in self._work.batches:
            batch.result()
        return self._work.known.gather(keys)

    def _is_downloaded(self, model: str) -> bool:
        return self._encoders.store.location(model, "embedder").exists()

    def _work_for(self, model: str) -> _Work:
        if self._work is None or self._work.model != model:
            for batch in self._work.batches if self._work else ():
                batch.cancel()
            known = KnownVectors(self._journals, self.space_of(model), self._generations)
            self._work = _Work(model, known)
        return self._work

    def _enqueue(self, work: _Work, passages: Iterable[Passage]) -> None:
        texts: dict[int, str] = {}
        for passage in passages:
            key = vector_key(passage)
            if key not in work.queued and key not in work.known:
                work.queued.add(key)
                texts[key] = passage.search_text
            if len(texts) == BATCH:
                self._submit(work, texts)
                texts = {}
        if texts:
            self._submit(work, texts)

    def _submit(self, work: _Work, texts: dict[int, str]) -> None:
        earlier = work.batches[-1] if work.batches else None
        work.batches.append(self._worker.submit(self._embed, work, texts, earlier))

    def _embed(self, work: _Work, texts: dict[int, str], earlier: Future[None] | None) -> None:
        if earlier:
            earlier.result()  # After a failure, the rest fail at once instead of trying again.
        embedder = self._encoders.embedder(work.model)

        def advance(count: int) -> None:
            if self._closed:
                raise CancelledError
            work.done += count
            self._progress("Embedding", work.done, len(work.queued))

        started = time.perf_counter()
        vectors = embedder.embed_passages(list(texts.values()), advance)
        self.seconds += time.perf_counter() - started
        self.embedded += len(texts)
        work.known.add(list(texts), vectors)
