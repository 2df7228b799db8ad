"""Periodic jobs, each run by one replica at a time, and the desk's own housekeeping."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from bots.desk import handoff
from bots.desk.context import Context
from bots.desk.lease_worker import Claim, LeaseWorker
from bots.desk.plugin import Job
from bots.ledger import erasure, leases, marks, queue
from bots.ledger.database import upsert
from bots.ledger.tables import jobs, questions

log = logging.getLogger(__name__)

HOUSEKEEPING_EVERY = timedelta(hours=1)
HANDOFFS_EVERY = timedelta(seconds=15)

_CLAIM = leases.claiming(jobs, select(jobs.c.id).filter_by(id=bindparam("name")))


class Jobs(LeaseWorker):
    table = jobs

    def __init__(self, context: Context, wanted: Sequence[Job]) -> None:
        super().__init__(context, asyncio.Event())
        housekeeping = Job("housekeeping", HOUSEKEEPING_EVERY, self._keep_house)
        handoffs = Job("hand-offs", HANDOFFS_EVERY, self._follow_up)
        self._jobs = {job.name: job for job in (housekeeping, handoffs, *wanted)}

    async def run(self) -> None:
        await self.context.persist(self._register)
        await super().run()

    def room(self) -> int:
        return 1 if self.context.usable else 0

    def claim(
        self, db: Connection, platforms: Sequence[str], running: Sequence[Row[Any]]
    ) -> Row[Any] | None:
        for name in sorted(self._jobs.keys() - {row.id for row in running}):
            if row := leases.claim(db, _CLAIM, self.term(), self._jobs[name].every, name=name):
                return row
        return None

    async def work(self, claim: Claim) -> None:
        job = self._jobs[claim.row.id]
        await job.run()
        due = self.context.clock() + job.every
        await self.settle(claim, leases.release, jobs, claim.row, free_at=due, attempts=0)

    def _register(self, db: Connection) -> None:
        rows = [{"id": name} for name in sorted(self._jobs)]
        db.execute(upsert(db, jobs).on_conflict_do_nothing(), rows)

    async def _follow_up(self) -> None:
        await self.context.ledger.change(handoff.follow_up, self.context)
        self.context.signals.posts.set()

    async def _keep_house(self) -> None:
        ledger, limits, now = self.context.ledger, self.context.policy.limits, self.context.clock()
        for key in await ledger.change(queue.cancel, questions.c.asked_at < now - limits.max_age):
            log.warning("Cancelled: older than CITEDESK_MAX_AGE_HOURS", extra={"question_id": key})
        erased = 1
        while limits.retention and erased:
            erased = await ledger.change(erasure.erase_before, now - limits.retention)
        await ledger.change(marks.drop_expired, now)
        await ledger.change(erasure.erase_orphans)
        await asyncio.to_thread(ledger.drop_deleted_text)
