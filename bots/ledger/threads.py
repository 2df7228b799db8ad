"""Who spoke last in a thread that the bot was asked in. Only times are kept, never the words."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Executable, exists, func, select

from bots.contract import Person, Place
from bots.ledger import cases, queue, records
from bots.ledger.database import upsert_in
from bots.ledger.records import Record, conversation_of
from bots.ledger.tables import Kind, State, questions, readings, threads

Event = Literal["invited_at", "others_at", "quiet_at"]


@dataclass(frozen=True, slots=True)
class Thread:
    invited_at: datetime | None = None
    """The last mention."""
    others_at: datetime | None = None
    """The last talk between people."""
    quiet_at: datetime | None = None
    """The last staff reply or hand-off."""

    def is_quiet(self, at: datetime) -> bool:
        if self.quiet_at is None or self.invited_at is None:
            return self.quiet_at is not None
        return self.quiet_at >= self.invited_at or at < self.invited_at

    def is_crowded(self, answered_at: datetime | None) -> bool:
        """People have talked since the last mention, and since the last answered question."""
        turns = filter(None, [self.invited_at, answered_at])
        return self.others_at is not None and all(turn <= self.others_at for turn in turns)


def get(db: Connection, place: Place) -> Thread:
    row = db.execute(select(threads).filter_by(conversation=conversation_of(place))).first()
    return Thread(row.invited_at, row.others_at, row.quiet_at) if row else Thread()


def note(db: Connection, place: Place, event: Event, at: datetime) -> None:
    """Times only move forward, so a replayed message changes nothing."""
    row = {"conversation": conversation_of(place), event: at}
    db.execute(_noting(db.dialect.name, event), row)


@cache
def _noting(dialect: str, event: Event) -> Executable:
    new, noted = upsert_in(dialect, threads), threads.c[event]
    return new.on_conflict_do_update(
        index_elements=["conversation"],
        set_={event: new.excluded[event]},
        where=noted.is_(None) | (noted < new.excluded[event]),
    )


def staff_replied(db: Connection, place: Place, person: Person, at: datetime) -> list[str]:
    """Returns the keys of the questions that this cancels."""
    conversation = conversation_of(place)
    note(db, place, "quiet_at", at)
    cases.staff_replied(db, place, person, at)
    return queue.cancel(
        db,
        questions.c.conversation == conversation,
        questions.c.asked_at <= at,
        questions.c.kind != Kind.SHADOW,
    )


def last_answered(db: Connection, place: Place) -> datetime | None:
    """When the last question that got an answer was asked."""
    answered = questions.c.state.in_([State.POSTING, State.POSTED])
    here = questions.c.conversation == conversation_of(place)
    asked_at: datetime | None = db.scalar(
        select(func.max(questions.c.asked_at)).where(here, answered)
    )
    return asked_at


def latest_of(
    db: Connection, place: Place, user_id: str, *, until: datetime | None = None
) -> Record | None:
    """The last question that they asked or pointed at; with `until`, the last answered by then."""
    theirs = (questions.c.user_id == user_id) | (questions.c.called_by == user_id)
    return _latest(db, place, theirs, until)


def latest_for(db: Connection, place: Place, user_id: str, until: datetime) -> Record | None:
    """The last answer that concerns them: their own, or one for which their words were read."""
    own = latest_of(db, place, user_id, until=until)
    if own and own.memory.get("awaiting"):
        return own
    was_read = exists().where(
        readings.c.question_id == questions.c.id, readings.c.user_id == user_id
    )
    read = _latest(db, place, was_read & (questions.c.intent != "quiz"), until)
    return max(filter(None, [own, read]), key=lambda one: one.asked_at, default=None)


def opener(db: Connection, place: Place) -> str | None:
    """Who began the thread; the first to ask, if its first message was never read."""
    first = readings.c.message_key == records.key_of(place, place.thread_id)
    author: str | None = db.scalar(select(readings.c.user_id).where(first).limit(1))
    opening = records.opening(db, place)
    return author or (opening.user_id if opening else None)


def _latest(
    db: Connection, place: Place, which: ColumnElement[bool], until: datetime | None
) -> Record | None:
    query = select(questions).filter_by(conversation=conversation_of(place)).where(which)
    if until:
        shown = questions.c.state.in_([State.POSTING, State.POSTED])
        query = query.where(shown, questions.c.asked_at <= until)
    newest_first = questions.c.asked_at.desc(), questions.c.id.desc()
    row = db.execute(query.order_by(*newest_first).limit(1)).first()
    return Record.of(row) if row else None
