"""Approved answers that neither create a ledger nor load its libraries until there is one."""

import logging
import threading
from collections.abc import Callable, Sequence

from rag.errors import CitedeskError
from rag.exchange import Question
from rag.passage import Passage
from rag.search.results import ApprovedAnswers, KeepsLessons, Lesson

log = logging.getLogger(__name__)


class DeferredAnswers:
    def __init__(self, open_store: Callable[[], ApprovedAnswers | None]) -> None:
        self._open_store = open_store
        self._store: ApprovedAnswers | None = None
        self._opening = threading.Lock()

    def revision(self) -> str:
        return store.revision() if (store := self._open()) else ""

    def passages(self, question: Question) -> Sequence[Passage]:
        return store.passages(question) if (store := self._open()) else ()

    def lessons(self) -> Sequence[Lesson]:
        return store.lessons() if isinstance(store := self._open(), KeepsLessons) else ()

    def _open(self) -> ApprovedAnswers | None:
        with self._opening:
            try:
                self._store = self._store or self._open_store()
            except CitedeskError as error:
                log.warning("Answering without approved answers. %s", error)
            return self._store
