"""A conversation as a case. Its state follows from its questions, votes and hand-offs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from bots.contract import Person, Place, Post
from bots.ledger import outbox
from bots.ledger.database import lock
from bots.ledger.records import Record, conversation_of
from bots.ledger.tables import Errand, handoffs, questions, votes

CaseState = Literal["open", "resolved", "waiting", "claimed"]
Ending = Literal["solved", "dropped", "handled", "repeated"]
"""The asker said so, or let it go; staff resolved it; a later hand-off took its place."""

IS_OPEN = handoffs.c.closed_at.is_(None)
IS_WAITING = IS_OPEN & handoffs.c.claimed_at.is_(None) & handoffs.c.staff_replied_at.is_(None)
DIRECT_CASE_LASTS = timedelta(days=1)
"""A direct message has no threads, so this long a silence ends its case."""
REOPENS = questions.c.act.not_in(["closes", "drops", "chats"]) & (questions.c.intent != "greeting")
_HAS_HANDOFF = select(exists().where(handoffs.c.conversation == bindparam("conversation")))
"""Every question asks, and few conversations have one."""


@dataclass(frozen=True, slots=True)
class Handoff:
    record: Record
    """The question at which a person was called."""
    user_id: str
    requested_at: datetime
    escalated: bool
    told_at: datetime | None
    """When the call first got through to staff or their ticket system."""
    late_at: datetime | None
    """When another way is tried, if it has not got through."""
    remind_at: datetime | None
    claimed_at: datetime | None
    claimed_by: str
    claimed_by_name: str
    staff_replied_at: datetime | None
    closed_at: datetime | None
    closed_as: Ending | Literal[""]
    cards: Sequence[dict[str, Any]]
    """The place and the references of each post that shows its state."""

    @property
    def state(self) -> CaseState:
        if self.closed_at:
            return "resolved"
        return "claimed" if self.claimed_at or self.staff_replied_at else "waiting"

    def key(self, purpose: str) -> str:
        """Of a post. One question may be handed off again."""
        return f"{self.record.key}:{purpose}:{self.requested_at.timestamp() * 1000:.0f}"


@dataclass(frozen=True, slots=True)
class Case:
    state: CaseState
    handoff: Handoff | None
    """The latest."""


def get(db: Connection, place: Place) -> Case | None:
    """A later question reopens a resolved case."""
    here = questions.c.conversation == conversation_of(place)
    asked = func.max(questions.c.asked_at)
    count, closed_at, asked_at = db.execute(
        select(func.count(), func.max(questions.c.closed_at), asked.filter(REOPENS)).where(here)
    ).one()
    if not count:
        return None
    handoff = latest_handoff(db, place)
    if handoff and not handoff.closed_at:
        return Case(handoff.state, handoff)
    by_asker = votes.c.user_id == questions.c.user_id
    praised_at = db.scalar(select(asked).join(votes).where(here, by_asker, votes.c.helpful))
    ends = filter(None, [closed_at, praised_at, handoff and handoff.closed_at])
    is_resolved = any(asked_at is None or end >= asked_at for end in ends)
    return Case("resolved" if is_resolved else "open", handoff)


def questions_up_to(db: Connection, record: Record) -> list[Record]:
    """Those of its case, oldest first."""
    earlier = select(questions).where(
        questions.c.conversation == conversation_of(record.place),
        questions.c.asked_at <= record.asked_at,
        questions.c.id != record.id,
    )
    found = [record]
    with db.execute(earlier.order_by(questions.c.asked_at.desc(), questions.c.id.desc())) as rows:
        for row in rows:
            is_over = row.closed_at or found[-1].asked_at - row.asked_at > DIRECT_CASE_LASTS
            if record.place.direct and is_over:
                break
            found.append(Record.of(row))
    return found[::-1]


def resolve(
    db: Connection, place: Place, user_id: str, now: datetime, *, dropped: bool = False
) -> None:
    """The asker is done. That also ends a hand-off of theirs, but not somebody else's."""
    ending: Ending = "dropped" if dropped else "solved"
    handoff = latest_handoff(db, place, locked=True)
    here = questions.c.conversation == conversation_of(place), questions.c.user_id == user_id
    settled = select(func.max(questions.c.id)).where(*here, questions.c.answered_at.is_not(None))
    last = update(questions).filter_by(id=db.scalar(settled))
    db.execute(last.values(closed_at=now, closed_as=ending))
    if handoff and not handoff.closed_at and user_id in (handoff.user_id, handoff.record.user_id):
        close(db, handoff, ending, now)


