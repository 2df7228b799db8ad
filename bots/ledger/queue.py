"""The questions that wait for a reply: in order within a thread, by turns between channels."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    bindparam,
    case,
    delete,
    exists,
    func,
    select,
    update,
)

from bots.contract import Message, Place
from bots.ledger import leases
from bots.ledger.records import Record
from bots.ledger.tables import UNFINISHED, State, outbox, questions

NOTHING_TO_READ: dict[str, Any] = {"files": [], "pointed_at": {}}
"""What a question brought along is not kept once it has ended."""

_earlier = questions.alias("earlier")
_FIRST_IN_THREAD = ~exists().where(
    _earlier.c.conversation == questions.c.conversation,
    _earlier.c.state == State.QUEUED,
    (_earlier.c.asked_at < questions.c.asked_at)
    | ((_earlier.c.asked_at == questions.c.asked_at) & (_earlier.c.id < questions.c.id)),
)
_QUEUED = questions.c.state == State.QUEUED
_HERE = (questions.c.platform == bindparam("on")) & (questions.c.channel_id == bindparam("channel"))
_BACKLOG = select(
    func.count(),
    func.count(case((_HERE, 1))),
    func.min(case((_QUEUED & questions.c.lease.is_(None), questions.c.turn))),
    func.max(case((_QUEUED, questions.c.turn))),
    func.max(case((_HERE & _QUEUED, questions.c.turn))),
).where(questions.c.state.in_(UNFINISHED))
_WANTED = (
    select(questions.c.id)
    .where(_QUEUED, _FIRST_IN_THREAD, questions.c.platform.in_(bindparam("platforms")))
    .where(questions.c.id.not_in(bindparam("skip")))
    .order_by(questions.c.turn, questions.c.id)
)
_CLAIM = leases.claiming(questions, _WANTED)
_CLAIM_BELOW = leases.claiming(questions, _WANTED.where(questions.c.attempts < bindparam("below")))
_IN_HAND_BEFORE = select(func.count()).where(
    _QUEUED,
    questions.c.id < bindparam("id"),
    questions.c.lease.is_not(None),
    questions.c.free_at > bindparam("now"),
)
_LATEST_QUEUED = (
    select(questions)
    .where(_QUEUED, _HERE, questions.c.user_id == bindparam("user"))
    .where(questions.c.asked_at.between(bindparam("since"), bindparam("until")))
    .order_by(questions.c.asked_at.desc(), questions.c.id.desc())
    .limit(1)
)
_LATEST_IN_THREAD = _LATEST_QUEUED.where(questions.c.thread_id == bindparam("thread"))
_LATEST_OUTSIDE = _LATEST_QUEUED.where(questions.c.thread_id == questions.c.message_id)


@dataclass(frozen=True, slots=True)
class Backlog:
    total: int
    in_channel: int
    next_turn: int
    """After the channel's own questions, and after the round that is being served."""


def backlog(db: Connection, place: Place) -> Backlog:
    total, in_channel, front, last, last_here = db.execute(_BACKLOG, _here(place)).one()
    # Joining the round itself would let a stream of newcomers hold back the next one for ever.
    round_served = (last or 0) if front is None else front
    return Backlog(total, in_channel, max(round_served, last_here or 0) + 1)


def claim(
    db: Connection,
    term: leases.Term,
    platforms: Collection[str],
    *,
    skip: Collection[int] = (),
    below_attempts: int | None = None,
) -> Row[Any] | None:
    wanted: dict[str, Any] = {"platforms": list(platforms), "skip": list(skip)}
    if below_attempts is None:
        return leases.claim(db, _CLAIM, term, **wanted)
    return leases.claim(db, _CLAIM_BELOW, term, **wanted, below=below_attempts)


def in_hand_before(db: Connection, question_id: int, now: datetime) -> int:
    """How many earlier questions are being answered, on all replicas."""
    return db.scalar(_IN_HAND_BEFORE, {"id": question_id, "now": now}) or 0


def reword(db: Connection, key: str, text: str, notes: Collection[str]) -> None:
    """Only until work on the question starts."""
    waiting = (questions.c.state == State.QUEUED) & questions.c.lease.is_(None)
    statement = update(questions).where(questions.c.key == key, waiting)
    db.execute(statement, {"text": text, "notes": list(notes)})


def unanswered_by(db: Connection, message: Message, since: datetime) -> Record | None:
    """Its author's latest queued question in the same thread, or outside threads like itself."""
    place = message.place
    query = _LATEST_OUTSIDE if place.thread_id == message.id else _LATEST_IN_THREAD
    whose = {"user": message.author.id, "thread": place.thread_id, **_here(place)}
    row = db.execute(query, {"since": since, "until": message.sent_at, **whose}).first()
    return Record.of(row) if row else None


def _here(place: Place) -> dict[str, Any]:
    return {"on": place.platform, "channel": place.channel_id}


def restart(db: Connection, record: Record, **columns: Any) -> bool:
    """Changes a queued question, and voids any work on it. False if it has changed meanwhile."""
    unchanged = update(questions).filter_by(id=record.id, state=State.QUEUED, text=record.text)
    return bool(
        db.execute(unchanged.values(lease=None, free_at=None, attempts=0), columns).rowcount
    )


def cancel(db: Connection, *conditions: ColumnElement[bool]) -> list[str]:
    """Ends these unfinished questions without a reply, and returns their keys."""
    rows = db.execute(
        update(questions)
        .where(questions.c.state.in_(UNFINISHED), *conditions)
        .values(state=State.CANCELLED, lease=None, free_at=None, **NOTHING_TO_READ)
        .returning(questions.c.id, questions.c.key)
    ).all()
    if rows:
        ids = [row.id for row in rows]
        db.execute(delete(outbox).where(outbox.c.question_id.in_(ids), outbox.c.is_answer))
    return [row.key for row in rows]


def depth(db: Connection) -> tuple[int, int]:
    """How many questions wait for a reply, and how many posts for their platform."""
    waiting = select(func.count()).where(questions.c.state == State.QUEUED).scalar_subquery()
    queued, unposted = db.execute(select(waiting, func.count()).select_from(outbox)).one()
    return queued, unposted
