"""The index's tables in PostgreSQL. Every text and manifest in them carries its format."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pg8000 import Error as DriverError
from sqlalchemy import Column, Connection, Integer, LargeBinary, MetaData, Table, Text, func, select
from sqlalchemy.exc import SQLAlchemyError

from rag.database import describe, postgres_engine
from rag.index.formats import StoreUnreachableError

PART_BYTES = 4 << 20
LOCK_CLASS = 0x63697465
"""The first half of each advisory lock's key, which keeps it apart from other programs'."""
EDIT_LOCK, SYNC_LOCK = 1, 2

metadata = MetaData()
records = Table(
    "index_records",
    metadata,
    Column("name", Text, primary_key=True),
    Column("text", Text, nullable=False),
)
files = Table(
    "index_files",
    metadata,
    Column("generation", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)


class Database:
    def __init__(self, url: str, seconds: float) -> None:
        self._engine = postgres_engine(url, seconds=seconds, pool_size=2, pool_timeout=seconds)
        weakref.finalize(self, self._engine.dispose)
        self._prepared = False

    def connect(self) -> Connection:
        with explained():
            self._prepare()
            return self._engine.connect()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with explained(), self.connect() as connection, connection.begin():
            yield connection

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A transaction, with no other of this kind beside it."""
        with self.transaction() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(LOCK_CLASS, EDIT_LOCK)))
            yield connection

    def upload(self, folder: Path) -> None:
        for path in folder.iterdir():
            with path.open("rb") as file:
                for part, data in enumerate(iter(partial(file.read, PART_BYTES), b"")):
                    row = {"generation": folder.name, "name": path.name, "part": part, "data": data}
                    with self.transaction() as connection:
                        connection.execute(files.insert(), row)

    def parts(self, generation: str) -> list[tuple[str, int]]:
        query = select(files.c.name, files.c.part).where(files.c.generation == generation)
        with self.transaction() as connection:
            return sorted((name, part) for name, part in connection.execute(query))

    def download(self, folder: Path) -> None:
        """One part at a time, so that neither memory nor a timeout limits the size."""
        for name, part in self.parts(folder.name):
            query = select(files.c.data).filter_by(generation=folder.name, name=name, part=part)
            with self.transaction() as connection:
                data = connection.scalar(query)
            with (folder / Path(name).name).open("ab") as file:
                file.write(data or b"")

    def _prepare(self) -> None:
        if self._prepared:
            return
        with self._engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(LOCK_CLASS, EDIT_LOCK)))
            metadata.create_all(connection)
        self._prepared = True


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, DriverError, ConnectionError, TimeoutError) as error:
        raise StoreUnreachableError(
            f"Cannot use PostgreSQL: {describe(error).rstrip('.')}. "
            "Check the server and CITEDESK_DATABASE_URL."
        ) from error
