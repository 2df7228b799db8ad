"""The daily cap on model calls, shared by all replicas."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from bots.contract import Post
from bots.desk.context import Context
from bots.ledger.totals import count_model_calls, model_calls_today

USUAL_CALLS = 2
"""Reckoned for each earlier question in hand, so that a burst cannot run far past the cap.

Nothing is booked ahead, so a question that is cancelled or meets a crash leaves nothing spent.
"""


def may_use_model(db: Connection, context: Context, now: datetime, ahead: int) -> bool:
    expected = model_calls_today(db, now) + USUAL_CALLS * ahead
    return expected < context.policy.limits.daily_model_calls


def spend(db: Connection, context: Context, started: datetime, calls: int) -> None:
    cap = context.policy.limits.daily_model_calls
    if calls and count_model_calls(db, started, calls) >= cap:
        alert = Post(
            f"Today's cap of {cap:,} model calls is reached. The bot answers with "
            "excerpts until midnight UTC. `CITEDESK_DAILY_MODEL_CALLS` sets the cap.",
            key=f"cap:{started.astimezone(UTC):%Y-%m-%d}",
        )
        context.alert_staff(db, alert)
