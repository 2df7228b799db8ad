"""The few figures that `status` shows."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from bots.ledger import cases, marks, overrides, queue
from bots.ledger.tables import State, questions

DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Totals:
    questions: int = 0
    queued: int = 0
    unposted: int = 0
    last_day: dict[str, int] = field(default_factory=dict)
    """By outcome."""
    undelivered_last_day: int = 0
    model_calls_today: int = 0
    handoffs_waiting: int = 0
    paused: list[str] = field(default_factory=list)
    modes: dict[str, str] = field(default_factory=dict)
    """Those set from chat, by channel."""
    incident: str = ""


def count_model_calls(db: Connection, now: datetime, calls: int) -> int:
    """Adds to this UTC day's calls, and returns their total."""
    return marks.count(db, _model_calls_key(now), now, 2 * DAY, calls)


def model_calls_today(db: Connection, now: datetime) -> int:
    return marks.counted(db, _model_calls_key(now), now)


def totals(db: Connection, now: datetime) -> Totals:
    recent = questions.c.answered_at > now - DAY
    outcomes = select(questions.c.outcome, func.count()).where(recent).group_by(questions.c.outcome)
    failed = select(func.count()).where(recent, questions.c.state == State.FAILED)
    waiting = select(func.count()).where(cases.IS_WAITING)
    queued, unposted = queue.depth(db)
    return Totals(
        questions=db.scalar(select(func.count()).select_from(questions)) or 0,
        queued=queued,
        unposted=unposted,
        last_day={outcome: number for outcome, number in db.execute(outcomes) if outcome},
        undelivered_last_day=db.scalar(failed) or 0,
        model_calls_today=model_calls_today(db, now),
        handoffs_waiting=db.scalar(waiting) or 0,
        paused=marks.paused_channels(db),
        modes=overrides.modes(db),
        incident=overrides.incident(db, now),
    )


def _model_calls_key(now: datetime) -> str:
    return f"model-calls:{now.astimezone(UTC):%Y-%m-%d}"
