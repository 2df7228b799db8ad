"""The index of one machine: files, and Chroma inside the process."""

import errno
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from rag.errors import CitedeskError, UsageError
from rag.index.formats import VectorSearchError, explain, load_versioned
from rag.index.generation import CHROMA, Generation, flush, verify
from rag.index.scratch import scratch_folder, sweep_scratch
from rag.index.store import MOST_CHURN, Edit, IndexStore, OnProgress, SyncRunningError

if TYPE_CHECKING:
    from rag.index.chroma import Chroma

COLLECTION = "passages"
NEARLY_FULL_BYTES = 16 << 20
MOMENT_SECONDS = 0.2
"""Long enough to tell a sync from another process's look at the lock."""


class EmbeddedStore(IndexStore):
    """Nobody opens a generation's own Chroma folder: readers and the next sync work on copies."""

    def __init__(self, data_dir: Path) -> None:
        super().__init__(data_dir / "index")
        self._data_dir = data_dir

    def read(self, name: str) -> str | None:
        unreadable = None
        for path in self._copies(name):
            with suppress(FileNotFoundError, NotADirectoryError):
                text = path.read_text("ascii", errors="replace")
                try:
                    load_versioned(text)
                except ValueError:
                    unreadable = text
                else:
                    return text
        return unreadable

    def edit(self, name: str, edit: Edit) -> None:
        try:
            self._edit(name, edit)
        except OSError as error:
            raise CitedeskError(explain(error)) from error

    def _edit(self, name: str, edit: Edit) -> None:
        with self._lock(name):
            old = self.read(name)
            if (new := edit(old)) == old:
                return
            main, spare = self._copies(name)
            _replace(main, new)
            try:
                _replace(spare, new)
            except OSError:  # The edit stands, and an outdated spare would be worse than none.
                spare.unlink(missing_ok=True)

    @contextmanager
    def sync_lock(self, on_wait: Callable[[], None] | None) -> Iterator[None]:
        lock = self._lock("sync")
        try:
            lock.acquire(timeout=MOMENT_SECONDS)
        except Timeout:
            if on_wait is None:
                raise SyncRunningError from None
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def syncing(self) -> bool:
        if not self._data_dir.is_dir():
            return False
        with suppress(SyncRunningError), self.sync_lock(None):
            return False
        return True

    def load(self, name: str) -> Generation:
        return Generation(self.generations / name)

    @contextmanager
    def open_vectors(self, generation: Generation) -> Iterator["Chroma"]:
        from rag.index.chroma import Chroma

        self.check_vectors(generation)
        with scratch_folder(self.folder / "readers") as folder:
            _copy_chroma(generation.folder, folder)
            with closing(Chroma.embedded(folder / CHROMA)) as chroma:
                yield chroma

    def check_vectors(self, generation: Generation) -> None:
        verify(generation.folder, generation.manifest, chroma=True)

    def store_vectors(
        self,
        folder: Path,
        space: str,
        keys: NDArray[np.uint64],
        vectors: NDArray[np.float16],
        base: Generation | None,
        on_progress: OnProgress,
    ) -> tuple[str, int]:
        from rag.index.chroma import Chroma, blank_unused_room

        churn = None
        if base and base.manifest.space == space:
            churn = base.manifest.churn + len(np.setdiff1d(base.keys, keys))
            if churn > MOST_CHURN * len(keys):
                churn = None
            else:
                _copy_chroma(base.folder, folder)
        try:
            with closing(Chroma.embedded(folder / CHROMA)) as chroma:
                chroma.store(COLLECTION, keys, vectors, on_progress)
        except VectorSearchError as error:  # Chroma's errors have no errno.
            if shutil.disk_usage(folder).free < NEARLY_FULL_BYTES:
                raise OSError(errno.ENOSPC, str(error)) from error
            raise
        blank_unused_room(folder / CHROMA)
        return COLLECTION, churn or 0

    def sweep(self, keep: Collection[str] | None = None) -> None:
        super().sweep(keep)
        sweep_scratch(self.folder / "readers")

    def _copies(self, name: str) -> tuple[Path, Path]:
        return self._data_dir / f"{name}.json", self._data_dir / f"{name}.spare.json"

    def _lock(self, name: str) -> FileLock:
        try:
            self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(
                f"Cannot make the folder {self._data_dir}: {error.strerror}. "
                "Set CITEDESK_DATA_DIR to a writable one."
            ) from None
        return FileLock(self._data_dir / f"{name}.lock")


def _replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    try:
        draft.write_text(text, "ascii")
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def _copy_chroma(origin: Path, target: Path) -> None:
    """Not `copytree`, whose error hides whether the disk is full."""
    for path in (origin / CHROMA).rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(origin)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
