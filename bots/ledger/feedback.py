"""Votes on answers."""

from datetime import datetime

from sqlalchemy import Connection

from bots.ledger.database import upsert
from bots.ledger.tables import votes


def vote(db: Connection, question_id: int, user_id: str, helpful: bool, now: datetime) -> None:
    """A person's later vote replaces their earlier one."""
    choice = {"helpful": helpful, "voted_at": now}
    db.execute(
        upsert(db, votes)
        .values(question_id=question_id, user_id=user_id, **choice)
        .on_conflict_do_update(index_elements=["question_id", "user_id"], set_=choice)
    )
