"""What all parts of one desk share."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_fixed

from bots.contract import Listener, Place, Post
from bots.desk.attachments import Attachments
from bots.desk.door import Door
from bots.desk.metrics import Metrics
from bots.desk.policy import Policy
from bots.ledger import outbox
from bots.ledger.database import Ledger, LedgerError
from rag.routing.understanding import Understander, Understanding
from rag.text.catalogue import Wording

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, slots=True)
class Timings:
    """In seconds."""

    lease: float = 12.0
    poll: float = 1.0
    """How soon a replica notices work that it did not store itself."""
    drain: float = 8.0
    long_job: float = 15.0
    """A question that has taken this long no longer counts against the workers."""
    first_retry: float = 1.0
    longest_retry: float = 20.0
    outage: float = 600.0
    """How long a write waits for the ledger to come back."""
    pulse: float = 5.0
    """Between checks of the ledger, and between looks for finished syncs."""
    pause: float = 3.0
    """How long a message that looks unfinished waits for the rest."""
    burst: float = 15.0
    """Messages this close together are one question, as long as it is not answered."""

    def backoff(self, failures: int) -> float:
        return min(self.first_retry * 2.0 ** min(failures - 1, 16), self.longest_retry)


@dataclass(frozen=True, slots=True)
class Signals:
    """Spare this replica the wait for its next poll."""

    questions: asyncio.Event = field(default_factory=asyncio.Event)
    posts: asyncio.Event = field(default_factory=asyncio.Event)
    cancellations: list[asyncio.Event] = field(default_factory=list)

    def cancelled(self) -> None:
        for event in self.cancellations:
            event.set()


@dataclass(slots=True)
class Context:
    ledger: Ledger
    policy: Policy
    platforms: Mapping[str, Listener]
    door: Door
    timings: Timings = field(default_factory=Timings)
    clock: Callable[[], datetime] = utc_now
    hide_secrets: Callable[[str], str] = str
    metrics: Metrics = field(default_factory=Metrics)
    signals: Signals = field(default_factory=Signals)
    hears_only_mentions: frozenset[str] = frozenset()
    """The platforms that withhold the text of other messages."""
    wording: Wording = field(default_factory=Wording)
    usable: set[str] = field(default_factory=set)
    """The platforms that have connected and not failed since."""
    ledger_works: bool = True
    attachments: Attachments = field(default_factory=Attachments)
    understander: Understander = field(default_factory=Understander)
    """Reads by spelling until one with a loaded model takes its place, so it never waits."""

    async def understand(self, text: str, *, answered: bool = False) -> Understanding:
        return await asyncio.to_thread(self.understander.understand, text, answered=answered)

    def staff_places(self, nearest_to: str = "") -> list[Place]:
        """Those on the named platform come first."""
        places = [
            Place(name, channel)
            for channel in self.policy.staff_channels
            for name, platform in self.platforms.items()
            if platform.owns(channel)
        ]
        return sorted(places, key=lambda place: place.platform != nearest_to)

    def alert_staff(self, db: Connection, post: Post) -> None:
        """Once for each key, whichever replicas try."""
        for place in self.staff_places():
            outbox.add_once(db, place, post, self.clock())

    def handoff_group(self, platform: str) -> str:
        return next(filter(self.platforms[platform].owns, self.policy.handoff_groups), "")

    async def persist(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A change to the ledger that waits out a restart of the database."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(LedgerError),
            wait=wait_fixed(self.timings.first_retry),
            stop=stop_after_delay(self.timings.outage),
            reraise=True,
        )
        return await retrying(self.change, work, *args, **kwargs)

    async def change(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A change to the ledger whose failure shows in the desk's health."""
        try:
            return await self.ledger.change(work, *args, **kwargs)
        except LedgerError as error:
            if self.ledger_works:
                log.error("%s", error)
            self.ledger_works = False
            raise
