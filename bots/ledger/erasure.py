"""Deleting questions: one that its author withdrew, all of one person, or the old ones."""

import re
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, or_, select, update

from bots.ledger import outbox
from bots.ledger.database import Ledger
from bots.ledger.tables import (
    citations,
    handoffs,
    marks,
    metadata,
    pairs,
    passages,
    questions,
    readings,
    staff_answers,
    threads,
)

BATCH = 500
ECHO_TURNS = 6
"""How many later questions of a thread get an earlier one as history, and so may repeat it."""
_SAID = (staff_answers, pairs)
"""These hold messages that are no questions to the bot."""
_QUOTED_IN_OLD_ALERT = re.compile(r"\n- “.*")
"""The first release named askers' questions in the alert of a held sync, which may still wait."""


def erase_question(db: Connection, key: str) -> bool:
    """Also for a message that was only read. True if stored words went with it."""
    erased = _erase_readings(db, readings.c.message_key == key) + _erase(db, questions.c.key == key)
    return erased + sum(_erase_said(db, table, table.c.key == key) for table in _SAID) > 0


def forget_person(ledger: Ledger, user_id: str) -> tuple[int, int]:
    """Returns the numbers of their questions and other rows. In batches, so the bot goes on."""
    erased = BATCH
    with ledger.write() as db:
        total = _erase_readings(db, readings.c.user_id == user_id)
        others = _erase_traces(db, user_id)
    while erased:
        with ledger.write() as db:
            erased = _erase(db, questions.c.user_id == user_id)
        total += erased
    with ledger.write() as db:
        others += _erase_mentions(db, user_id)
        erase_orphans(db)
    ledger.rewrite_file()
    return total, others


def erase_before(db: Connection, moment: datetime) -> int:
    """One batch; call it until it returns 0."""
    _erase_said(db, pairs, pairs.c.asked_at < moment)
    return _erase(db, questions.c.asked_at < moment, echoes=False)


def erase_orphans(db: Connection) -> None:
    """Passages that nothing cites, and threads without a question."""
    cited = exists().where(citations.c.passage_hash == passages.c.hash)
    db.execute(delete(passages).where(~cited))
    asked_in = exists().where(questions.c.conversation == threads.c.conversation)
    db.execute(delete(threads).where(~asked_in))


def _erase(db: Connection, condition: ColumnElement[bool], *, echoes: bool = True) -> int:
    batch = select(questions.c.id).where(condition).limit(BATCH).correlate(None)
    statement = delete(questions).where(questions.c.id.in_(batch))
    rows = db.execute(statement.returning(*questions.c["key", "conversation", "asked_at"])).all()
    if rows:
        outbox.forget(db, [row.key for row in rows])
    for row in rows if echoes else ():
        _erase_echoes(db, row.conversation, row.asked_at)
    return len(rows)


def _erase_said(db: Connection, table: Table, condition: ColumnElement[bool]) -> int:
    keys = db.scalars(delete(table).where(condition).returning(table.c.key)).all()
    if keys:
        outbox.forget(db, keys)
    return len(keys)


def _erase_readings(db: Connection, condition: ColumnElement[bool]) -> int:
    """A question that is such a message goes. One that only drew on it loses its echoes."""
    readers = select(*questions.c["conversation", "asked_at"]).join(readings).where(condition)
    for row in db.execute(readers.distinct()).all():
        _erase_echoes(db, row.conversation, row.asked_at)
    copies = select(readings.c.question_id).where(condition, readings.c.is_question)
    total = 0
    while erased := _erase(db, questions.c.id.in_(copies)):
        total += erased
    db.execute(delete(readings).where(condition))
    return total


def _erase_traces(db: Connection, user_id: str) -> int:
    """Their votes, hand-offs and whatever else has a `user_id`."""
    db.execute(delete(marks).where(marks.c.key.endswith(f":person:{user_id}", autoescape=True)))
    db.execute(update(questions).filter_by(called_by=user_id).values(called_by="someone"))
    claims = update(handoffs).filter_by(claimed_by=user_id)
    db.execute(claims.values(claimed_by="", claimed_by_name=""))
    said = sum(_erase_said(db, table, table.c.user_id == user_id) for table in _SAID)
    tables = [t for t in metadata.sorted_tables if "user_id" in t.c and t is not questions]
    return said + sum(
        db.execute(delete(table).filter_by(user_id=user_id)).rowcount for table in tables
    )


def _erase_mentions(db: Connection, user_id: str) -> int:
    """In what others wrote, a mention of the person is their id."""
    mention, changed = re.compile(rf"@{re.escape(user_id)}(?![A-Z0-9])"), 0
    for table in (t for t in metadata.sorted_tables if "user_id" in t.c and "text" in t.c):
        written = [table.c[name] for name in ("text", "question", "answer") if name in table.c]
        found = or_(*(column.contains(f"@{user_id}", autoescape=True) for column in written))
        for row in db.execute(select(table).where(found)).all():
            old = {column.name: row._mapping[column] for column in written}
            if (new := {name: mention.sub("@someone", text) for name, text in old.items()}) != old:
                changed += db.execute(update(table).filter_by(id=row.id), new).rowcount
                if table is questions:
                    _erase_echoes(db, row.conversation, row.asked_at)
    waiting = metadata.tables["outbox"]
    for id_, post in db.execute(select(waiting.c.id, waiting.c.post)).all():
        text = mention.sub("@someone", post["text"])
        if post["key"].startswith("sync:"):
            text = _QUOTED_IN_OLD_ALERT.sub("", text)
        if text != post["text"]:
            db.execute(update(waiting).filter_by(id=id_).values(post=post | {"text": text}))
    return changed


def _erase_echoes(db: Connection, conversation: str, asked_at: datetime) -> None:
    """A follow-up's queries, log and memory may repeat the words of the question before it."""
    later = (
        select(questions.c.id)
        .where(questions.c.conversation == conversation, questions.c.asked_at >= asked_at)
        .order_by(questions.c.asked_at)
        .limit(ECHO_TURNS)
        .correlate(None)
    )
    statement = update(questions).where(questions.c.id.in_(later))
    db.execute(statement.values(tried_queries=[], log=[], checks=[], memory={}, lacks=""))
