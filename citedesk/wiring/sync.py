"""Syncs for a running bot. Each is a child process, so that answers and heartbeats go on."""

import asyncio
import json
import logging
import pickle
import sys
from contextlib import suppress
from datetime import UTC, datetime

from citedesk.logs import hide_secrets
from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, open_store
from citedesk.wiring.sync_child import Job
from ingestion.schedule import Nightly, Schedule
from rag.errors import CitedeskError, UsageError
from rag.index.history import SyncRecord, Trigger
from rag.index.rollback import roll_back
from rag.index.status import IndexStatus, read_status

log = logging.getLogger(__name__)


class SyncService:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store = open_store(settings)
        self._one_child = asyncio.Lock()
        nightly = Nightly(settings.ingest_time, settings.zone)
        self.schedule = Schedule(self._store, nightly, self._sources, self._scheduled)

    async def run(self) -> None:
        """The first ingest, the nightly sync, its catch-up and repairs, until cancelled."""
        await self.schedule.run()

    async def sync(self, target: str = "", *, force: bool = False) -> SyncRecord:
        """`target` is empty for everything, or a source or a page. Never raises."""
        record = await self._run(Job(self._settings, "admin", target, force))
        assert record
        return record

    async def rollback(self) -> SyncRecord:
        """Never raises."""
        try:
            return await asyncio.to_thread(roll_back, self._store)
        except (CitedeskError, OSError) as error:
            return SyncRecord.failure("rollback", hide_secrets(str(error)))

    async def status(self) -> IndexStatus:
        upcoming = self.schedule.nightly.next(datetime.now(UTC))
        return await asyncio.to_thread(read_status, self._store, upcoming)

    async def history(self, after: int = 0) -> list[SyncRecord]:
        """The syncs and rollbacks of every process and replica, oldest first."""
        return await asyncio.to_thread(self._store.history, after)

    async def _scheduled(self, trigger: Trigger, due: datetime) -> None:
        record = await self._run(Job(self._settings, trigger, due=due))
        if record and not record.id:
            # Its process could not record it, and staff learn of failures from the history.
            await asyncio.to_thread(self._store.record, record)

    def _sources(self) -> list[str]:
        try:
            return list(open_catalog(self._settings).specs())
        except UsageError:
            return ["unreadable"]  # The sync then runs, and alerts staff with the cause.

    async def _run(self, job: Job) -> SyncRecord | None:
        async with self._one_child:
            try:
                record = await _run_child(job)
            except (CitedeskError, OSError) as error:
                record = job.failure(str(error))
        if record:
            level = logging.INFO if record.status == "ok" else logging.WARNING
            log.log(level, "%s", record.summary, extra={"trigger": record.trigger})
        return record


async def _run_child(job: Job) -> SyncRecord | None:
    # -P keeps the working folder off the import path. The settings go by pipe, not on a
    # command line, because they hold secrets.
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", Job.__module__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        output, _ = await child.communicate(pickle.dumps(job))
    finally:
        # Safe at any point: the old index serves, and the embeddings are kept.
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    try:
        fields = json.loads(output.splitlines()[-1])
    except (IndexError, ValueError):
        raise CitedeskError(
            f"The sync's process ended with status {child.returncode}. "
            "If it ran out of memory, allow more; else see the log."
        ) from None
    return SyncRecord.from_json(fields) if fields else None
