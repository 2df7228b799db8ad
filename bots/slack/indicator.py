"""Shows that the bot is working, beside the answer's path and never in it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bots.chat.markup import shorten
from bots.chat.recent import Recent
from bots.chat.tasks import Tasks
from bots.desk.contract import Message, Place
from bots.slack.api import SlackApi, SlackError
from rag.exchange import OnStep

log = logging.getLogger(__name__)

FIRST_STATUS = "is thinking…"
STEP_SECONDS = 1.0
RENEW_SECONDS = 90.0
"""Slack drops a status after two minutes."""


class Indicator:
    def __init__(self, api: SlackApi, tasks: Tasks) -> None:
        self._api = api
        self._tasks = tasks
        self._last_direct: Recent[str, str] = Recent()

    def heard(self, message: Message) -> None:
        if not message.place.thread_id:
            self._last_direct[message.place.channel_id] = message.id

    @asynccontextmanager
    async def working(self, place: Place) -> AsyncIterator[OnStep]:
        steps = [FIRST_STATUS]
        done = asyncio.Event()
        show = self._status(place, steps, done) if place.thread_id else self._react(place, done)
        self._tasks.start(show, "Slack's working indicator")
        try:
            yield steps.append
        finally:
            done.set()

    async def _status(self, place: Place, steps: list[str], done: asyncio.Event) -> None:
        where = {"channel_id": place.channel_id, "thread_ts": place.thread_id}
        shown, age = "", 0.0
        while not done.is_set():
            if steps[-1] != shown or age >= RENEW_SECONDS:
                shown, age = steps[-1], 0.0
                status = shorten(shown, 50)
                if not await self._try("assistant.threads.setStatus", status=status, **where):
                    break
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), STEP_SECONDS)
            age += STEP_SECONDS
        await done.wait()
        if shown:
            await self._try("assistant.threads.setStatus", status="", **where)

    async def _react(self, place: Place, done: asyncio.Event) -> None:
        """Outside a thread there is no status line."""
        ts = self._last_direct.get(place.channel_id)
        reaction = {"channel": place.channel_id, "timestamp": ts, "name": "eyes"}
        if ts and await self._try("reactions.add", **reaction):
            await done.wait()
            await self._try("reactions.remove", **reaction)

    async def _try(self, method: str, **arguments: object) -> bool:
        try:
            await self._api.once(method, **arguments)
        except SlackError as error:
            log.debug("No working indicator: %s", error)
            return False
        return True
