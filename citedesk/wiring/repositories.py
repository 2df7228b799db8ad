"""The cache of indexed GitHub repositories. Each has an index, and so a Chroma, of its own."""

import asyncio
import pickle
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from citedesk.settings import Settings
from citedesk.wiring import repository_child
from citedesk.wiring.search import build_searcher
from ingestion.standalone import open_folder
from rag.errors import CitedeskError
from rag.exchange import Question
from rag.outside.repositories import PASSAGES, BusyError, TooLargeError
from rag.passage import Passage

MAX_WAITING = 2
"""More would take the workers that other questions need."""
DAY = 24 * 3600
INDEXED_AT = "indexed-at"


class RepositoryCache:
    def __init__(self, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self._settings, self._clock = settings, clock
        self._root = settings.data_dir / "repositories"
        self._one_child = asyncio.Lock()
        self._waiting = 0
        self._too_large: dict[str, tuple[float, str]] = {}

    async def prepare(self, name: str) -> None:
        if self._is_fresh(self._folder(name)):
            return
        refused_at, reason = self._too_large.get(name, (0.0, ""))
        if reason and self._clock() - refused_at < DAY:
            raise TooLargeError(reason)
        if self._waiting >= MAX_WAITING:
            raise BusyError(f"{name} was not read: {MAX_WAITING} others are in the queue.")
        self._waiting += 1
        try:
            async with self._one_child:
                if not self._is_fresh(self._folder(name)):
                    await self._index(name)
        except TooLargeError as error:
            self._too_large[name] = self._clock(), str(error)
            raise
        finally:
            self._waiting -= 1

    def search(self, name: str, query: str) -> list[Passage]:
        folder = self._folder(name)
        (folder / INDEXED_AT).touch()  # Its time of change says when it was last used.
        try:
            found = build_searcher(self._settings, open_folder(folder)).search(
                Question(query), query
            )
        except CitedeskError:
            shutil.rmtree(folder, ignore_errors=True)  # Damaged: the next question rebuilds it.
            raise
        return [hit.passage for hit in found.hits[:PASSAGES]]

    async def _index(self, name: str) -> None:
        folder = self._folder(name)
        (folder / INDEXED_AT).unlink(missing_ok=True)
        try:
            await _run_child(self._settings, name, folder)
            (folder / INDEXED_AT).write_text(str(self._clock()))
        finally:
            await asyncio.to_thread(self._evict, folder)

    def _evict(self, newest: Path) -> None:
        """Leaves alone a folder that another process may be filling."""
        busy_since = time.time() - self._settings.repository_seconds
        folders = list(self._root.glob("*/"))
        fresh = [folder for folder in folders if self._is_fresh(folder)]
        fresh.sort(key=lambda folder: (folder == newest, (folder / INDEXED_AT).stat().st_mtime))
        for folder in set(folders) - set(fresh[-self._settings.repository_count :]):
            if folder == newest or _indexed_at(folder) or folder.stat().st_mtime < busy_since:
                shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, name: str) -> Path:
        return self._root / name.lower().replace("/", "+")

    def _is_fresh(self, folder: Path) -> bool:
        indexed_at = _indexed_at(folder)
        return (
            bool(indexed_at) and self._clock() - indexed_at < self._settings.repository_days * DAY
        )


def _indexed_at(folder: Path) -> float:
    try:
        return float((folder / INDEXED_AT).read_text())
    except (OSError, ValueError):
        return 0.0


async def _run_child(settings: Settings, name: str, folder: Path) -> None:
    """Chroma's writes stall every thread of their process, and a child can be stopped."""
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-P", "-m", repository_child.__name__)
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        output, _ = await child.communicate(pickle.dumps((settings, name, folder)))
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        kind = TooLargeError if child.returncode == repository_child.TOO_LARGE else CitedeskError
        cause = output.decode(errors="replace").strip() or f"exit status {child.returncode}"
        raise kind(f"{name} was not indexed: {cause}")
