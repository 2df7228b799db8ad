"""Transactions on the ledger, and the little that differs between SQLite and PostgreSQL."""

import asyncio
import shutil
import sqlite3
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, DisconnectionError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from bots.ledger import schema
from bots.ledger.tables import bookmarks, metadata
from rag.database import describe, postgres_engine, sqlstate
from rag.errors import CitedeskError

BUSY_SECONDS = 5.0
POSTGRES_THREADS = 6
BATCH = 1000
EMPTY_THE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)"
NEARLY_FULL_BYTES = 2**20
P = ParamSpec("P")
T = TypeVar("T")

# Alembic keeps its context in module globals.
_migrating = threading.Lock()


class LedgerError(CitedeskError):
    """The database is down, locked, full or damaged."""


class DamagedLedgerError(LedgerError):
    def __init__(self, where: object, cause: str) -> None:
        super().__init__(
            f"The ledger is damaged: {cause}. Check {where}, and run `citedesk restore BACKUP`."
        )


class Ledger:
    """`read` and `write` block. `fetch` and `change` run one transaction off the event loop."""

    def __init__(self, engine: Engine, path: Path | None = None) -> None:
        self.engine, self.path = engine, path
        self.embedded = path is not None
        self._where = path or "CITEDESK_DATABASE_URL"
        self._damage = ""
        # SQLite has one writer, and writers that queue here never sleep in its busy loop.
        threads = 1 if self.embedded else POSTGRES_THREADS
        self._writers = ThreadPoolExecutor(threads, "ledger-write")
        self._readers = ThreadPoolExecutor(2, "ledger-read")

    @classmethod
    def at_path(cls, path: Path, *, busy_seconds: float = BUSY_SECONDS) -> Self:
        path = path.absolute()
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            creator=lambda: _connect(path, busy_seconds),
            hide_parameters=True,
        )
        ledger = cls(engine, path)
        event.listen(engine, "checkout", ledger._follow_file)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Switching a new file to WAL fails at once if another process is doing the same.
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    path.touch(mode=0o600)
                return ledger._migrated()
        except OSError as error:
            ledger.close()
            raise ledger._explain(error) from error

    @classmethod
    def at_url(cls, url: str) -> Self:
        return cls(postgres_engine(url, pool_size=POSTGRES_THREADS + 2))._migrated()

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """Commits unless the block raises. Keep it short: on SQLite it holds up new questions."""
        return self._transaction("BEGIN IMMEDIATE")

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

        return await asyncio.get_running_loop().run_in_executor(
            self._readers, copy_context().run, run
        )

    async def change(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.write() as db:
                return work(db, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(
            self._writers, copy_context().run, run
        )

    async def probe(self) -> None:
        """Cheap. Raises LedgerError unless a write commits, or if any use has met damage."""
        await self.change(_touch)
        if self._damage:
            raise DamagedLedgerError(self._where, self._damage)

    def verify(self) -> None:
        """Reads all that is stored, and tries a write. Raises LedgerError."""
        with self._expecting_sound_data(), self.read() as db:
            if self.embedded:
                verdict = db.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
                if verdict != "ok":
                    raise DamagedLedgerError(self._where, verdict.splitlines()[-1])
            # SQLite has no checksums, so a garbled value shows only when it is decoded.
            for table in metadata.sorted_tables:
                deque(rows_of(db, table), maxlen=0)
        with self.write() as db:
            _touch(db)

    def drop_deleted_text(self) -> None:
        """Empties SQLite's log, which still holds deleted rows, unless someone is reading it."""
        if self.path:
            with suppress(sqlite3.OperationalError), closing(_connect(self.path, 0.2)) as file:
                file.execute(EMPTY_THE_LOG)

    def rewrite_file(self) -> None:
        """Also drops the stale copies that SQLite leaves in a page when it moves a row."""
        if self.embedded:
            with self._transaction("VACUUM") as db:
                # SQLite waits for a reader, but not for another connection's checkpoint.
                is_blocked = Retrying(
                    retry=retry_if_result(bool),
                    wait=wait_fixed(0.05),
                    stop=stop_after_delay(BUSY_SECONDS),
                    retry_error_callback=lambda _: True,
                )
                if is_blocked(lambda: db.exec_driver_sql(EMPTY_THE_LOG).scalar()):
                    raise LedgerError(
                        f"Deleted text is still in {self.path}-wal, which another program is "
                        "reading. Repeat the command when that has finished."
                    )

    def close(self) -> None:
        self._writers.shutdown(cancel_futures=True)
        self._readers.shutdown(cancel_futures=True)
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _migrated(self) -> Self:
        with ExitStack() as on_failure, self._expecting_sound_data():
            on_failure.callback(self.close)
            with self.read() as db:
                is_current = schema.is_current(db)
            if not is_current:
                with _migrating, self.write() as db:
                    lock(db, "schema")
                    if not schema.is_current(db):
                        schema.upgrade(db)
            on_failure.pop_all()
        return self

    def _follow_file(self, connection: "_FileConnection", *_: object) -> None:
        """SQLite would go on writing to a file that was deleted or set aside."""
        if connection.inode != _inode(connection.path):
            self._damage = ""
            raise DisconnectionError

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                if self.embedded:
                    db.exec_driver_sql(sqlite_begin)
                yield db
        # pg8000 lets the socket's own errors through.
        except (DBAPIError, PoolTimeout, ConnectionError, TimeoutError) as error:
            # Then the change is wrong, not the database. pg8000 says so only of a duplicate key.
            if isinstance(error, IntegrityError) or sqlstate(error).startswith("23"):
                raise
            raise self._explain(error) from error

    @contextmanager
    def _expecting_sound_data(self) -> Iterator[None]:
        """Around SQL that is known to be right, where a plain error means damage too."""
        try:
            yield
        except (ValueError, TypeError) as error:
            raise DamagedLedgerError(self._where, "a stored value is unreadable") from error
        except LedgerError as error:
            cause = getattr(error.__cause__, "orig", None)
            if isinstance(cause, sqlite3.Error) and _code(cause) in (0, sqlite3.SQLITE_ERROR):
                raise DamagedLedgerError(self._where, "a table is unreadable") from error
            raise

    def _explain(self, error: Exception) -> LedgerError:
        code, cause = _code(getattr(error, "orig", None)), describe(error).rstrip(".")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self._damage = cause
            return DamagedLedgerError(self._where, cause)
        fix = f"Check {self._where}."
        # With no room for its log, SQLite reports only that I/O failed.
        if code == sqlite3.SQLITE_FULL or sqlstate(error) == "53100" or self._has_no_room():
            cause, fix = "the disk is full", f"Free some space for {self._where}; nothing was lost."
        elif code and self.path and _inode(self.path) is None:
            cause = f"{self.path} is gone"
            fix = "Put it back, run `citedesk restore BACKUP`, or restart to begin an empty one."
        return LedgerError(f"Cannot use the ledger: {cause}. {fix}")

    def _has_no_room(self) -> bool:
        with suppress(OSError):
            return bool(self.path and shutil.disk_usage(self.path.parent).free < NEARLY_FULL_BYTES)
        return False


class _FileConnection(sqlite3.Connection):
    path: Path
    inode: int | None


def _connect(path: Path, busy_seconds: float) -> _FileConnection:
    """Never creates the file: an empty ledger must not quietly take the place of a lost one."""
    inode = _inode(path)
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode=rw",
        busy_seconds,
        isolation_level=None,
        check_same_thread=False,
        factory=_FileConnection,
        uri=True,
    )
    connection.path, connection.inode = path, inode
    with ExitStack() as on_failure:
        on_failure.callback(connection.close)
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        on_failure.pop_all()
    return connection


def _inode(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def _code(error: object) -> int:
    """SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _touch(db: Connection) -> None:
    """A new value each time, since SQLite does not write what is unchanged."""
    row = upsert(db, bookmarks).values(name="pulse:probe", position=0)
    changes = {"position": bookmarks.c.position + 1}
    db.execute(row.on_conflict_do_update(index_elements=["name"], set_=changes))


def rows_of(db: Connection, table: Table) -> Iterator[dict[str, Any]]:
    """In pages by primary key, because the drivers would otherwise hold a whole table."""
    key = table.primary_key.columns
    query = page = select(table).order_by(*key).limit(BATCH)
    while rows := db.execute(page).all():
        yield from (row._asdict() for row in rows)
        page = query.where(tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))


def upsert(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return upsert_in(db.dialect.name, table)


def upsert_in(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    """For a statement that is built once: that takes several times as long as running it."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def lock(db: Connection, name: str) -> None:
    """Waits for other writers of `name`, until this transaction ends. SQLite has one anyway."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"ledger:{name}".encode()))))
