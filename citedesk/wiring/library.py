"""The index as a running desk needs it: who may read a document, and when answering can start."""

from bots.desk.warming import WarmingAnswerer

from rag.errors import CitedeskError
from rag.index.reader import IndexReader

__all__ = ["IndexLibrary", "WarmingAnswerer"]


class IndexLibrary:
    def __init__(self, index: IndexReader) -> None:
        self._index = index

    def shows(self, source: str, doc_id: str, internal_sources: frozenset[str]) -> bool:
        try:
            return bool(self._index.view(internal_sources).document(source, doc_id))
        except CitedeskError:
            return False
