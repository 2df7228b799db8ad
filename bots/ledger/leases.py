"""Rows that one replica at a time works on. A lease that is not renewed frees its row."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, Update, bindparam, update

from rag.index.history import CLOCK_SKEW


@dataclass(frozen=True, slots=True)
class Term:
    start: datetime
    end: datetime


def claiming(table: Table, wanted: Select[Any]) -> Update:
    """The statement that leases the first free row among the ids that `wanted` selects."""
    free_at = table.c.free_at
    free = free_at.is_(None) | (free_at <= bindparam("now")) | (free_at > bindparam("latest"))
    first = wanted.where(free).limit(1).with_for_update(skip_locked=True, of=table)
    return (
        update(table)
        .where(table.c.id == first.correlate(None).scalar_subquery())
        .values(attempts=table.c.attempts + 1)
        .returning(table)
    )


def claim(
    db: Connection, statement: Update, term: Term, rest: timedelta = timedelta(), **wanted: Any
) -> Row[Any] | None:
    """Runs a statement from `claiming`, with the values of its own parameters.

    No row waits longer than a lease and its `rest` between runs, unless a wrong clock said so.
    """
    times = {"now": term.start, "latest": term.end + rest + CLOCK_SKEW, "free_at": term.end}
    return db.execute(statement, {"lease": secrets.token_hex(8), **times, **wanted}).first()


def renew(db: Connection, table: Table, rows: Collection[Row[Any]], term: Term) -> set[str]:
    """The leases that are still held."""
    ours = table.c.id.in_([row.id for row in rows]), table.c.lease.in_([row.lease for row in rows])
    statement = update(table).where(*ours).values(free_at=term.end)
    return set(db.scalars(statement.returning(table.c.lease)))


def release(db: Connection, table: Table, row: Row[Any], /, **columns: Any) -> bool:
    """False, with nothing changed, if the row was cancelled or has gone to another replica."""
    return _change_held(db, table, row, {"lease": None, "free_at": None} | columns)


def is_held(db: Connection, table: Table, row: Row[Any]) -> bool:
    """If so, it stays so until the transaction ends."""
    return _change_held(db, table, row, {"lease": row.lease})


def _change_held(db: Connection, table: Table, row: Row[Any], columns: dict[str, Any]) -> bool:
    return bool(db.execute(_held(table), {"row": row.id, "held": row.lease, **columns}).rowcount)


@cache
def _held(table: Table) -> Update:
    return update(table).filter_by(id=bindparam("row"), lease=bindparam("held"))
