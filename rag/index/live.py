"""Readers of the index. Both implement `IndexReader`."""

import gc
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from rag.index.formats import DamagedIndexError, NoIndexError, StoreUnreachableError
from rag.index.generation import DocumentKey, Entry, Generation
from rag.index.reader import Audiences, IndexView
from rag.index.state import IndexState
from rag.index.store import STATE, IndexStore
from rag.index.vectors import VectorSearch

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Look:
    seen: dict["LiveIndex", Audiences] = field(default_factory=dict)
    is_over: bool = False
    """A task that was started during the look may outlive it."""


_look: ContextVar[_Look | None] = ContextVar("look", default=None)


@contextmanager
def one_look() -> Iterator[None]:
    """Meanwhile, this task and its threads see each index as they first found it."""
    token = _look.set(look := _Look())
    try:
        yield
    finally:
        look.is_over = True
        look.seen.clear()
        _look.reset(token)


class LiveIndex:
    """Looks at the state on every call outside `one_look`, so it follows what any process does."""

    def __init__(
        self,
        store: IndexStore,
        internal: frozenset[str] = frozenset(),
        misplaced: Callable[[IndexState], Callable[[Entry], object]] = lambda _: lambda _: False,
    ) -> None:
        """Both count before any sync: `internal` names internal sources, and `misplaced` gives
        the test for a document that another source read from inside one."""
        self._store = store
        self._internal = internal
        self._misplaced = misplaced
        self._loading = threading.Lock()
        self._current: tuple[str | None, Audiences] | None = None

    def view(self, internal_sources: frozenset[str] = frozenset()) -> IndexView:
        return self._follow().view(internal_sources)

    def internal_sources(self) -> frozenset[str]:
        try:
            return self._follow().internal_sources()
        except NoIndexError:
            return self._internal.union(self._store.state().internal)

    def rereads(self) -> Mapping[DocumentKey, str]:
        return self._store.rereads()

    def check(self) -> None:
        """Cheap. Raises CitedeskError if there is no index, or its files were deleted."""
        generation = self._follow().generation
        if not all((generation.folder / name).exists() for name in generation.manifest.checksums):
            self._store.check_vectors(self._store.generation(generation.name, recheck=True))

    def _follow(self) -> Audiences:
        look = _look.get()
        if look is None or look.is_over:
            return self._latest()
        return look.seen.get(self) or look.seen.setdefault(self, self._latest())

    def _latest(self) -> Audiences:
        try:
            if self._current and self._store.read(STATE) == self._current[0]:
                return self._current[1]
            with self._loading:
                return self._load()
        except StoreUnreachableError as error:
            if not self._current:
                raise
            log.warning("Answering from the index as last seen. %s", error)
            return self._current[1]

    def _load(self) -> Audiences:
        text = self._store.read(STATE)
        was_open = self._current and self._current[1].generation.name
        while not self._current or self._current[0] != text:
            try:
                self._current = text, self._open(text)
            except DamagedIndexError:
                # A later sync may have removed that generation meanwhile.
                if (latest := self._store.read(STATE)) == text:
                    raise
                text = latest
        # A reference cycle can hold an old generation and its Chroma, and a quiet process
        # allocates too little to start a collection by itself.
        if was_open and was_open != self._current[1].generation.name:
            gc.collect()
        return self._current[1]

    def _open(self, text: str | None) -> Audiences:
        state = self._store.parse_state(text)
        if state.live is None:
            raise NoIndexError
        old = self._current[1] if self._current else None
        if old and old.generation.name == state.live:
            generation, vectors = old.generation, old.vectors
        else:
            generation = self._store.generation(state.live)
            vectors = VectorSearch(self._store, generation)
        return Audiences(generation, vectors, state, self._internal, self._misplaced(state))


class FixedIndex(Audiences):
    """One generation, live or not, under the withdrawals and marks of one moment."""

    def __init__(self, store: IndexStore, generation: Generation, state: IndexState) -> None:
        super().__init__(generation, VectorSearch(store, generation), state)
        self._store = store

    def rereads(self) -> Mapping[DocumentKey, str]:
        return self._store.rereads()
