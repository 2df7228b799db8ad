"""Taking the index, or the part of it that cannot be rebuilt, somewhere else."""

import json
import shutil
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from pydantic import TypeAdapter

from rag.errors import CitedeskError
from rag.index.formats import DamagedIndexError, load_versioned
from rag.index.generation import CHROMA, MANIFEST, Generation, seal
from rag.index.history import dump_history
from rag.index.state import IndexState
from rag.index.store import HISTORY, IndexStore


def export_state(store: IndexStore) -> dict[str, Any]:
    """The remembered sources, internal marks and withdrawals, as JSON data."""
    return _dump(store.state())


def import_state(store: IndexStore, data: object) -> list[str]:
    """Only adds, so an old backup publishes nothing. Returns the sources that stay removed."""
    given, still_removed = _load(data), list[str]()
    store.reset_unreadable_state()
    store.change(lambda state: still_removed.extend(state.absorb(given)))
    return still_removed


def plan_undo(store: IndexStore, data: object) -> dict[str, Any]:
    """What `undo_import` will need, taken before `data` is imported."""
    (state := store.state()).absorb(_load(data))
    return {"imported": _dump(state), "last_sync": _last_sync(store)}


def undo_import(
    store: IndexStore, data: object, plan: dict[str, Any], declared: Collection[str]
) -> None:
    """Goes back to the state `data`, but keeps what was added or hidden since the import."""
    before, imported = _load(data), _load(plan["imported"])
    synced = _last_sync(store) != plan["last_sync"]

    def undo(state: IndexState) -> None:
        if not synced and _dump(state) == plan["imported"]:
            _assign(state, before)
            return
        own = {*declared, *before.sources}
        for name in (imported.sources.keys() - before.sources.keys()) & state.sources.keys():
            if name in own:
                del state.sources[name]
            else:
                state.remove_source(name)
        # Another installation's source of the same name had marked it.
        for name in own & (set(imported.internal) - set(before.internal)) & set(state.internal):
            if not state.sources.get(name, {}).get("internal"):
                state.internal.remove(name)

    store.change(undo)


def _assign(state: IndexState, other: IndexState) -> None:
    for name in {field.name for field in fields(state)} - {"live", "previous"}:
        setattr(state, name, getattr(other, name))


def _dump(state: IndexState) -> dict[str, Any]:
    return dict(json.loads(replace(state, live=None, previous=None).dump()))


def _load(data: object) -> IndexState:
    try:
        return TypeAdapter(IndexState).validate_python(load_versioned(json.dumps(data)))
    except ValueError:
        raise CitedeskError("The backup's list of sources is damaged.") from None


def _last_sync(store: IndexStore) -> int:
    return max((record.id for record in store.history()), default=0)


def move_index(origin: IndexStore, target: IndexStore) -> None:
    """Embeds nothing, leaves `origin` as it is, and may be repeated after a failure."""
    with origin.sync_lock(None), target.sync_lock(None):
        state = origin.state()
        if target.state().live not in (None, state.live):
            raise CitedeskError("The servers already hold another index. Use an empty database.")
        import_state(target, export_state(origin))
        target.change(lambda moved: moved.removed.update(state.removed))
        target.edit(HISTORY, lambda old: old or dump_history(origin.history()))
        for role in ("previous", "live"):
            if (name := getattr(state, role)) and name not in target.state().generations:
                try:
                    _copy(origin.generation(name), target, role)
                except DamagedIndexError:
                    if role == "live":
                        raise


def _copy(generation: Generation, target: IndexStore, role: str) -> None:
    target.sweep()
    folder = target.building / generation.name
    shutil.copytree(generation.folder, folder, ignore=shutil.ignore_patterns(CHROMA, MANIFEST))
    manifest = generation.manifest
    collection, churn = target.store_vectors(
        folder, manifest.space, generation.keys, generation.vectors, None, lambda *_: None
    )
    seal(folder, replace(manifest, collection=collection, churn=churn))
    target.publish(folder)
    target.change(lambda state: setattr(state, role, generation.name))