def staff_replied(db: Connection, place: Place, person: Person, at: datetime) -> None:
    """Whoever replies first has claimed the hand-off."""
    handoff = latest_handoff(db, place, locked=True)
    if handoff and not handoff.closed_at and handoff.record.asked_at <= at:
        change(db, handoff, staff_replied_at=handoff.staff_replied_at or at)
        if not handoff.claimed_at:
            claim(db, handoff, person, at)


def find_handoffs(db: Connection, *conditions: ColumnElement[bool]) -> list[Handoff]:
    """Oldest first."""
    names = [field.name for field in fields(Handoff) if field.name != "record"]
    query = select(questions, *(handoffs.c[name].label(f"handoff_{name}") for name in names))
    query = query.join_from(questions, handoffs).where(*conditions)
    return [
        Handoff(Record.of(row), *(getattr(row, f"handoff_{name}") for name in names))
        for row in db.execute(query.order_by(handoffs.c.requested_at))
    ]


def latest_handoff(db: Connection, place: Place, *, locked: bool = False) -> Handoff | None:
    """The open one, if there is one. Lock it in order to change it."""
    if locked:
        lock(db, f"handoff:{conversation_of(place)}")
    if not db.scalar(_HAS_HANDOFF, {"conversation": conversation_of(place)}):
        return None
    found = find_handoffs(db, handoffs.c.conversation == conversation_of(place))
    return max(found, key=lambda one: (not one.closed_at, one.requested_at), default=None)


def handoff_at(db: Connection, record: Record, *, locked: bool = False) -> Handoff | None:
    if locked:
        lock(db, f"handoff:{conversation_of(record.place)}")
    return next(iter(find_handoffs(db, handoffs.c.question_id == record.id)), None)


def add_handoff(
    db: Connection, record: Record, user_id: str, now: datetime, **more: Any
) -> Handoff:
    """It takes the place of the conversation's earlier ones."""
    conversation = conversation_of(record.place)
    db.execute(delete(handoffs).filter_by(question_id=record.id))
    for earlier in find_handoffs(db, handoffs.c.conversation == conversation, IS_OPEN):
        close(db, earlier, "repeated", now)
    row = {"question_id": record.id, "conversation": conversation, "user_id": user_id}
    db.execute(insert(handoffs), row | {"requested_at": now} | more)
    return find_handoffs(db, handoffs.c.question_id == record.id)[0]


def change(db: Connection, handoff: Handoff, **columns: Any) -> None:
    db.execute(update(handoffs).filter_by(question_id=handoff.record.id), columns)


def claim(db: Connection, handoff: Handoff, person: Person, now: datetime) -> None:
    change(db, handoff, claimed_at=now, claimed_by=person.id, claimed_by_name=person.name)
    for card in handoff.cards:
        redraw(db, handoff, Place(**card["place"]))


def close(db: Connection, handoff: Handoff, ending: Ending, now: datetime) -> None:
    change(db, handoff, closed_at=now, closed_as=ending)
    for card in handoff.cards:
        redraw(db, handoff, Place(**card["place"]))


def add_card(db: Connection, handoff: Handoff, place: Place, references: Sequence[str]) -> None:
    card = {"place": asdict(place), "references": list(references)}
    others = [one for one in handoff.cards if one["place"] != card["place"]]
    change(db, handoff, cards=[*others, card])


def references_of(handoff: Handoff, place: Place) -> Sequence[str]:
    return next((one["references"] for one in handoff.cards if Place(**one["place"]) == place), ())


def redraw(db: Connection, handoff: Handoff, place: Place) -> None:
    outbox.add(
        db, place, Post("", handoff.key(Errand.CALL)), handoff.record.id, errand=Errand.REDRAW
    )
