"""Builds the next generation aside, and makes it live with one switch."""

import importlib
import secrets
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from ingestion.embedding import EmbeddingQueue
from ingestion.progress import Progress
from rag.errors import CitedeskError
from rag.index.arrays import save_arrays
from rag.index.draft import Draft
from rag.index.formats import DamagedIndexError
from rag.index.generation import DocumentKey, Entry, Generation, Manifest, seal
from rag.index.passages import PassageFile
from rag.index.state import IndexState, documents_withdrawn_in_part
from rag.index.store import IndexStore
from rag.models.encoders import Encoders
from rag.passage import Passage


class Build:
    """Needs the sync lock."""

    def __init__(self, store: IndexStore, encoders: Encoders, progress: Progress) -> None:
        self._store = store
        self._progress = progress
        self._state = store.state()
        self.damage: str | None = None
        self.live = self._open(self._state.live)
        previous = self._open(self._state.previous)
        # The previous generation has the best old copies left when the live one is unreadable.
        self.base = previous if self.damage else self.live
        self._served = [generation for generation in (self.live, previous) if generation]
        self._draft = Draft(self.base)
        self._touched: set[DocumentKey] = set()
        self._withdrawn = set(self._state.withdrawn_keys())
        self._withdrawn_in_part = documents_withdrawn_in_part(self._withdrawn)
        self.removed = frozenset(self._state.removed)
        self.added_again: set[str] = set()
        self._republished: set[DocumentKey] = set()
        self.withdrawals = 0
        self._rereads = store.rereads()
        self._unsaved: dict[DocumentKey, str | None] = {}
        self.queue = EmbeddingQueue(encoders, store.embeddings, self._with_undone(), progress)

    def close(self) -> None:
        self.queue.close()
        self._store.sweep()

    def put(self, entry: Entry, passages: list[Passage]) -> None:
        self._touched.add(entry.key)
        self._draft.put(entry, passages)
        self.queue.offer(passages, self._draft.languages)

    def drop(self, key: DocumentKey) -> None:
        self._touched.add(key)
        self._draft.drop(key)

    def drop_source(self, name: str, entries: Collection[Entry]) -> int:
        """Returns how many are no loss: removed on request, or read under another name."""
        for entry in entries:
            self.drop(entry.key)
            self.note_cause(entry, is_reread=False)
        remaining = {entry.id for entry in self._draft.added}
        return sum(entry.id in remaining or name in self.removed for entry in entries)

    def note_cause(self, old: Entry, *, is_reread: bool) -> None:
        """Whether it changes or goes only because the readers have changed."""
        if is_reread or old.key in self._rereads or old.key in self._unsaved:
            self._unsaved[old.key] = old.digest if is_reread else None

    def save_causes(self, *keys: DocumentKey) -> None:
        """Of all documents, if none is named. It comes first, as a review may see the change."""
        unsaved = self._unsaved
        if changes := {key: unsaved[key] for key in keys or unsaved if key in unsaved}:
            self._store.note_rereads(changes)

    def withdraw(self, *keys: DocumentKey) -> None:
        """Takes effect now, whatever becomes of this build."""
        self._republished.difference_update(keys)
        if new := set(keys) - self._withdrawn:
            self.save_causes(*new, *documents_withdrawn_in_part(new))
            self._store.change(lambda state: state.set_withdrawn(state.withdrawn_keys() | new))
            self._withdrawn |= new
            self.withdrawals += len(new)

    def is_indexed(self, key: DocumentKey) -> bool:
        return key in self._touched or any(key in one.entries for one in self._served)

    def old_passages(self, key: DocumentKey) -> list[Passage]:
        """Those that are served now, or would be after a rollback."""
        return [passage for one in self._served for passage in one.document(key)]

    def is_withdrawn(self, key: DocumentKey) -> bool:
        """Wholly or in part."""
        return key in self._withdrawn or key in self._withdrawn_in_part

    def republish(self, key: DocumentKey) -> None:
        """Takes effect only with this build, since the old copy may say something else."""
        if key in self._withdrawn:
            self._republished.add(key)

    @property
    def empty(self) -> bool:
        return not len(self._draft)

    def differs(self) -> bool:
        """Whether there is any reason to write a generation."""
        if not self.live:
            return not self.empty
        try:
            self._store.check_vectors(self.live)
        except DamagedIndexError as error:
            self.damage = error.cause
        model = self.queue.model_for(self._draft.languages)
        new_model = self.queue.space_of(model) != self.live.manifest.space
        return bool(self._touched or self.damage or self._draft.new_terms or new_model)

    def write(self) -> Generation:
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        self._store.sweep(self._state.generations)
        folder = self._store.building / name
        folder.mkdir(parents=True)
        model = self.queue.model_for(self._draft.languages)
        space = self.queue.space_of(model)
        keys = self._draft.write(folder)
        self.queue.complete(model, keys, PassageFile(folder))
        for module in "rag.index.chroma", "chromadb.api.rust":
            importlib.import_module(module)  # A second's work, while the encoder runs.
        vectors = self.queue.vectors(keys)
        save_arrays(folder, vectors=vectors)
        base = None if self.damage else self.live
        collection, churn = self._store.store_vectors(
            folder, space, keys, vectors, base, partial(self._progress, "Indexing")
        )
        seal(folder, Manifest(model, space, self._draft.terms_version, collection, churn))
        return Generation(folder)

    def state_after(self) -> IndexState:
        state = self._store.state()
        self._lift(state)
        return state

    def go_live(self, candidate: Generation | None) -> None:
        """None leaves nothing indexed."""

        def switch(state: IndexState) -> None:
            if state.live != self._state.live:
                raise CitedeskError("Another sync changed the index meanwhile. Run this one again.")
            state.live = candidate.name if candidate else None
            state.previous = self.base.name if self.base else None
            self._lift(state)

        if candidate:
            self._store.publish(candidate.folder)
        self._store.change(switch)
        self._store.sweep([one.name for one in (candidate, self.base) if one])

    def keep_live(self) -> bool:
        """Ends a build that found nothing to write. Returns whether documents reappeared."""
        if self._republished:
            self._store.change(self._lift)
        return bool(self._republished)

    def forget_embeddings(self) -> None:
        shutil.rmtree(self._store.embeddings, ignore_errors=True)

    def _lift(self, state: IndexState) -> None:
        state.set_withdrawn(state.withdrawn_keys() - self._republished)
        state.removed = {k: v for k, v in state.removed.items() if k not in self.added_again}

    def _open(self, name: str | None) -> Generation | None:
        try:
            return self._store.generation(name, recheck=True) if name else None
        except DamagedIndexError as error:
            if name == self._state.live:
                self.damage = error.cause
            return None

    def _with_undone(self) -> Sequence[Generation]:
        """A generation that was rolled back, or never went live, still has good vectors."""
        found = list(self._served)
        for folder in self._store.generations.glob("[!.]*"):
            if folder.name not in self._state.generations:
                with suppress(DamagedIndexError):
                    found.append(Generation(folder))
        return found
