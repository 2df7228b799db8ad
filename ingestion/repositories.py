"""The cache of indexed GitHub repositories. Each has an index, and so a Chroma, of its own."""

import asyncio
import shutil
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from cachetools import TTLCache

from ingestion.sources.base import Document, Source, TooLargeSourceError
from ingestion.standalone import build_index, open_folder
from rag.errors import CitedeskError
from rag.exchange import Question
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders
from rag.outside.repositories import PASSAGES, BusyError, TooLargeError
from rag.passage import Passage
from rag.search.results import Searcher

MAX_WAITING = 2
"""More would take the workers that other questions need."""
DAY = 24 * 3600
INDEXED_AT = "indexed-at"


class RepositoryCache:
    """Implements `RepositoryIndexer`. `fill` runs `index_repository` in another process."""

    def __init__(
        self,
        root: Path,
        fill: Callable[[str, Path], Awaitable[bool]],
        searcher_over: Callable[[IndexReader], Searcher],
        *,
        count: int,
        fresh_seconds: float,
        indexing_seconds: float,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._root, self._fill, self._searcher_over, self._clock = root, fill, searcher_over, clock
        self._count, self._fresh_seconds = count, fresh_seconds
        self._indexing_seconds = indexing_seconds
        self._one_child = asyncio.Lock()
        self._waiting = 0
        self._too_large: TTLCache[str, bool] = TTLCache(1000, DAY, clock)

    async def prepare(self, name: str) -> None:
        if name not in self._too_large and not self._is_fresh(self._folder(name)):
            await self._queue(name)
        if name in self._too_large:
            raise TooLargeError(
                f"{name} was not indexed: it is over CITEDESK_REPOSITORY_MEGABYTES."
            )

    async def _queue(self, name: str) -> None:
        if self._waiting >= MAX_WAITING:
            raise BusyError(f"{name} was not read: {MAX_WAITING} others are in the queue.")
        self._waiting += 1
        try:
            async with self._one_child:
                if not self._is_fresh(self._folder(name)):
                    await self._index(name)
        finally:
            self._waiting -= 1

    def search(self, name: str, query: str) -> list[Passage]:
        folder = self._folder(name)
        (folder / INDEXED_AT).touch()  # Its time of change says when it was last used.
        try:
            found = self._searcher_over(open_folder(folder)).search(Question(query), query)
        except CitedeskError:
            shutil.rmtree(folder, ignore_errors=True)  # Damaged: the next question rebuilds it.
            raise
        return list(found.hits[:PASSAGES])

    async def _index(self, name: str) -> None:
        folder = self._folder(name)
        (folder / INDEXED_AT).unlink(missing_ok=True)
        try:
            if await self._fill(name, folder):
                (folder / INDEXED_AT).write_text(str(self._clock()))
            else:
                self._too_large[name] = True
        finally:
            await asyncio.to_thread(self._evict, folder)

    def _evict(self, newest: Path) -> None:
        """Leaves alone a folder that another process may be filling."""
        busy_since = time.time() - self._indexing_seconds
        folders = list(self._root.glob("*/"))
        fresh = [folder for folder in folders if self._is_fresh(folder)]
        fresh.sort(key=lambda folder: (folder == newest, (folder / INDEXED_AT).stat().st_mtime))
        for folder in set(folders) - set(fresh[-self._count :]):
            if folder == newest or _indexed_at(folder) or folder.stat().st_mtime < busy_since:
                shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, name: str) -> Path:
        return self._root / name.lower().replace("/", "+")

    def _is_fresh(self, folder: Path) -> bool:
        indexed_at = _indexed_at(folder)
        return bool(indexed_at) and 0 <= self._clock() - indexed_at < self._fresh_seconds


def _indexed_at(folder: Path) -> float:
    try:
        return float((folder / INDEXED_AT).read_text())
    except (OSError, ValueError):
        return 0.0


def index_repository(
    name: str, source: Source, most_bytes: int, folder: Path, encoders: Encoders
) -> bool:
    """False for one that is too large, which shows before anything is embedded."""
    documents, size = [], 0
    try:
        for finding in source.read({}):
            if isinstance(finding, Document):
                documents.append(finding)
                if (size := size + len(finding.text.encode(errors="replace"))) > most_bytes:
                    return False
    except TooLargeSourceError:
        return False
    build_index(folder, f"github:{name}", documents, encoders)
    return True
