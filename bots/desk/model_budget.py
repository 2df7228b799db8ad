"""The daily cap on model calls, shared by all replicas."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from bots.contract import Post
from bots.desk.context import Context
from bots.ledger.totals import count_model_calls

USUAL_CALLS = 2
"""Set aside for each question in hand, so that a burst cannot run far past the cap."""


class ModelBudget:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._cap = context.policy.limits.daily_model_calls

    def reserve(self, db: Connection, now: datetime) -> bool:
        """Whether the next question may use the model."""
        if count_model_calls(db, now, USUAL_CALLS) - USUAL_CALLS < self._cap:
            return True
        count_model_calls(db, now, -USUAL_CALLS)
        return False

    def settle(self, db: Connection, reserved_at: datetime, calls: int) -> None:
        total = count_model_calls(db, reserved_at, calls - USUAL_CALLS)
        if calls and total >= self._cap:
            alert = Post(
                f"Today's cap of {self._cap:,} model calls is reached. The bot answers with "
                "excerpts until midnight UTC. `CITEDESK_DAILY_MODEL_CALLS` sets the cap.",
                key=f"cap:{reserved_at.astimezone(UTC):%Y-%m-%d}",
            )
            self._context.alert_staff(db, alert)
