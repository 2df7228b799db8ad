"""Slack, as the desk sees it."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from math import inf

from bots.chat.backoff import Backoff
from bots.chat.reading import in_time
from bots.chat.tasks import Tasks
from bots.contract import Attachment, File, Inbox, Message, Place, Post
from bots.slack import files, uploading
from bots.slack.api import TOKEN_ERRORS, Json, Pacer, SlackApi, SlackError, SlackOptions
from bots.slack.app import build_app
from bots.slack.catch_up import RESENT_SECONDS, CatchUp
from bots.slack.checks import (
    APP_TOKEN_FIX,
    BOT_TOKEN_FIX,
    check_setup,
    check_staff,
    refuses_app_token,
)
from bots.slack.connection import WATCH_SECONDS, Connection
from bots.slack.events import NAME, Identity
from bots.slack.groups import Groups
from bots.slack.history import History
from bots.slack.home import Home
from bots.slack.indicator import Indicator
from bots.slack.intake import Intake
from bots.slack.interactions import Interactions
from bots.slack.posting import Poster
from rag.errors import UsageError
from rag.exchange import OnStep

log = logging.getLogger(__name__)


class SlackPlatform:
    name = NAME

    def __init__(self, options: SlackOptions) -> None:
        self.connected = False
        self._api = SlackApi(options)
        self._tasks = Tasks()
        self._poster = Poster(self._api)
        self._indicator = Indicator(self._api, self._tasks)
        self._staff = options.staff.only(self.owns)
        self._groups = Groups(self._api, self._staff.members)
        self._bot: Identity | None = None
        self._sockets: list[Connection] = []
        self._last_connected = 0.0
        self._reading_back = Pacer(2 * options.post_interval), asyncio.Lock()

    async def check(self) -> Mapping[str, str | None]:
        return await check_setup(self._api, self._staff)

    async def check_staff(self) -> Mapping[str, str | None]:
        return await check_staff(self._api, self._staff)

    def owns(self, identifier: str) -> bool:
        return re.fullmatch(r"[A-Z][A-Z0-9_]+", identifier) is not None

    def working(self, place: Place) -> AbstractAsyncContextManager[OnStep]:
        return self._indicator.working(place)

    async def post(self, place: Place, post: Post, *, resume: bool = False) -> Sequence[str]:
        return await self._poster.post(place, post, resume=resume)

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> Sequence[str]:
        return await self._poster.edit(place, references, post)

    async def open_thread(self, place: Place, post: Post) -> tuple[Place, str, str]:
        bot = await self._identify()
        ts = (await self._poster.post(place, post))[0]
        thread = place if place.direct or place.thread_id else replace(place, thread_id=ts)
        return thread, ts, bot.link(thread, ts)

    async def read_thread(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        async with in_time():
            return await (await self._history()).thread(place, limit, before)

    async def read_channel(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        async with in_time():
            return await (await self._history()).channel(place, limit, before)

    async def past_threads(
        self, place: Place, most: int, before: str = ""
    ) -> AsyncIterator[Sequence[Message]]:
        history = replace(await self._history(), patience=inf)
        async for thread in history.past_threads(place, most, before, self._reading_back[0]):
            yield thread

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        await uploading.send_file(self._api, place, file, post)

    async def _history(self) -> History:
        return History(self._api, await self._identify(), self._groups)

    async def download(self, file: Attachment, most_bytes: int, seconds: float) -> bytes:
        return await files.download(self._api, file, most_bytes, seconds)

    async def run(self, inbox: Inbox) -> None:
        self._api.token_refused.clear()
        self._last_connected = 0.0
        backoff = Backoff()
        async with self._api.pooled():
            self._tasks.start(self._groups.keep_fresh(), "Reading Slack's user groups")
            try:
                while True:
                    await asyncio.sleep(backoff.wait())
                    await self._listen(inbox)
            finally:
                await self._shut(keep=0)
                await self._tasks.cancel()

    async def _listen(self, inbox: Inbox) -> None:
        """Returns when the socket has ended or could not be opened."""
        try:
            intake = self._intake(inbox, await self._identify())
            interactions = Interactions(self._api, inbox, intake.bot, self._groups)
            home = Home(self._api, inbox, self._groups)
            app = build_app(self._api, intake, interactions, home, self._tasks)
            await self._groups.refresh()
            socket = Connection(app, self._api.options, await self._socket_url())
        except SlackError as error:
            if error.code in TOKEN_ERRORS:
                raise UsageError(BOT_TOKEN_FIX) from None
            log.warning("%s; trying again", error)
            return
        self._sockets.append(socket)
        try:
            self.connected = await socket.open()
            # Slack announces a replacement, so the old socket listens until the new one is open.
            await self._shut(keep=1)
            while await socket.alive():
                self._catch_up_after_gap(intake)
                if self._api.token_refused.is_set():
                    raise UsageError(BOT_TOKEN_FIX)
                await asyncio.sleep(WATCH_SECONDS)
        finally:
            self.connected = False
        log.info("Slack's socket has ended; opening another")

    async def _shut(self, keep: int) -> None:
        while len(self._sockets) > keep:
            await self._sockets[0].shut()
            del self._sockets[0]

    def _catch_up_after_gap(self, intake: Intake) -> None:
        """By the wall clock, which also counts the time that the machine was asleep."""
        if time.time() - self._last_connected > RESENT_SECONDS:
            catch_up = CatchUp(self._api, intake, *self._reading_back)
            self._tasks.start(catch_up.run(), "Catching up on Slack")
        self._last_connected = time.time()

    def _intake(self, inbox: Inbox, bot: Identity) -> Intake:
        allowed = self._api.options.allowed_bots
        return Intake(inbox, bot, self._groups, allowed, self._indicator.heard, self._echoed)

    def _echoed(self, channel: str, message: Json) -> None:
        self._tasks.start(self._poster.remove_if_stray(channel, message), "Removing a stray reply")

    async def _identify(self) -> Identity:
        if self._bot is None:
            found = await self._api.call("auth.test")
            if not found.get("bot_id"):
                raise SlackError("auth.test", "not_allowed_token_type")
            url = found.get("url") or "https://slack.com"
            self._bot = Identity(found["user_id"], found["bot_id"], url, found.get("team_id", ""))
        return self._bot

    async def _socket_url(self) -> str:
        token = self._api.options.app_token
        try:
            return str((await self._api.call("apps.connections.open", app_token=token))["url"])
        except SlackError as error:
            if refuses_app_token(error):
                raise UsageError(APP_TOKEN_FIX) from None
            raise
