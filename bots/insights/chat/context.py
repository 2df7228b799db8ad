"""What the plug-in's parts share."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from bots.contract import Place
from bots.desk.plugin import Host
from bots.insights.audience import Audience
from bots.insights.review import Review
from bots.ledger.database import Ledger
from rag.index.history import SyncRecord


@dataclass(frozen=True, slots=True)
class Options:
    auto_follow_up: bool = False
    auto_correct: bool = False
    digest_weekday: int | None = None
    """0 for Monday."""
    zone: tzinfo = UTC
    staff_channels: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Context:
    review: Review
    host: Host
    options: Options
    sync_history: Callable[[], Sequence[SyncRecord]]
    """Blocks."""

    @property
    def ledger(self) -> Ledger:
        return self.review.ledger

    def now(self) -> datetime:
        return self.review.clock().astimezone(self.options.zone)

    async def audience_in(self, *places: Place) -> Audience:
        """Those who are in any one of these places."""
        allowed = [self.host.internal_sources(place) for place in places] or [frozenset()]
        internal = await asyncio.to_thread(self.review.index.internal_sources)
        return Audience(frozenset.intersection(*allowed), internal)

    def staff_audience(self) -> Awaitable[Audience]:
        return self.audience_in(*(Place("", channel) for channel in self.options.staff_channels))
