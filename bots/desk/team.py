"""How the people behind the bot work."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bots.desk.hours import Hours


@dataclass(frozen=True, slots=True)
class Webhook:
    url: str = field(repr=False)
    key: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Team:
    hours: Hours | None = None
    remind_after: timedelta | None = None
    webhook: Webhook | None = None

    def next_there(self, now: datetime) -> datetime:
        return self.hours.next_open(now) if self.hours else now
