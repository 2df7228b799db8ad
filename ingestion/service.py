"""Syncs for a running bot. Each runs in another process, so that answers and heartbeats go on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from ingestion.schedule import Nightly, Schedule
from rag.errors import CitedeskError, UsageError
from rag.index.formats import explain
from rag.index.history import SyncRecord, Trigger
from rag.index.rollback import roll_back
from rag.index.status import IndexStatus, read_status
from rag.index.store import IndexStore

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
        sources: Callable[[], Collection[str]],
        run_job: Callable[[Job], Awaitable[SyncRecord | None]],
    ) -> None:
        self._store = store
        self._read_sources = sources
        self._run_job = run_job
        self._one_job = asyncio.Lock()
        self.schedule = Schedule(store, nightly, self._sources, self._scheduled)

    async def run(self) -> None:
        """The first ingest, the nightly sync, its catch-up and repairs, until cancelled."""
        await self.schedule.run()

    async def sync(self, target: str = "", *, force: bool = False) -> SyncRecord:
        """`target` is empty for everything, or a source or a page. Never raises."""
        record = await self._run(Job("admin", target, force))
        assert record
        return record

    async def rollback(self) -> SyncRecord:
        """Never raises."""
        try:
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
        record = await self._run(Job(trigger, due=due))
        if record and not record.id:
            # Its process could not record it, and staff learn of failures from the history.
            await asyncio.to_thread(self._store.record, record)

    def _sources(self) -> Collection[str]:
        try:
            return self._read_sources()
        except UsageError:
            return ["unreadable"]  # The sync then runs, and alerts staff with the cause.

    async def _run(self, job: Job) -> SyncRecord | None:
        async with self._one_job:
            try:
                record = await self._run_job(job)
            except (CitedeskError, OSError) as error:
                record = SyncRecord.failure(job.trigger, explain(error), job.target)
        if record:
            level = logging.INFO if record.status == "ok" else logging.WARNING
            log.log(level, "%s", record.summary, extra={"trigger": record.trigger})
        return record
