"""The index of several replicas: vectors on a Chroma server, all else in PostgreSQL.

A replica downloads a generation's finished files once, instead of cutting every passage into
terms again. With them it can also search while the Chroma server is away.
"""

import secrets
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select, text
from sqlalchemy.dialects.postgresql import insert

from rag.errors import CitedeskError, UsageError
from rag.index.formats import (
    DamagedIndexError,
    StoreUnreachableError,
    dump_versioned,
    load_versioned,
)
from rag.index.generation import Generation
from rag.index.scratch import scratch_folder
from rag.index.store import MOST_CHURN, Edit, IndexStore, OnProgress, SyncRunningError
from rag.index.tables import LOCK_CLASS, SYNC_LOCK, Database, explained, files, records
from rag.urls import web_url

if TYPE_CHECKING:
    from rag.index.chroma import Chroma

DATABASE_SECONDS = 15.0
QUERY_SECONDS = 3.0
WRITE_SECONDS = 120.0
POLL_SECONDS = 0.5
COLLECTIONS = "collections"
_LOCK_HOLDERS = text(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2"
    f" AND classid = {LOCK_CLASS} AND objid = {SYNC_LOCK}"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class SharedStore(IndexStore):
    """Three collections take turns as live, previous and next, since a dropped one leaks disk."""

    def __init__(self, data_dir: Path, database_url: str, chroma_url: str) -> None:
        super().__init__(data_dir / "replica")
        self._database = Database(database_url, DATABASE_SECONDS)
        if (address := web_url(chroma_url)) is None:
            raise UsageError("CITEDESK_CHROMA_URL is not an address. Write it as http://host:8000.")
        self._chroma_url = address
        self._lock_holder: Connection | None = None

    def read(self, name: str) -> str | None:
        with self._database.transaction() as connection:
            return _read(connection, name)

    def edit(self, name: str, edit: Edit) -> None:
        with self._database.exclusive() as connection:
            row = insert(records).values(name=name, text=edit(_read(connection, name)))
            connection.execute(
                row.on_conflict_do_update(index_elements=["name"], set_={"text": row.excluded.text})
            )

    @contextmanager
    def sync_lock(self, on_wait: Callable[[], None] | None) -> Iterator[None]:
        connection = self._try_lock()
        if connection is None:
            if on_wait is None:
                raise SyncRunningError
            on_wait()
        while connection is None:
            time.sleep(POLL_SECONDS)
            connection = self._try_lock()
        self._lock_holder = connection
        try:
            yield
        finally:
            with suppress(StoreUnreachableError), explained():
                connection.execute(select(func.pg_advisory_unlock_all()))
            connection.invalidate()
            connection.close()

    def syncing(self) -> bool:
        with self._database.transaction() as connection:
            return bool(connection.scalar(_LOCK_HOLDERS))

    def load(self, name: str) -> Generation:
        folder = self.generations / name
        with suppress(DamagedIndexError):
            return Generation(folder)
        self.generations.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"):
            with suppress(DamagedIndexError):
                return Generation(folder)
            self._remove_local(set(self.state().generations) - {name})
            with scratch_folder(self.folder / "downloads") as scratch:
                (scratch / name).mkdir()
                self._database.download(scratch / name)
                (scratch / name).rename(folder)
            return Generation(folder)

    def open_vectors(self, generation: Generation) -> closing["Chroma"]:
        return self._chroma(QUERY_SECONDS)

    def check_vectors(self, generation: Generation) -> None:
        stored = {name for name, _ in self._database.parts(generation.name)}
        if not stored.issuperset(generation.manifest.checksums):
            raise DamagedIndexError(f"PostgreSQL lacks files of generation {generation.name}")
        collection = generation.manifest.collection
        with self._chroma(WRITE_SECONDS) as chroma:
            if chroma.count(collection) != len(np.unique(generation.keys)):
                raise DamagedIndexError(f"Chroma's collection {collection} lacks vectors")

    def store_vectors(
        self,
        folder: Path,
        space: str,
        keys: NDArray[np.uint64],
        vectors: NDArray[np.float16],
        base: Generation | None,
        on_progress: OnProgress,
    ) -> tuple[str, int]:
        self._confirm_lock()
        name, last = self._spare_collection()
        with self._chroma(WRITE_SECONDS) as chroma:
            churn = 0
            if reusable := last.get("space") == space:
                churn = last["churn"] + len(np.setdiff1d(chroma.keys(name), keys))
            if not reusable or churn > MOST_CHURN * len(keys):
                churn = 0
                chroma.drop(name)
            facts = {"generation": folder.name, "space": space, "churn": churn}
            self.edit(COLLECTIONS, lambda old: dump_versioned({**_collections(old), name: facts}))
            chroma.store(name, keys, vectors, on_progress)
        return name, churn

    def publish(self, folder: Path) -> None:
        with self._database.transaction() as connection:
            connection.execute(files.delete().where(files.c.generation == folder.name))
        self._database.upload(folder)
        self._confirm_lock()
        shutil.rmtree(self.generations / folder.name, ignore_errors=True)
        super().publish(folder)

    def sweep(self, keep: Collection[str] | None = None) -> None:
        super().sweep(keep)
        if keep is not None:
            # What is left over now goes with the next generation's sweep.
            with suppress(CitedeskError), self._database.transaction() as connection:
                self._confirm_lock()
                connection.execute(files.delete().where(files.c.generation.not_in(keep)))

    def _chroma(self, seconds: float) -> closing["Chroma"]:
        from rag.index.chroma import Chroma

        return closing(Chroma.server(self._chroma_url, seconds))

    def _try_lock(self) -> Connection | None:
        connection = self._database.connect()
        with explained():
            if connection.scalar(select(func.pg_try_advisory_lock(LOCK_CLASS, SYNC_LOCK))):
                # The server then frees the lock within two minutes of this machine vanishing.
                for name, value in (("idle", "60"), ("interval", "10"), ("count", "6")):
                    connection.execute(text(f"SET tcp_keepalives_{name} = {value}"))
                connection.commit()
                return connection
            connection.close()
        return None

    def _confirm_lock(self) -> None:
        """A restart of PostgreSQL frees the lock, and another sync may have begun since."""
        assert self._lock_holder
        try:
            with explained():
                self._lock_holder.execute(select(1))
                self._lock_holder.commit()
        except StoreUnreachableError as error:
            raise CitedeskError(
                "The connection to PostgreSQL broke during the sync. Run it again."
            ) from error

    def _spare_collection(self) -> tuple[str, dict[str, Any]]:
        """One that is neither live nor previous, with what it held last."""
        used = self.state().generations
        for name, last in _collections(self.read(COLLECTIONS)).items():
            if last["generation"] not in used:
                return name, last
        return f"citedesk-{secrets.token_hex(8)}", {}


def _collections(record: str | None) -> dict[str, Any]:
    return load_versioned(record) if record else {}


def _read(connection: Connection, name: str) -> str | None:
    found: str | None = connection.scalar(select(records.c.text).where(records.c.name == name))
    return found
