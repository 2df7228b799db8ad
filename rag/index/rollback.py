"""Going back to the previous generation."""

from datetime import UTC, datetime

from rag.errors import CitedeskError
from rag.index.formats import DamagedIndexError
from rag.index.history import SyncRecord
from rag.index.state import IndexState
from rag.index.status import count_documents
from rag.index.store import IndexStore


def roll_back(store: IndexStore) -> SyncRecord:
    """Withdrawals and internal marks stay. A second rollback is refused, not an undo."""

    def switch(state: IndexState) -> None:
        state.live, state.previous = state.previous, None

    started = datetime.now(UTC)
    with store.sync_lock(None):
        _check_previous(store)
        store.change(switch)
        generation, documents = count_documents(store)
        return store.record(
            SyncRecord(
                started,
                datetime.now(UTC),
                "ok",
                "rollback",
                generation=generation,
                changed=True,
                documents=documents,
                notes=["The next sync reads the sources again, so correct them before then."],
            )
        )


def _check_previous(store: IndexStore) -> None:
    if (previous := store.state().previous) is None:
        raise CitedeskError("There is no previous generation to return to.")
    try:
        store.generation(previous, recheck=True)
    except DamagedIndexError as error:
        raise CitedeskError(f"The previous generation is damaged: {error.cause}.") from None
