"""Going back to the previous generation."""

from dataclasses import replace
from datetime import UTC, datetime

from rag.errors import CitedeskError
from rag.index.formats import DamagedIndexError
from rag.index.history import SyncRecord
from rag.index.state import IndexState
from rag.index.status import count_documents, live_entries
from rag.index.store import IndexStore


def roll_back(store: IndexStore) -> SyncRecord:
    """Withdrawals, internal marks and removals stay. A second rollback is refused, not an undo."""

    def switch(state: IndexState) -> None:
        state.live, state.previous = state.previous, None

    started = datetime.now(UTC)
    with store.sync_lock(None):
        held = _previous_sources(store)
        served = {entry.source for entry in live_entries(store)}
        removed = store.state().removed
        store.change(switch)
        generation, documents = count_documents(store)
        notes = [
            f"{name} stays removed. To read it again, add it with `citedesk ingest`."
            if name in removed
            else f"The documents of {name} are served again."
            for name in sorted(held - served)
        ]
        notes.append("The next sync reads the sources again, so correct them before then.")
        done = SyncRecord(started, datetime.now(UTC), "ok", "rollback", changed=True, notes=notes)
        return store.record(replace(done, generation=generation, documents=documents))


def _previous_sources(store: IndexStore) -> set[str]:
    if (previous := store.state().previous) is None:
        raise CitedeskError("There is no previous generation to return to.")
    try:
        return {source for source, _ in store.generation(previous, recheck=True).entries}
    except DamagedIndexError as error:
        raise CitedeskError(f"The previous generation is damaged: {error.cause}.") from None
