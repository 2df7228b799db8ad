"""Claims rows of one table, works on each in a task of its own, and keeps their leases."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Row, Table

from bots.desk.context import Context
from bots.ledger import leases
from bots.ledger.database import LedgerError

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

CLAIMS_AT_ONCE = 16
"""In one transaction, which on SQLite holds up new questions."""
RENEWALS_PER_LEASE = 6
SAFE_SHARE_OF_LEASE = 2 / 3


@dataclass(eq=False, slots=True)
class Claim:
    row: Row[Any]
    started: float
    task: asyncio.Task[None] = field(init=False)
    fence: asyncio.TimerHandle | None = None
    settling: bool = False

    def interrupt(self) -> None:
        if not self.settling:
            self.task.cancel()


async def wait_for_event(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class LeaseWorker(ABC):
    table: ClassVar[Table]
    is_visible: ClassVar[bool] = False
    """Work that people can see must stop before its lease can run out unnoticed."""

    def __init__(self, context: Context, wake: asyncio.Event) -> None:
        self.context = context
        self.claims: set[Claim] = set()
        self.accepting = True
        self._idle = asyncio.Event()
        """Nothing is in hand, and the last look found nothing to claim."""
        self._wake = wake
        self._recheck = asyncio.Event()
        context.signals.cancellations.append(self._recheck)

    @abstractmethod
    def room(self) -> int:
        """How many more rows it could take on now."""

    @abstractmethod
    def claim(
        self, db: Connection, platforms: Sequence[str], running: Sequence[Row[Any]]
    ) -> Row[Any] | None: ...

    @abstractmethod
    async def work(self, claim: Claim) -> None:
        """Ends by settling the claim."""

    def hand_back(self, db: Connection, row: Row[Any]) -> None:
        leases.release(db, self.table, row)

    def term(self) -> leases.Term:
        now = self.context.clock()
        return leases.Term(now, now + timedelta(seconds=self.context.timings.lease))

    async def finish(self) -> None:
        self._look_again()
        await self._idle.wait()

    def _look_again(self) -> None:
        self._idle.clear()
        self._wake.set()

    async def settle(
        self,
        claim: Claim,
        work: Callable[Concatenate[Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        claim.settling = True
        return await self.context.persist(work, *args, **kwargs)

    async def retry_later(self, claim: Claim) -> None:
        wait = timedelta(seconds=self.context.timings.backoff(claim.row.attempts))
        free_at = self.context.clock() + wait
        await self.settle(claim, leases.release, self.table, claim.row, free_at=free_at)

    async def run(self) -> None:
        """Until cancelled; then what is unfinished goes back to the queue."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_claiming())
                group.create_task(self._keep_renewing())
        finally:
            await self._stop()

    async def _keep_claiming(self) -> None:
        while True:
            self._wake.clear()
            with suppress(LedgerError):
                while self.accepting and await self._start_more():
                    pass
            if not self.claims and not self._wake.is_set():
                self._idle.set()
            await wait_for_event(self._wake, self.context.timings.poll)

    async def _start_more(self) -> bool:
        """Whether more may be waiting."""
        if (most := min(self.room(), CLAIMS_AT_ONCE)) <= 0:
            return False
        asked = asyncio.get_running_loop().time()
        platforms, running = sorted(self.context.usable), [claim.row for claim in self.claims]

        def take(db: Connection) -> list[Row[Any]]:
            rows: list[Row[Any]] = []
            while len(rows) < most and (row := self.claim(db, platforms, [*running, *rows])):
                rows.append(row)
            return rows

        taking = asyncio.ensure_future(self.context.change(take))
        try:
            await asyncio.wait([taking])
        except asyncio.CancelledError:
            # The transaction goes on in its thread, and its rows would wait out their leases.
            with suppress(LedgerError):
                for row in await taking:
                    await self.context.ledger.change(self.hand_back, row)
            raise
        for row in (taken := taking.result()):
            self._start(Claim(row, asked))
        return len(taken) == most

    def _start(self, claim: Claim) -> None:
        claim.task = asyncio.create_task(self._work_safely(claim))
        claim.task.add_done_callback(lambda _: self._forget(claim))
        self.claims.add(claim)
        self._move_fence(claim, claim.started)

    async def _work_safely(self, claim: Claim) -> None:
        try:
            await self.work(claim)
        except Exception:
            log.exception("Work on row %s of %s failed", claim.row.id, self.table.name)
            with suppress(LedgerError):
                await self.retry_later(claim)

    def _forget(self, claim: Claim) -> None:
        if claim.fence:
            claim.fence.cancel()
        self.claims.discard(claim)
        self._look_again()

    async def _keep_renewing(self) -> None:
        while True:
            await wait_for_event(self._recheck, self.context.timings.lease / RENEWALS_PER_LEASE)
            self._recheck.clear()
            with suppress(LedgerError):
                await self._renew(list(self.claims))

    async def _renew(self, claims: list[Claim]) -> None:
        if not claims:
            return
        asked = asyncio.get_running_loop().time()
        rows = [claim.row for claim in claims]
        held = await self.context.change(lambda db: leases.renew(db, self.table, rows, self.term()))
        for claim in self.claims.intersection(claims):
            if claim.row.lease in held:
                self._move_fence(claim, asked)
            else:
                claim.interrupt()

    def _move_fence(self, claim: Claim, leased_at: float) -> None:
        if claim.fence:
            claim.fence.cancel()
        if self.is_visible:
            until = leased_at + self.context.timings.lease * SAFE_SHARE_OF_LEASE
            claim.fence = asyncio.get_running_loop().call_at(until, claim.interrupt)

    async def _stop(self) -> None:
        claims = list(self.claims)
        for claim in claims:
            claim.task.cancel()
        await asyncio.gather(*(claim.task for claim in claims), return_exceptions=True)
        with suppress(LedgerError):
            for claim in claims:
                await self.context.ledger.change(self.hand_back, claim.row)
