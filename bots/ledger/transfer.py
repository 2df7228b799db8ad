"""Replacing the ledger's contents, from a backup or from another database."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select, update

from bots.ledger import records, tables
from bots.ledger.database import BATCH, rows_of, upsert
from bots.ledger.tables import UNFINISHED, State, bookmarks, outbox, pauses, questions
from rag.exchange import Citation

Values = dict[str, Any]
Contents = Callable[[Table], Iterable[Values]]

_MERGED = (tables.marks, pauses, tables.overrides, tables.jobs)
"""What the running bot knows here stays true, whatever is restored."""
_POSITIONS = ("heard:", "sync-news", "pulse")
"""Going back to these would answer or announce a second time what came after the backup."""
_UNDER_WAY = (
    select(questions)
    .where(questions.c.state.in_(UNFINISHED) | questions.c.id.in_(select(outbox.c.question_id)))
    .order_by(questions.c.id)
)


def count_questions(db: Connection) -> int:
    return db.scalar(select(func.count()).select_from(questions)) or 0


def copy_in(db: Connection, contents: Contents) -> None:
    """Into a ledger that has no questions."""
    _clear(db)
    db.execute(delete(bookmarks))
    _fill(db, contents)


def restore(db: Connection, contents: Contents) -> None:
    """Replaces everything but the questions and posts that are still under way."""
    if db.dialect.name == "postgresql":
        db.exec_driver_sql("LOCK TABLE questions, outbox IN EXCLUSIVE MODE")
    kept = [row._asdict() for row in db.execute(_UNDER_WAY)]
    cited = records.citations_of(db, [question["id"] for question in kept])
    posts = list(rows_of(db, outbox))
    ids = _UNDER_WAY.with_only_columns(questions.c.id)
    belongings = {
        table: [
            row._asdict() for row in db.execute(select(table).where(table.c.question_id.in_(ids)))
        ]
        for table in (tables.handoffs, tables.readings)
    }
    _clear(db)
    for row in list(rows_of(db, bookmarks)):
        if not row["name"].startswith(_POSITIONS):
            db.execute(delete(bookmarks).filter_by(name=row["name"]))
    _fill(db, lambda table: _as_restored(table, contents(table)))
    new_ids = _put_back(db, kept, cited, posts)
    for table, rows in belongings.items():
        db.execute(delete(table).where(table.c.question_id.in_(new_ids.values())))
        for row in rows:
            db.execute(insert(table), row | {"question_id": new_ids[row["question_id"]]})


def plan_undo(db: Connection, contents: Contents) -> Values:
    """The arguments of `undo`: what `contents` would bring that a further restore would keep."""
    posting = {post["question_id"] for post in contents(outbox)}
    keys = {q["key"] for q in contents(questions) if q["state"] in UNFINISHED or q["id"] in posting}
    paused = {pause["channel"] for pause in contents(pauses)}
    return {
        "keys": sorted(keys - {row.key for row in db.execute(_UNDER_WAY)}),
        "paused": sorted(paused - set(db.scalars(select(pauses.c.channel)))),
    }


def undo(db: Connection, keys: list[str], paused: list[str]) -> None:
    db.execute(delete(questions).where(questions.c.key.in_(keys)))
    db.execute(delete(pauses).where(pauses.c.channel.in_(paused)))


def _as_restored(table: Table, rows: Iterable[Values]) -> Iterator[Values]:
    """What was unfinished in the backup may have been posted since, so the courier looks first."""
    for row in rows:
        if table is questions and row["state"] == State.QUEUED:
            yield row | {"notes": [*row["notes"], records.RESTORED], "lease": None, "free_at": None}
        elif table is outbox:
            if row["question_id"]:
                yield row | {"attempts": 1, "lease": None, "free_at": None}
        elif table is not bookmarks or not row["name"].startswith(_POSITIONS):
            yield row


def _put_back(
    db: Connection, kept: list[Values], cited: dict[int, list[Citation]], posts: list[Values]
) -> dict[int | None, int]:
    """Returns each question's new id by its old one."""
    new_ids: dict[int | None, int] = {}
    for question in kept:
        old_id = question.pop("id")
        same = update(questions).filter_by(key=question["key"]).returning(questions.c.id)
        new_id = db.scalar(same, question) or db.scalar(
            insert(questions).returning(questions.c.id), question
        )
        db.execute(delete(outbox).filter_by(question_id=new_id))
        records.replace_citations(db, new_id, cited[old_id])
        new_ids[old_id] = new_id
    for post in posts:
        del post["id"]
        db.execute(insert(outbox), post | {"question_id": new_ids.get(post["question_id"])})
    return new_ids


def _clear(db: Connection) -> None:
    for table in reversed(tables.metadata.sorted_tables):
        if table not in (*_MERGED, bookmarks):
            db.execute(delete(table))


def _fill(db: Connection, contents: Contents) -> None:
    for table in tables.metadata.sorted_tables:
        rows = iter(contents(table))
        # With RETURNING, a batch is one statement and not one for each row.
        statement = upsert(db, table).on_conflict_do_nothing().returning(*table.primary_key)
        while batch := list(islice(rows, BATCH)):
            db.execute(statement, batch)
        if db.dialect.name == "postgresql" and (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            highest = func.greatest(func.max(column), func.nextval(sequence))
            db.execute(select(func.setval(sequence, highest)).select_from(table))
