"""The index at a glance, without opening it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from rag.errors import CitedeskError
from rag.index.checks import read_checks
from rag.index.formats import DamagedIndexError
from rag.index.generation import Entry
from rag.index.history import SyncRecord
from rag.index.store import IndexStore
from rag.text.plurals import count_of


@dataclass(frozen=True, slots=True)
class IndexStatus:
    generation: str | None = None
    previous: str | None = None
    documents: int = 0
    passages: int = 0
    embedding_model: str = ""
    damage: str | None = None
    last_sync: SyncRecord | None = None
    last_success: datetime | None = None
    """When a sync last ended `ok` or `partial`."""
    next_sync: datetime | None = None
    running: bool = False
    checked: dict[str, datetime] = field(default_factory=dict)
    """When `every` or the API last had each source read without failing."""

    @property
    def summary(self) -> str:
        if self.damage:
            lines = [f"The index is damaged: {self.damage}. The next sync rebuilds it."]
        elif self.generation:
            sizes = f"{count_of(self.documents, 'document')}, {count_of(self.passages, 'passage')}"
            lines = [f"Index: {sizes} (generation {self.generation})."]
        else:
            lines = ["Nothing is indexed yet."]
        if last := self.last_sync:
            lines.append(f"{last.finished:%Y-%m-%d %H:%M %Z}: {last.headline}")
        lines += [f"Checked {name}: {at:%Y-%m-%d %H:%M %Z}." for name, at in self.checked.items()]
        if self.running:
            lines.append("A sync is running.")
        if self.next_sync:
            lines.append(f"Next sync: {self.next_sync:%Y-%m-%d %H:%M %Z}, if the bot is serving.")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        fields["last_sync"] = self.last_sync.to_json() if self.last_sync else None
        return dict(json.loads(json.dumps(fields, default=datetime.isoformat)))


def read_status(store: IndexStore, next_sync: datetime | None = None) -> IndexStatus:
    now = datetime.now(UTC)
    state, history = store.state(), store.history_until(now)
    succeeded = read_checks(store, now).succeeded
    entries: list[Entry] = []
    model, damage = "", None
    if state.live:
        try:
            live = store.generation(state.live)
            model = live.manifest.embedding_model
            entries = live_entries(store)
        except DamagedIndexError as error:
            damage = error.cause
    successes = [r for r in history if r.status in ("ok", "partial") and r.trigger != "rollback"]
    return IndexStatus(
        generation=state.live,
        previous=state.previous,
        documents=len(entries),
        passages=sum(entry.size for entry in entries),
        embedding_model=model,
        damage=damage,
        last_sync=history[-1] if history else None,
        last_success=max([*(r.finished for r in successes), *succeeded.values()], default=None),
        next_sync=next_sync,
        running=store.syncing(),
        checked={
            name: succeeded[name] for name in sorted({e.source for e in entries} & succeeded.keys())
        },
    )


def live_entries(store: IndexStore) -> list[Entry]:
    """The documents that are served to anyone; none while the index is damaged."""
    state = store.state()
    with suppress(DamagedIndexError):
        if state.live:
            withdrawn = state.withdrawn_keys()
            entries = store.generation(state.live).entries.values()
            return [e for e in entries if e.key not in withdrawn and e.source not in state.removed]
    return []


def count_documents(store: IndexStore) -> tuple[str | None, int]:
    """The live generation and its documents, as far as they can be read just now."""
    try:
        return store.state().live, len(live_entries(store))
    except (CitedeskError, OSError):
        return None, 0


def is_damaged(store: IndexStore) -> bool:
    """Reads every file of the live generation."""
    try:
        if live := store.state().live:
            store.check_vectors(store.generation(live, recheck=True))
    except DamagedIndexError:
        return True
    return False
