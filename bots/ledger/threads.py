"""Who spoke last in a thread that the bot was asked in. Only times are kept, never the words."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, exists, select, update

from bots.contract import Place
from bots.ledger import queue
from bots.ledger.database import upsert
from bots.ledger.records import Record, conversation_of
from bots.ledger.tables import Kind, State, handoffs, questions, threads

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

    @property
    def is_crowded(self) -> bool:
        if self.others_at is None or self.invited_at is None:
            return self.others_at is not None
        return self.others_at >= self.invited_at


def get(db: Connection, place: Place) -> Thread:
    row = db.execute(select(threads).filter_by(conversation=conversation_of(place))).first()
    return Thread(row.invited_at, row.others_at, row.quiet_at) if row else Thread()


def note(db: Connection, place: Place, event: Event, at: datetime) -> None:
    """Times only move forward, so a replayed message changes nothing."""
    db.execute(
        upsert(db, threads)
        .values({"conversation": conversation_of(place), event: at})
        .on_conflict_do_update(
            index_elements=["conversation"],
            set_={event: at},
            where=threads.c[event].is_(None) | (threads.c[event] < at),
        )
    )


def staff_replied(db: Connection, place: Place, at: datetime) -> list[str]:
    """Returns the keys of the questions that this cancels."""
    conversation = conversation_of(place)
    note(db, place, "quiet_at", at)
    db.execute(
        update(handoffs)
        .where(handoffs.c.conversation == conversation, handoffs.c.staff_replied_at.is_(None))
        .where(exists().where(questions.c.id == handoffs.c.question_id, questions.c.asked_at <= at))
        .values(staff_replied_at=at)
    )
    return queue.cancel(
        db,
        questions.c.conversation == conversation,
        questions.c.asked_at <= at,
        questions.c.kind != Kind.SHADOW,
    )


def has_answered(db: Connection, place: Place) -> bool:
    answered = questions.c.state.in_([State.POSTING, State.POSTED])
    here = questions.c.conversation == conversation_of(place)
    return db.scalar(select(questions.c.id).where(here, answered).limit(1)) is not None


def latest_of(
    db: Connection, place: Place, user_id: str, *, until: datetime | None = None
) -> Record | None:
    """This person's last question here; with `until`, the last whose reply they got by then."""
    query = select(questions).filter_by(conversation=conversation_of(place), user_id=user_id)
    if until:
        shown = questions.c.state.in_([State.POSTING, State.POSTED])
        query = query.where(shown, questions.c.asked_at <= until)
    newest_first = questions.c.asked_at.desc(), questions.c.id.desc()
    row = db.execute(query.order_by(*newest_first).limit(1)).first()
    return Record.of(row) if row else None
