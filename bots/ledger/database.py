"""Transactions on the ledger, and the little that differs between SQLite and PostgreSQL."""

import asyncio
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bots.ledger import schema
from rag.database import describe, postgres_engine
from rag.errors import CitedeskError

BUSY_SECONDS = 5.0
POSTGRES_THREADS = 6
P = ParamSpec("P")
T = TypeVar("T")

# Alembic keeps its context in module globals.
_migrating = threading.Lock()


class LedgerError(CitedeskError):
    """The database is down, locked, full or damaged."""


class Ledger:
    """`read` and `write` block. `fetch` and `change` run one transaction off the event loop."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.embedded = engine.dialect.name == "sqlite"
        # SQLite has one writer, and writers that queue here never sleep in its busy loop.
        threads = 1 if self.embedded else POSTGRES_THREADS
        self._writers = ThreadPoolExecutor(threads, "ledger-write")
        self._readers = ThreadPoolExecutor(2, "ledger-read")

    @classmethod
    def at_path(cls, path: Path, *, busy_seconds: float = BUSY_SECONDS) -> Self:
        address = URL.create("sqlite", database=str(path))
        engine = create_engine(
            address, connect_args={"timeout": busy_seconds}, hide_parameters=True
        )
        event.listen(engine, "connect", _prepare_sqlite)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Switching a new file to WAL fails at once if another process is doing the same.
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    path.touch(mode=0o600)
                return cls(engine)._migrated()
        except OSError as error:
            raise LedgerError(f"Cannot open {path}: {error.strerror}.") from error

    @classmethod
    def at_url(cls, url: str) -> Self:
        return cls(postgres_engine(url, pool_size=POSTGRES_THREADS + 2))._migrated()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Commits unless the block raises. Keep it short: on SQLite it holds up new questions."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads every table as it was at one moment."""
        with self.read() as db:
            if not self.embedded:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield db

    async def fetch(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.read() as db:
                return work(db, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def change(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.write() as db:
                return work(db, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._writers, run)

    def drop_deleted_text(self) -> None:
        """Empties SQLite's log, which still holds deleted rows, unless someone is reading it."""
        if self.embedded:
            connection = sqlite3.connect(str(self.engine.url.database), timeout=0.2)
            with closing(connection), suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._writers.shutdown(cancel_futures=True)
        self._readers.shutdown(cancel_futures=True)
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _migrated(self) -> Self:
        with self.read() as db:
            if schema.is_current(db):
                return self
        with _migrating, self.write() as db:
            lock(db, "schema")
            if not schema.is_current(db):
                schema.upgrade(db)
        return self

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                if self.embedded:
                    db.exec_driver_sql(sqlite_begin)
                yield db
        # pg8000 lets the socket's own errors through.
        except (DBAPIError, PoolTimeout, ConnectionError, TimeoutError) as error:
            if _breaks_constraint(error):
                raise
            where = self.engine.url.database if self.embedded else "CITEDESK_DATABASE_URL"
            cause = describe(error).rstrip(".")
            raise LedgerError(f"Cannot use the ledger: {cause}. Check {where}.") from error


def _breaks_constraint(error: Exception) -> bool:
    """Then the change is wrong, not the database. pg8000 says so only of a duplicate key."""
    details = error.orig.args[:1] if isinstance(error, DBAPIError) and error.orig else ()
    codes = [fields.get("C", "") for fields in details if isinstance(fields, dict)]
    return isinstance(error, IntegrityError) or any(code.startswith("23") for code in codes)


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def upsert(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def lock(db: Connection, name: str) -> None:
    """Waits for other writers of `name`, until this transaction ends. SQLite has one anyway."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"ledger:{name}".encode()))))
