"""What outside answers need from the ingestion code, which `rag` may not import."""

from typing import Protocol

from rag.errors import CitedeskError
from rag.passage import Passage

PASSAGES = 10


class TooLargeError(CitedeskError):
    """The repository is over the size limit."""


class BusyError(CitedeskError):
    """Too many questions are waiting for repositories already."""


class RepositoryIndexer(Protocol):
    async def prepare(self, name: str) -> None:
        """Indexes owner/name unless a fresh copy is cached. Raises CitedeskError; cancellable."""

    def search(self, name: str, query: str) -> list[Passage]:
        """The best passages of a prepared repository. Blocks."""
