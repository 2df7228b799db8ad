"""Readers of the index. Both implement `IndexReader`."""

import logging
import threading

from rag.index.formats import DamagedIndexError, NoIndexError, StoreUnreachableError
from rag.index.generation import Generation
from rag.index.state import IndexState
from rag.index.store import STATE, IndexStore
from rag.index.vectors import VectorSearch
from rag.index.view import Audiences, GenerationView

log = logging.getLogger(__name__)


class LiveIndex:
    """Looks at the state on every call, so it follows whatever any process does."""

    def __init__(self, store: IndexStore, internal: frozenset[str] = frozenset()) -> None:
        """`internal` are sources to treat as internal even before a sync has marked them."""
        self._store = store
        self._internal = internal
        self._loading = threading.Lock()
        self._current: tuple[str | None, Audiences] | None = None

    def view(self, internal_sources: frozenset[str] = frozenset()) -> GenerationView:
        return self._follow().view(internal_sources)

    def internal_sources(self) -> frozenset[str]:
        try:
            return self._follow().internal_sources
        except NoIndexError:
            return self._internal.union(self._store.state().internal)

    def _follow(self) -> Audiences:
        current = self._current
        try:
            if current and self._store.read(STATE) == current[0]:
                return current[1]
            with self._loading:
                return self._load()
        except StoreUnreachableError as error:
            if not current:
                raise
            log.warning("Answering from the index as last seen. %s", error)
            return current[1]

    def _load(self) -> Audiences:
        text = self._store.read(STATE)
        while not self._current or self._current[0] != text:
            try:
                self._current = text, self._open(text)
            except DamagedIndexError:
                # A later sync may have removed that generation meanwhile.
                if (latest := self._store.read(STATE)) == text:
                    raise
                text = latest
        return self._current[1]

    def _open(self, text: str | None) -> Audiences:
        state = self._store.parse_state(text)
        if state.live is None:
            raise NoIndexError
        if self._current and (old := self._current[1]).generation.name == state.live:
            return Audiences(old.generation, old.vectors, state, self._internal)
        generation = self._store.generation(state.live)
        return Audiences(generation, VectorSearch(self._store, generation), state, self._internal)


class FixedIndex:
    """One generation, live or not, under the withdrawals and marks of one moment."""

    def __init__(self, store: IndexStore, generation: Generation, state: IndexState) -> None:
        self._audiences = Audiences(generation, VectorSearch(store, generation), state, frozenset())

    def view(self, internal_sources: frozenset[str] = frozenset()) -> GenerationView:
        return self._audiences.view(internal_sources)

    def internal_sources(self) -> frozenset[str]:
        return self._audiences.internal_sources
