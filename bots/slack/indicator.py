"""Shows that the bot is working, beside the answer's path and never in it."""

import asyncio
import logging
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cachetools import LRUCache

from bots.chat.tasks import Tasks
from bots.contract import Message, Place
from bots.slack.api import SlackApi, SlackError
from rag.exchange import OnStep
from rag.text.catalogue import say
from rag.text.markdown import shorten

log = logging.getLogger(__name__)

STEP_SECONDS = 1.0
RENEW_SECONDS = 90.0
"""Slack drops a status after two minutes."""


class Indicator:
    def __init__(self, api: SlackApi, tasks: Tasks) -> None:
        # The successor that the SDK names is only for apps that are declared as agents.
        warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")
        self._api = api
        self._tasks = tasks
        self._last_heard: LRUCache[Place, str] = LRUCache(5000)

    def heard(self, message: Message) -> None:
        self._last_heard[message.place] = message.id

    @asynccontextmanager
    async def working(self, place: Place) -> AsyncIterator[OnStep]:
        steps = [say("thinking", "en")]
        done = asyncio.Event()
        self._tasks.start(self._show(place, steps, done), "Slack's working indicator")
        try:
            yield steps.append
        finally:
            done.set()

    async def _show(self, place: Place, steps: list[str], done: asyncio.Event) -> None:
        """A status line needs a thread, and Slack may refuse it; a reaction then stands in."""
        if place.thread_id and await self._set_status(place, steps[0]):
            await self._follow(place, steps, done)
            await self._set_status(place, "")
        elif (ts := self._last_heard.get(place)) and not done.is_set():
            reaction = {"channel": place.channel_id, "timestamp": ts, "name": "eyes"}
            if await self._try("reactions.add", **reaction):
                await done.wait()
                await self._try("reactions.remove", **reaction)

    async def _follow(self, place: Place, steps: list[str], done: asyncio.Event) -> None:
        shown, age = steps[0], 0.0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), STEP_SECONDS)
                return
            age += STEP_SECONDS
            if steps[-1] != shown or age >= RENEW_SECONDS:
                shown, age = steps[-1], 0.0
                await self._set_status(place, shorten(shown, 50))

    async def _set_status(self, place: Place, status: str) -> bool:
        where = {"channel_id": place.channel_id, "thread_ts": place.thread_id}
        return await self._try("assistant.threads.setStatus", status=status, **where)

    async def _try(self, method: str, **arguments: object) -> bool:
        try:
            await self._api.once(method, **arguments)
        except SlackError as error:
            log.debug("No working indicator: %s", error)
            return False
        return True
