"""Taking the index, or the part of it that cannot be rebuilt, somewhere else."""

import json
import shutil
from dataclasses import replace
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
    state = store.state()
    state.live = state.previous = None
    return dict(json.loads(state.dump()))


def import_state(store: IndexStore, data: object) -> None:
    """Only adds, so an old backup cannot publish what has since been withdrawn or marked."""
    try:
        given = TypeAdapter(IndexState).validate_python(load_versioned(json.dumps(data)))
    except ValueError:
        raise CitedeskError("The backup's list of sources is damaged.") from None

    def merge(state: IndexState) -> None:
        state.sources = given.sources | state.sources
        state.internal = sorted({*given.internal, *state.internal})
        state.set_withdrawn(given.withdrawn_keys() | state.withdrawn_keys())

    store.reset_unreadable_state()
    store.change(merge)


def move_index(origin: IndexStore, target: IndexStore) -> None:
    """Embeds nothing, leaves `origin` as it is, and may be repeated after a failure."""
    with origin.sync_lock(None), target.sync_lock(None):
        state = origin.state()
        if target.state().live not in (None, state.live):
            raise CitedeskError("The servers already hold another index. Use an empty database.")
        import_state(target, export_state(origin))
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
