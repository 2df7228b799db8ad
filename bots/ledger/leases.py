"""Rows that one replica at a time works on. A lease that is not renewed frees its row."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, and_, update

from rag.index.history import CLOCK_SKEW


@dataclass(frozen=True, slots=True)
class Term:
    start: datetime
    end: datetime


def claim(
    db: Connection, table: Table, wanted: Select[Any], term: Term, rest: timedelta = timedelta()
) -> Row[Any] | None:
    """Leases the first free row among the ids that `wanted` selects.

    No row waits longer than a lease and its `rest` between runs, unless a wrong clock said so.
    """
    free_at = table.c.free_at
    free = free_at.is_(None) | (free_at <= term.start) | (free_at > term.end + rest + CLOCK_SKEW)
    first = wanted.where(free).limit(1).with_for_update(skip_locked=True, of=table)
    return db.execute(
        update(table)
        .where(table.c.id == first.correlate(None).scalar_subquery())
        .values(lease=secrets.token_hex(8), free_at=term.end, attempts=table.c.attempts + 1)
        .returning(table)
    ).first()


def renew(db: Connection, table: Table, rows: Collection[Row[Any]], term: Term) -> set[str]:
    """The leases that are still held."""
    ours = table.c.id.in_([row.id for row in rows]), table.c.lease.in_([row.lease for row in rows])
    statement = update(table).where(*ours).values(free_at=term.end)
    return set(db.scalars(statement.returning(table.c.lease)))


def release(db: Connection, table: Table, row: Row[Any], /, **columns: Any) -> bool:
    """False, with nothing changed, if the row was cancelled or has gone to another replica."""
    values = {"lease": None, "free_at": None} | columns
    return bool(db.execute(update(table).where(_held(table, row)), values).rowcount)


def is_held(db: Connection, table: Table, row: Row[Any]) -> bool:
    """If so, it stays so until the transaction ends."""
    return bool(db.execute(update(table).where(_held(table, row)), {"lease": row.lease}).rowcount)


def _held(table: Table, row: Row[Any]) -> ColumnElement[bool]:
    return and_(table.c.id == row.id, table.c.lease == row.lease)
