"""When syncs start by themselves: at the first start, every night, after damage, and `every`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from rag.errors import CitedeskError, UsageError
from rag.index.checks import Checks, change_checks, latest_records, outcomes, read_checks
from rag.index.history import SyncRecord, Trigger
from rag.index.status import is_damaged
from rag.index.store import IndexStore

CHECK_SECONDS = 600.0
TICK_SECONDS = 15.0
LONGEST_BACKOFF = timedelta(hours=4)

log = logging.getLogger(__name__)
StartSync = Callable[[Trigger, datetime], Awaitable[object]]
"""Syncs everything, unless that was done since the given time."""


@dataclass(frozen=True, slots=True)
class Nightly:
    at: time
    zone: ZoneInfo

    def last(self, now: datetime) -> datetime:
        return max(moment for moment in self._around(now) if moment <= now)

    def next(self, now: datetime) -> datetime:
        return min(moment for moment in self._around(now) if moment > now).astimezone(self.zone)

    def _around(self, now: datetime) -> list[datetime]:
        """One a day, also when the clocks change and the time comes twice or not at all."""
        today = now.astimezone(self.zone).date()
        days = (today + timedelta(days=offset) for offset in range(-2, 3))
        return [datetime.combine(day, self.at, self.zone).astimezone(UTC) for day in days]


@dataclass(frozen=True, slots=True)
class Schedule:
    store: IndexStore
    nightly: Nightly
    sources: Callable[[], Collection[str]]
    start_sync: StartSync
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    check_seconds: float = CHECK_SECONDS

    async def run(self) -> None:
        """Until cancelled."""
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        due = asyncio.Event()

        async def ring() -> None:
            due.set()

        scheduler = AsyncIOScheduler(timezone=self.nightly.zone)
        at = self.nightly.at
        scheduler.add_job(ring, "cron", hour=at.hour, minute=at.minute, misfire_grace_time=None)
        scheduler.start()
        try:
            starting = True
            while True:
                due.clear()
                await self.tend(starting=starting)
                starting = False
                with suppress(TimeoutError):
                    await asyncio.wait_for(due.wait(), self.check_seconds)
        finally:
            scheduler.shutdown(wait=False)

    async def tend(self, *, starting: bool = False) -> None:
        """Starts the sync that is owed, if any."""
        try:
            if owed := await asyncio.to_thread(self._owed, starting):
                await self.start_sync(*owed)
        except (CitedeskError, OSError) as error:
            log.warning("Cannot tell whether a sync is due; trying again later. %s", error)

    def _owed(self, starting: bool) -> tuple[Trigger, datetime] | None:
        if starting:
            self.store.scrub_history()
        if not (sources := self.sources()):
            return None
        now = self.clock()
        history = self.store.history_until(now)
        due = self.nightly.last(now)
        tried = [record for record in history if record.full and record.finished >= due]
        if self.store.state().live is None:
            # Nothing can be answered yet, so it tries again before the night, less and less often.
            pause = timedelta(seconds=self.check_seconds * 2 ** min(len(tried), 8))
            rested = not tried or now - tried[-1].finished >= pause
            return ("start", now) if starting or rested else None
        if not tried:
            return "nightly", due
        # A restart is how an operator retries after mending a token, or brings in a new source.
        synced = {name for record in history for name in record.sources}
        if starting and (tried[-1].status == "failed" or not synced.issuperset(sources)):
            return "start", now
        # One failed repair raises the alarm; the nightly sync keeps trying.
        repair_failed = tried[-1].trigger == "repair" and not tried[-1].changed
        if (starting or not repair_failed) and is_damaged(self.store):
            return "repair", now
        return None


@dataclass(slots=True)
class Intervals:
    """Syncs each source that sets `every`, on whichever replica claims it first."""

    store: IndexStore
    read: Callable[[], Mapping[str, timedelta]]
    sync_source: Callable[[str], Awaitable[object]]
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    _intervals: Mapping[str, timedelta] | None = None

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            await self.tend()
            await asyncio.sleep(TICK_SECONDS)

    async def tend(self) -> None:
        # While the file is unreadable, the syncs go on, fail, and alert staff with the cause.
        with suppress(UsageError):
            self._intervals = await asyncio.to_thread(self.read)
        try:
            for name, interval in (self._intervals or {}).items():
                if await asyncio.to_thread(self._claim, name, interval):
                    await self.sync_source(name)
        except (CitedeskError, OSError):
            log.debug("Cannot tell which source is due.", exc_info=True)  # `Schedule` warns.

    def _claim(self, name: str, interval: timedelta) -> bool:
        now = self.clock()
        history, checks = self.store.history_until(now), read_checks(self.store, now)
        if not _is_due(name, interval, history, checks, now):
            return False
        if self.store.state().live is None or self.store.syncing():
            return False
        won = False

        def claim(latest: Checks) -> None:
            nonlocal won
            if won := latest.claimed.get(name) == checks.claimed.get(name):
                latest.claimed[name] = now

        change_checks(self.store, now, claim)
        return won


def _is_due(
    name: str, interval: timedelta, history: Sequence[SyncRecord], checks: Checks, now: datetime
) -> bool:
    record = latest_records(history).get(name)
    # What an admin has rolled back would return within minutes.
    if any(one.trigger == "rollback" and (not record or one.id > record.id) for one in history):
        return False
    times = checks.claimed.get(name), checks.finished.get(name), record.finished if record else None
    if (last := max(filter(None, times), default=None)) is None:
        return True
    if record and outcomes(record)[name] in ("failed", "held"):
        # Waiting as long as the trouble has lasted doubles each pause.
        interval = max(interval, min(last - record.finished, LONGEST_BACKOFF))
    return now - last >= interval
