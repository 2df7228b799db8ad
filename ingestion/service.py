"""Syncs for a running bot. Each runs in another process, so that answers and heartbeats go on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ingestion.catalog import Catalog
from ingestion.schedule import Intervals, Nightly, Schedule
from rag.errors import CitedeskError, UsageError
from rag.index.checks import REPEAT, keep_result
from rag.index.formats import explain
from rag.index.history import SyncRecord, Trigger
from rag.index.rollback import roll_back
from rag.index.status import IndexStatus, read_status
from rag.index.store import IndexStore, SyncRunningError

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Job:
    trigger: Trigger
    target: str = ""
    force: bool = False
    due: datetime | None = None
    """Set for a scheduled sync, which only one of several replicas runs."""


class SyncService:
    def __init__(
        self,
        store: IndexStore,
        nightly: Nightly,
        catalog: Callable[[], Catalog],
        run_job: Callable[[Job], Awaitable[SyncRecord | None]],
        intervals: Callable[[], Mapping[str, timedelta]] = dict,
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._run_job = run_job
        self._one_job = asyncio.Lock()
        self._requested: set[tuple[str, str | None]] = set()
        self._has_requests = asyncio.Event()
        self.schedule = Schedule(store, nightly, self._sources, self._scheduled)
        self.intervals = Intervals(store, intervals, self._check)

    async def run(self) -> None:
        """Every sync that no admin waits for, until cancelled."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self.schedule.run())
            group.create_task(self.intervals.run())
            group.create_task(self.serve_requests())

    async def request(self, target: str = "") -> None:
        """Has `run` start a sync, or joins the next. Raises UsageError for an unknown target."""
        wanted: tuple[str, str | None] = "", None
        if target := target.strip():
            wanted = await asyncio.to_thread(lambda: self._catalog().narrow(target))
        self._requested.add(wanted)
        self._has_requests.set()

    async def serve_requests(self) -> None:
        while await self._has_requests.wait():
            async with self._one_job:
                # A later request may be for a change that this sync has already passed.
                self._has_requests.clear()
                requested, self._requested = self._requested, set()
                await self._run(Job("api", _covering(requested)))

    async def sync(self, target: str = "", *, force: bool = False) -> SyncRecord:
        """`target` is empty for everything, or a source or a page. Never raises."""
        async with self._one_job:
            record = await self._run(Job("admin", target, force))
        assert record
        return record

    async def rollback(self) -> SyncRecord:
        """Never raises."""
        try:
            if self._one_job.locked():  # Its process may not have taken the store's lock yet.
                raise SyncRunningError
            return await asyncio.to_thread(roll_back, self._store)
        except (CitedeskError, OSError) as error:
            return SyncRecord.failure("rollback", explain(error))

    async def status(self) -> IndexStatus:
        upcoming = self.schedule.nightly.next(datetime.now(UTC))
        return await asyncio.to_thread(read_status, self._store, upcoming)

    async def history(self) -> list[SyncRecord]:
        """The syncs and rollbacks of every process and replica, oldest first."""
        return await asyncio.to_thread(self._store.history)

    async def _scheduled(self, trigger: Trigger, due: datetime) -> None:
        async with self._one_job:
            await self._run(Job(trigger, due=due))

    async def _check(self, source: str) -> None:
        async with self._one_job:
            await self._run(Job("every", source))

    def _sources(self) -> Collection[str]:
        try:
            return self._catalog().specs()
        except UsageError:
            return ["unreadable"]  # The sync then runs, and alerts staff with the cause.

    async def _run(self, job: Job) -> SyncRecord | None:
        try:
            record = await self._run_job(job)
        except (CitedeskError, OSError) as error:
            record = SyncRecord.failure(job.trigger, explain(error), job.target)
        if record and not record.id and job.trigger != "admin":
            # Its process could not record it, and staff learn of failures from the history.
            record = await asyncio.to_thread(keep_result, self._store, record)
        if record and record.id != REPEAT:
            level = logging.INFO if record.status == "ok" else logging.WARNING
            log.log(level, "%s", record.summary, extra={"trigger": record.trigger})
        return record


def _covering(requested: Collection[tuple[str, str | None]]) -> str:
    """The narrowest target that holds them all: a page, its source, or everything."""
    (source, page), *others = requested
    if any(other != source for other, _ in others):
        return ""
    return source if others or page is None else f"{source} {page}"
