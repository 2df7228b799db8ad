"""One gateway client: hands Discord's events to the desk."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import discord

from bots.chat.tasks import Tasks
from bots.contract import Inbox, Message, Post
from bots.discord.api import (
    DiscordError,
    DiscordOptions,
    client_arguments,
    patiently,
    seconds_without_sessions,
    translated,
)
from bots.discord.catch_up import catch_up
from bots.discord.events import Channels
from bots.discord.hidden import tolerate_hidden_channels
from bots.discord.interactions import Interactions, command_definitions
from bots.discord.posting import Poster
from rag.text.catalogue import say
from rag.text.language import detect_language

log = logging.getLogger(__name__)

TYPING_SECONDS = 8


class SessionsSpentError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Client(discord.Client):
    def __init__(self, options: DiscordOptions, inbox: Inbox, tasks: Tasks) -> None:
        super().__init__(**client_arguments(options))
        self.connected = False
        self.channels = Channels(self, options.allowed_bots)
        self.poster = Poster(self, self.channels)
        self._inbox = inbox
        self._tasks = tasks
        self._store_seconds = options.store_seconds
        self._interactions = Interactions(inbox, self.channels)
        tolerate_hidden_channels(self)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """Runs before every new session, also those that the SDK opens by itself."""
        await super().before_identify_hook(shard_id, initial=initial)
        try:
            if seconds := await seconds_without_sessions(self):
                raise SessionsSpentError(seconds)
        except DiscordError as error:
            log.warning("Connecting without knowing how many sessions are left. %s", error)

    async def register_commands(self) -> bool:
        definitions: Any = command_definitions()
        try:
            with translated():
                await self.http.bulk_upsert_global_commands(self.application_id or 0, definitions)
        except DiscordError as error:
            log.warning("/citedesk was not registered, and may be out of date. %s", error)
            return False
        return True

    async def on_connect(self) -> None:
        self.connected = True

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        log.exception("Discord's %s failed", event_method)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._tasks.start(catch_up(guild, self._inbox, self.channels), "Catching up on Discord")

    on_guild_join = on_guild_available

    async def on_message(self, message: discord.Message) -> None:
        clock = asyncio.get_running_loop().time
        patience_ends = clock() + self._store_seconds
        heard = await self._read(message)
        if heard is None or await self._store(heard):
            return
        if (heard.mentions_bot or heard.place.direct) and not heard.author.is_bot:
            if (wait := patience_ends - clock()) > 0:
                await asyncio.sleep(wait)
                if await self._store(heard):
                    return
            await self._apologise(heard)

    async def _store(self, message: Message) -> bool:
        try:
            await self._inbox.receive(message)
        except Exception:
            log.exception("Discord message %s is not stored yet", message.id)
            return False
        return True

    async def _apologise(self, message: Message) -> None:
        """Discord sends nothing twice, so the asker has to."""
        language = detect_language(message.text)
        text = say("not_stored", language)
        notice = Post(text, f"not-stored {message.id}", language=language)
        with suppress(DiscordError):
            await self.poster.post(message.place, notice)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        # A link preview also updates a message, but leaves no time of editing.
        if event.message.edited_at and (edit := await self._read(event.message)):
            await self._inbox.edited(edit)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, event.message_id)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self._deleted(event.guild_id, event.channel_id, message_id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        # A forum post takes its first message with it; another thread leaves its starter.
        if self.channels.is_forum(event.parent_id):
            await self._deleted(event.guild_id, event.parent_id, event.thread_id)

    async def _deleted(self, guild_id: int | None, channel_id: int, message_id: int) -> None:
        place = await self.channels.place(guild_id, channel_id, message_id)
        await self._inbox.deleted(place, str(message_id))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._tasks.start(self._interactions.handle(interaction), "A Discord interaction")

    @patiently
    async def _read(self, message: discord.Message) -> Message | None:
        return await self.channels.read(message) if self.channels.is_for_desk(message) else None

    async def show_typing(self, channel_id: int, thread_id: int, done: asyncio.Event) -> None:
        while not done.is_set():
            # A thread is made only once there is something to say in it.
            where = thread_id if self.channels.known_thread(thread_id) else channel_id
            try:
                with translated():
                    await self.get_partial_messageable(where).typing()
            except DiscordError as error:
                log.debug("No working indicator: %s", error)
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), TYPING_SECONDS)
