"""Discord, as the desk sees it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import discord

from bots.chat.backoff import Backoff
from bots.chat.checks import Advice
from bots.chat.downloading import Downloader
from bots.chat.reading import in_time
from bots.chat.tasks import Tasks
from bots.contract import Attachment, DeliveryError, File, Inbox, Message, Place, Post
from bots.discord import forums, history
from bots.discord.api import DiscordError, DiscordOptions
from bots.discord.checks import CLOSE_FIXES, INTENT_FIX, TOKEN_FIX, check_setup, sessions_fix
from bots.discord.client import Client, SessionsSpentError
from bots.discord.events import NAME
from bots.discord.staff_checks import StaffChecks
from rag.errors import UsageError
from rag.exchange import OnStep

log = logging.getLogger(__name__)

LOGIN_WAIT_SECONDS = 15
CONTENT_NEEDED = (
    "Discord shows past messages only with the Message Content intent. Switch it on, on the "
    "application's Bot page, and set CITEDESK_DISCORD_MESSAGE_CONTENT=true."
)
FILE_HOSTS = ("cdn.discordapp.com", "media.discordapp.net")


class DiscordPlatform:
    name = NAME

    def __init__(self, options: DiscordOptions) -> None:
        self._options = replace(options, staff=options.staff.only(self.owns))
        self._tasks = Tasks()
        self._client: Client | None = None
        self._logged_in = asyncio.Event()
        self._commands_registered = False

    @property
    def connected(self) -> bool:
        return self._client is not None and self._client.connected

    async def check(self) -> Mapping[str, str | None]:
        return await check_setup(self._options)

    async def check_staff(self) -> Mapping[str, str | None]:
        if not (self._client and self._client.connected):
            return {"Discord staff": Advice("Not checked, since Discord is not connected.")}
        checks = StaffChecks(self._client, self._options, [g.id for g in self._client.guilds])
        return await checks.channel_and_handoff()

    def owns(self, identifier: str) -> bool:
        return identifier.isascii() and identifier.isdecimal()

    @asynccontextmanager
    async def working(self, place: Place) -> AsyncIterator[OnStep]:
        done = asyncio.Event()
        if self._client:
            where = int(place.channel_id), int(place.thread_id or 0)
            self._tasks.start(self._client.show_typing(*where, done), "Discord's working indicator")
        try:
            yield lambda step: None  # The typing indicator has no text.
        finally:
            done.set()

    async def post(self, place: Place, post: Post, *, resume: bool = False) -> Sequence[str]:
        return await (await self._ready()).poster.post(place, post, resume=resume)

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> Sequence[str]:
        return await (await self._ready()).poster.edit(place, references, post)

    async def open_thread(self, place: Place, post: Post) -> tuple[Place, str, str]:
        return await (await self._ready()).poster.open_thread(place, post)

    async def read_thread(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        async with in_time():
            return await history.read_thread(await self._ready(), place, limit, before)

    async def read_channel(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        async with in_time():
            return await history.read_channel(await self._ready(), place, limit, before)

    async def past_threads(
        self, place: Place, most: int, before: str = ""
    ) -> AsyncIterator[Sequence[Message]]:
        if not self._options.message_content:
            raise DeliveryError(CONTENT_NEEDED, "final")
        async for thread in history.past_threads(await self._ready(), place, most, before):
            yield thread

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        await (await self._ready()).poster.send_file(place, file, post)

    async def download(self, file: Attachment, most_bytes: int, seconds: float) -> bytes:
        """A file's address is signed, so it needs no token."""
        downloader = Downloader(FILE_HOSTS, self._options.api_url, self._options.proxy)
        return await downloader.download(file, most_bytes, seconds)

    async def mark_solved(self, place: Place) -> None:
        await forums.mark_solved(await self._ready(), place)

    async def _ready(self) -> Client:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._logged_in.wait(), LOGIN_WAIT_SECONDS)
        if self._client is None:
            raise DiscordError("not logged in")
        return self._client

    async def run(self, inbox: Inbox) -> None:
        backoff = Backoff()
        try:
            while True:
                await asyncio.sleep(backoff.wait())
                try:
                    await self._listen(inbox)
                except SessionsSpentError as spent:
                    log.error("%s", sessions_fix(spent.seconds))
                    await asyncio.sleep(spent.seconds)
                except discord.LoginFailure:
                    raise UsageError(TOKEN_FIX) from None
                except discord.PrivilegedIntentsRequired:
                    raise UsageError(f"Discord refused an intent. {INTENT_FIX}") from None
                except discord.ConnectionClosed as closed:
                    other = f"Discord closed the gateway with code {closed.code}. Update citedesk."
                    raise UsageError(CLOSE_FIXES.get(closed.code, other)) from None
                except Exception:
                    # The SDK gives up if its first connection fails, or an event is malformed.
                    log.warning("Discord's connection failed; trying again", exc_info=True)
        finally:
            await self._tasks.cancel()

    async def _listen(self, inbox: Inbox) -> None:
        async with Client(self._options, inbox, self._tasks) as client:
            await client.login(self._options.token)
            self._client = client
            self._logged_in.set()
            if not self._commands_registered:
                self._tasks.start(self._register(client), "Registering /citedesk")
            try:
                await client.connect()
            finally:
                self._client = None
                self._logged_in.clear()

    async def _register(self, client: Client) -> None:
        self._commands_registered = await client.register_commands()
