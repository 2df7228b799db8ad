"""Re-ingest and rollback from the chat, and news of every sync for the staff channel."""

from collections.abc import Awaitable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Protocol

from sqlalchemy import Connection

from bots.contract import Basis, Button, Click, Command, DeliveryError, Post
from bots.desk.context import Context
from bots.ledger import marks, outbox
from rag.errors import CitedeskError
from rag.index.history import CLOCK_SKEW, SyncRecord
from rag.text.markdown import escape

CONFIRM = "confirm_sync"
BOOKMARK = "sync-news"
NEWS_GOES_STALE = timedelta(days=2)
LONG_AGO = datetime.fromtimestamp(0, UTC)


class SyncStatus(Protocol):
    @property
    def running(self) -> bool: ...

    @property
    def summary(self) -> str: ...


class Syncs(Protocol):
    async def sync(self, target: str = "", *, force: bool = False) -> SyncRecord: ...

    async def rollback(self) -> SyncRecord: ...

    async def status(self) -> SyncStatus: ...

    async def history(self) -> Sequence[SyncRecord]:
        """Oldest first, whichever process ran them."""

    async def run(self) -> None:
        """The first ingest, the catch-up and the nightly sync, until cancelled."""


class SyncDesk:
    def __init__(self, context: Context, syncs: Syncs) -> None:
        self._context = context
        self._syncs = syncs
        self._busy = False

    async def run(self) -> None:
        """Syncs from before the very first start are no news."""
        with suppress(CitedeskError):
            known = max(map(_moment, await self._syncs.history()), default=LONG_AGO)
            await self._context.persist(marks.start_moment, BOOKMARK, known)
        await self._syncs.run()

    async def reingest(self, command: Command) -> None:
        words = command.argument.split()
        target = " ".join(word for word in words if word not in ("force", "--force"))
        await self._sync(command, target, force=len(target.split()) < len(words))

    async def rollback(self, command: Command) -> None:
        await self._report(command, await self._syncs.rollback())

    async def confirm(self, click: Click) -> None:
        """Only while nothing has happened to that target since the admin was shown the alert."""
        history = await self._syncs.history()
        held = next((one for one in history if str(_position(one)) == click.value), None)
        later = [one for one in history if held and one.id > held.id]
        if held is None or any(one.full or one.target == held.target for one in later):
            await click.respond(Post("A later sync has replaced that one. See `/citedesk status`."))
        else:
            await self._sync(click, held.target, force=True)

    async def announce(self) -> None:
        """Tells the staff channel of the syncs that it has not heard of."""
        context, history = self._context, await self._syncs.history()
        await context.ledger.change(self._announce, history)
        context.signals.posts.set()

    async def _sync(self, request: Command | Click, target: str, *, force: bool) -> None:
        was_busy, self._busy = self._busy, True
        try:
            if was_busy or (await self._syncs.status()).running:
                await request.respond(Post("A sync is already running."))
                return
            await _try(request.respond(Post("Sync started. I'll tell you the result.")))
            record = await self._syncs.sync(target, force=force)
        finally:
            if not was_busy:
                self._busy = False
        await self._report(request, record)

    async def _report(self, request: Command | Click, record: SyncRecord) -> None:
        context = self._context
        if await _try(request.respond(self._post(record))):
            return
        # The private reply has expired.
        await context.persist(outbox.add_once, request.place, self._post(record), context.clock())
        context.signals.posts.set()

    def _announce(self, db: Connection, history: Sequence[SyncRecord]) -> None:
        now = self._context.clock()
        if (known := marks.moment(db, BOOKMARK, now)) is None:
            return
        for record in history:
            if not known < _moment(record) <= now + CLOCK_SKEW:
                continue
            marks.advance_moment(db, BOOKMARK, _moment(record), now)
            is_news = record.changed or record.status != "ok"
            if is_news and now - record.finished < NEWS_GOES_STALE:
                self._context.alert_staff(db, self._post(record))

    def _post(self, record: SyncRecord) -> Post:
        headline, *details = escape(self._context.hide_secrets(record.summary)).splitlines()
        text = "\n".join([f"**{headline}**", *(f"- {line}" for line in details if line)])
        confirm = Button(CONFIRM, str(_position(record)), "Confirm this sync")
        buttons = (confirm,) if record.status == "held" else ()
        key, brief = f"sync:{_position(record)}", Post(escape(record.headline))
        return Post(text, key, buttons=buttons, basis=Basis(staff_only=True), otherwise=brief)


def _position(record: SyncRecord) -> int:
    """By time, because ids start again when the index is rebuilt from nothing."""
    return int(record.finished.timestamp()) * 1000 + record.id % 1000


def _moment(record: SyncRecord) -> datetime:
    return LONG_AGO + timedelta(milliseconds=_position(record))


async def _try(response: Awaitable[None]) -> bool:
    try:
        await response
    except DeliveryError:
        return False
    return True
