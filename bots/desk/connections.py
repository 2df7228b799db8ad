"""Keeps the platforms running, and remembers up to when each has been heard."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bots.contract import Inbox, Listener, Post
from bots.desk.calls import API
from bots.desk.context import Context
from bots.ledger import marks, outbox, queue
from bots.ledger.database import LedgerError
from rag.errors import CitedeskError
from rag.text.markdown import escape

log = logging.getLogger(__name__)

DOUBT = timedelta(minutes=5)
"""A dead socket may go unnoticed for this long."""
RESTART_SECONDS = (5.0, 300.0)
"""Discord resets a token that logs in 1,000 times a day, so restarts slow down."""
WATCH_SECONDS = 0.05


class Connections:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._failures: dict[str, CitedeskError] = {}
        self._steady_since: dict[str, datetime] = {}
        self._catch_ups: Counter[str] = Counter()
        for name, platform in context.platforms.items():
            gauge = context.metrics.connected.labels(name)
            gauge.set_function(lambda platform=platform: platform.connected)  # type: ignore[misc]
        context.metrics.ledger_up.set_function(lambda: context.ledger_works)

    async def run(self, inbox: Inbox) -> None:
        """Raises once every platform has failed for good."""
        if not self._context.platforms:
            self._context.usable.add(API)  # Jobs wait for something usable.
            await asyncio.Event().wait()
        async with asyncio.TaskGroup() as group:
            for platform in self._context.platforms.values():
                group.create_task(self._keep(platform, inbox))
        first, *others = self._failures.values()
        raise CitedeskError("\n".join(map(str, [first, *others]))) if others else first

    async def heard_until(self, platform: str) -> datetime | None:
        context = self._context
        self._steady_since.pop(platform, None)
        now = context.clock()
        heard = await context.persist(marks.moment, f"heard:{platform}", now)
        return heard and max(heard, now - context.policy.limits.max_age)

    @contextmanager
    def catching_up(self, platform: str) -> Iterator[None]:
        self._catch_ups[platform] += 1
        try:
            yield
        finally:
            self._catch_ups[platform] -= 1

    async def keep_pulse(self) -> None:
        """A regular write, which also tells whether the ledger works."""
        context = self._context
        while True:
            with suppress(LedgerError):
                queued, unposted = await context.change(self._pulse, self._heard())
                if not context.ledger_works:
                    log.info("The ledger works again")
                context.ledger_works = True
                context.metrics.queued.set(queued)
                context.metrics.unposted.set(unposted)
            timings = context.timings
            await asyncio.sleep(timings.pulse if context.ledger_works else timings.first_retry)

    def _heard(self) -> dict[str, datetime]:
        now = self._context.clock()
        for name, platform in self._context.platforms.items():
            if platform.connected and self._context.ledger_works and not self._catch_ups[name]:
                self._steady_since.setdefault(name, now)
            else:
                self._steady_since.pop(name, None)
        return {name: now - DOUBT for name, at in self._steady_since.items() if now - at > DOUBT}

    def _pulse(self, db: Connection, heard: dict[str, datetime]) -> tuple[int, int]:
        now = self._context.clock()
        marks.advance_moment(db, "pulse", now, now)
        for name, moment in sorted(heard.items()):
            marks.advance_moment(db, f"heard:{name}", moment, now)
        return queue.depth(db)

    async def _keep(self, platform: Listener, inbox: Inbox) -> None:
        name, (wait, longest) = platform.name, RESTART_SECONDS
        while name not in self._failures:
            watch = asyncio.create_task(self._welcome(platform))
            try:
                await platform.run(inbox)
            except CitedeskError as error:
                self._failures[name] = error
            except Exception:
                log.exception("%s stopped, and restarts in %.0f s", name.title(), wait)
            finally:
                watch.cancel()
                self._context.usable.discard(name)
            if name not in self._failures:
                await asyncio.sleep(wait)
                wait = min(2 * wait, longest)
        if len(self._failures) < len(self._context.platforms):
            await self._report_failure(name)

    async def _welcome(self, platform: Listener) -> None:
        context, name = self._context, platform.name
        started = context.clock()
        while not platform.connected:  # noqa: ASYNC110 - adapters have no event for it
            await asyncio.sleep(WATCH_SECONDS)
        log.info("%s is connected", name.title())
        context.usable.add(name)
        context.signals.questions.set()
        context.signals.posts.set()
        await context.persist(marks.start_moment, f"heard:{name}", started)
        for check, fix in (await platform.check()).items():
            if fix:
                log.warning("%s: %s", check, fix)

    async def _report_failure(self, name: str) -> None:
        context, now = self._context, self._context.clock()
        cause = context.hide_secrets(str(self._failures[name]))
        log.error("%s has stopped: %s", name.title(), cause)
        alert = Post(
            f"**{name.title()} has stopped.** {escape(cause)}", key=f"down:{name}:{now:%Y%m%d}"
        )
        for place in context.staff_places():
            if place.platform != name:
                await context.persist(outbox.add_once, place, alert, now)
        context.signals.posts.set()
