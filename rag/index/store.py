"""Where generations, the state and the history are kept."""

import json
import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from rag.errors import CitedeskError
from rag.index.formats import DamagedIndexError, explain
from rag.index.generation import DocumentKey, Generation, flush
from rag.index.history import CLOCK_SKEW, SyncRecord, dump_history, load_history
from rag.index.state import IndexState

if TYPE_CHECKING:
    from rag.index.chroma import Chroma

STATE = "index-state"
HISTORY = "sync-history"
REREADS = "rereads"
MOST_CHURN = 0.2
"""Chroma frees nothing on a delete, so a collection is made afresh beyond this share."""
Edit = Callable[[str | None], str]
OnProgress = Callable[[int, int], None]
"""Told how many are done, and of how many."""

log = logging.getLogger(__name__)


class SyncRunningError(CitedeskError):
    def __init__(self) -> None:
        super().__init__("A sync is running. Try again when it has finished.")


class IndexStore(ABC):
    """Everything in `folder` can be rebuilt; the state and the history are kept elsewhere."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.generations = self.folder / "generations"
        self.building = self.folder / "building"
        self.embeddings = self.folder / "embeddings"
        self._open: WeakValueDictionary[str, Generation] = WeakValueDictionary()

    @abstractmethod
    def read(self, name: str) -> str | None: ...

    @abstractmethod
    def edit(self, name: str, edit: Edit) -> None:
        """Atomic and durable, whoever else edits it."""

    @abstractmethod
    def sync_lock(self, on_wait: Callable[[], None] | None) -> AbstractContextManager[None]:
        """Ends with its process. Without `on_wait`, raises SyncRunningError if it is taken."""

    @abstractmethod
    def syncing(self) -> bool: ...

    @abstractmethod
    def load(self, name: str) -> Generation:
        """Reads and checks every file anew."""

    @abstractmethod
    def open_vectors(self, generation: Generation) -> AbstractContextManager["Chroma"]: ...

    @abstractmethod
    def check_vectors(self, generation: Generation) -> None:
        """Raises DamagedIndexError unless Chroma holds what it should."""

    @abstractmethod
    def store_vectors(
        self,
        folder: Path,
        space: str,
        keys: NDArray[np.uint64],
        vectors: NDArray[np.float16],
        base: Generation | None,
        on_progress: OnProgress,
    ) -> tuple[str, int]:
        """Fills a collection that no reader uses, and returns its name and its churn."""

    def generation(self, name: str, *, recheck: bool = False) -> Generation:
        """Shared with whoever has it open already, unless `recheck` is set."""
        generation = None if recheck else self._open.get(name)
        if generation is None:
            self._open.pop(name, None)
            generation = self._open[name] = self.load(name)
        return generation

    def state(self) -> IndexState:
        return self.parse_state(self.read(STATE))

    def parse_state(self, text: str | None) -> IndexState:
        try:
            return IndexState.load(text)
        except (ValueError, TypeError):
            raise DamagedIndexError(
                "its list of sources and withdrawn documents is unreadable",
                "Restore a backup, or start afresh with `citedesk ingest --force SOURCE`.",
            ) from None

    def change(self, change: Callable[[IndexState], None]) -> None:
        def edit(text: str | None) -> str:
            state = self.parse_state(text)
            change(state)
            return state.dump()

        self.edit(STATE, edit)

    def reset_unreadable_state(self) -> None:
        try:
            self.state()
        except DamagedIndexError:
            self.edit(STATE, lambda _: IndexState().dump())

    def rereads(self) -> dict[DocumentKey, str]:
        """The documents whose last change was a new reader's doing, with their digests before."""
        return _load_rereads(self.read(REREADS))

    def note_rereads(self, changes: Mapping[DocumentKey, str | None]) -> None:
        """None says that the document itself has changed."""

        def edit(text: str | None) -> str:
            merged = {**_load_rereads(text), **changes}
            return json.dumps([[*key, digest] for key, digest in merged.items() if digest])

        self.edit(REREADS, edit)

    def history(self) -> list[SyncRecord]:
        """Oldest first."""
        return load_history(self.read(HISTORY))

    def history_until(self, now: datetime) -> list[SyncRecord]:
        """Without what a clock that ran ahead wrote, which says nothing about what is due."""
        return [record for record in self.history() if record.finished <= now + CLOCK_SKEW]

    def scrub_history(self) -> None:
        """Erases the askers' questions that earlier versions stored with a held sync."""
        if self.read(HISTORY) is not None:
            self.edit(HISTORY, lambda text: dump_history(load_history(text)))

    def record(self, record: SyncRecord) -> SyncRecord:
        """Returns it with its id, or with 0 if it could not be stored: what it tells stands."""

        numbered = record

        def edit(text: str | None) -> str:
            nonlocal numbered
            records = load_history(text)
            numbered = replace(record, id=records[-1].id + 1 if records else 1)
            return dump_history([*records, numbered])

        try:
            self.edit(HISTORY, edit)
        except (CitedeskError, OSError) as error:
            log.warning("This result is missing from the history. %s", explain(error))
            return record
        return numbered

    def publish(self, folder: Path) -> None:
        """Puts a finished generation where readers look. It is not live yet."""
        self.generations.mkdir(parents=True, exist_ok=True)
        folder.rename(self.generations / folder.name)
        flush(self.generations)

    def sweep(self, keep: Collection[str] | None = None) -> None:
        """Removes unfinished work, and the generations not in `keep`. Needs the sync lock."""
        shutil.rmtree(self.building, ignore_errors=True)
        if keep is not None:
            self._remove_local(keep)

    def _remove_local(self, keep: Collection[str]) -> None:
        for folder in self.generations.glob("[!.]*"):
            if folder.name not in keep:
                shutil.rmtree(folder, ignore_errors=True)


def _load_rereads(text: str | None) -> dict[DocumentKey, str]:
    try:
        return {(source, doc_id): digest for source, doc_id, digest in json.loads(text or "[]")}
    except (ValueError, TypeError):
        return {}  # Without it, a new reading only counts as an edit.
