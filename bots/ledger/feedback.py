"""Votes and requests for a human."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from bots.ledger.database import lock, upsert
from bots.ledger.records import Record, conversation_of
from bots.ledger.tables import handoffs, votes
from rag.index.history import CLOCK_SKEW

HANDOFF_STAYS_OPEN = timedelta(days=1)


def vote(db: Connection, question_id: int, user_id: str, helpful: bool, now: datetime) -> None:
    """A person's later vote replaces their earlier one."""
    choice = {"helpful": helpful, "voted_at": now}
    db.execute(
        upsert(db, votes)
        .values(question_id=question_id, user_id=user_id, **choice)
        .on_conflict_do_update(index_elements=["question_id", "user_id"], set_=choice)
    )


def request_handoff(db: Connection, record: Record, user_id: str, now: datetime) -> bool:
    """False if this question was handed off before, or its thread already waits for a human."""
    conversation = conversation_of(record.place)
    lock(db, f"handoff:{conversation}")
    waiting = select(handoffs.c.question_id).where(
        handoffs.c.conversation == conversation,
        handoffs.c.staff_replied_at.is_(None),
        handoffs.c.requested_at.between(now - HANDOFF_STAYS_OPEN, now + CLOCK_SKEW),
    )
    if db.execute(waiting).first():
        return False
    request = upsert(db, handoffs).values(
        question_id=record.id, conversation=conversation, user_id=user_id, requested_at=now
    )
    added = db.execute(request.on_conflict_do_nothing().returning(handoffs.c.question_id))
    return added.first() is not None
