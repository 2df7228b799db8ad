"""Discord's messages and channels, as the desk's messages and places."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import discord
from cachetools import LRUCache, TTLCache

from bots.chat.pointing import as_target
from bots.chat.senders import as_person_if_allowed
from bots.contract import Attachment, Message, Person, Place
from bots.discord.api import DiscordError, translated

NAME = "discord"
ROLES_SECONDS = 120
SPOKEN_TYPES = (discord.MessageType.default, discord.MessageType.reply)
_MENTION = re.compile(r"<@[!&]?(\d{1,20})>([,:]? ?)")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


class ThreadInfo(NamedTuple):
    parent_id: int
    name: str


class Channels:
    """Knows which ids are threads. The SDK's cache lacks new and archived ones."""

    def __init__(self, client: discord.Client, allowed_bots: frozenset[str]) -> None:
        self._client = client
        self._allowed_bots = allowed_bots
        self._roles: TTLCache[tuple[int, int], frozenset[str]] = TTLCache(5000, ROLES_SECONDS)
        self._looked_up: LRUCache[int, ThreadInfo | None] = LRUCache(5000)

    def remember(self, thread_id: int, parent_id: int, name: str) -> None:
        self._looked_up[thread_id] = ThreadInfo(parent_id, name)

    def known_thread(self, channel_id: int) -> ThreadInfo | None:
        cached = self._client.get_channel(channel_id)
        if isinstance(cached, discord.Thread):
            return ThreadInfo(cached.parent_id, cached.name)
        return self._looked_up.get(channel_id)

    def is_forum(self, channel_id: int) -> bool:
        return isinstance(self._client.get_channel(channel_id), discord.ForumChannel)

    async def thread(self, channel_id: int) -> ThreadInfo | None:
        """Raises DiscordError."""
        if channel_id not in self._looked_up and self._client.get_channel(channel_id) is None:
            with translated():
                channel = await self._client.fetch_channel(channel_id)
            self._looked_up[channel_id] = None
            if isinstance(channel, discord.Thread):
                self.remember(channel.id, channel.parent_id, channel.name)
        return self.known_thread(channel_id)

    async def place(self, guild_id: int | None, channel_id: int, message_id: int | None) -> Place:
        if guild_id is None:
            return Place(NAME, str(channel_id), direct=True)
        if thread := await self.thread(channel_id):
            return Place(NAME, str(thread.parent_id), str(channel_id), str(guild_id))
        return Place(NAME, str(channel_id), str(message_id or ""), str(guild_id))

    def is_for_desk(self, message: discord.Message) -> bool:
        return message.author != self._client.user and message.type in SPOKEN_TYPES

    async def read_back(self, message: discord.Message) -> Message:
        """One from history, or one that is replied to: its text may have been kept back."""
        read = await self.read(message)
        is_shown = read.own or read.place.direct or self._client.user in message.mentions
        return replace(read, text_withheld=not is_shown and self._is_blanked(message))

    def _is_blanked(self, message: discord.Message | discord.MessageSnapshot) -> bool:
        return not (self._client.intents.message_content or message.content or message.attachments)

    async def _pointed_at(self, message: discord.Message, place: Place) -> Message | None:
        reference = message.reference
        if reference and reference.type is discord.MessageReferenceType.forward:
            return self._forwarded(message, replace(place, channel_id=str(reference.channel_id)))
        if reference and isinstance(reference.resolved, discord.Message):
            # The question is worth more than what it replies to.
            with suppress(DiscordError):
                return as_target(await self.read_back(reference.resolved))
        return None

    def _forwarded(self, message: discord.Message, origin: Place) -> Message:
        original = str(message.reference and message.reference.message_id)
        origin = replace(origin, thread_id="")
        blank = Message(origin, original, Person(""), "", message.created_at, forwarded=True)
        if not message.message_snapshots:
            return replace(blank, text_withheld=True)
        snapshot = message.message_snapshots[0]
        return replace(
            blank,
            text=_plain_text(snapshot.content, self._own_ids(message), {}),
            sent_at=snapshot.created_at,
            attachments=len(snapshot.attachments),
            files=_files(snapshot.attachments),
            text_withheld=not origin.direct and self._is_blanked(snapshot),
        )

    async def read(self, message: discord.Message) -> Message:
        guild_id = message.guild.id if message.guild else getattr(message.channel, "guild_id", None)
        place = await self.place(guild_id, message.channel.id, message.id)
        own = self._own_ids(message)
        names = {user.id: user.display_name for user in message.mentions}
        names |= {role.id: role.name for role in message.role_mentions}
        mentioned = {*names, *message.raw_mentions, *message.raw_role_mentions}
        text = _plain_text(message.content, own, names)
        # Only a forum post's first message lies inside the thread that bears its id.
        if message.id == message.channel.id and (post := self.known_thread(message.id)):
            text = f"{post.name}\n{text}".strip()
        heard = Message(
            place=place,
            id=str(message.id),
            author=await self._author(message, guild_id),
            text=text,
            sent_at=message.created_at,
            mentions_bot=bool(mentioned & own),
            mentions_others=bool(mentioned - own),
            attachments=len(message.attachments),
            link=message.jump_url,
            # Without the intent, only a mention of the bot itself lets the text through.
            text_withheld=not message.content and bool(own & {r.id for r in message.role_mentions}),
            files=_files(message.attachments),
            pointed_at=await self._pointed_at(message, place),
            mentioned_ids=frozenset(map(str, mentioned - own)),
            own=message.author == self._client.user,
        )
        return as_person_if_allowed(heard, [heard.author.id], self._allowed_bots)

    async def _author(self, message: discord.Message, guild_id: int | None) -> Person:
        """Only the gateway names an author's roles: history and the context menu don't."""
        user = message.author
        if user.bot or message.webhook_id is not None:
            return Person(str(user.id), is_bot=True, name=user.display_name)
        if guild_id is None:
            return person(user)
        if isinstance(user, discord.Member):
            self._roles[guild_id, user.id] = person(user).role_ids
        if (roles := self._roles.get((guild_id, user.id))) is None:
            roles = self._roles[guild_id, user.id] = await self._read_roles(guild_id, user.id)
        return Person(str(user.id), roles, name=user.display_name)

    async def _read_roles(self, guild_id: int, user_id: int) -> frozenset[str]:
        try:
            with translated():
                member = await self._client.http.get_member(guild_id, user_id)
        except DiscordError as error:
            if error.kind == "retry":
                raise
            return frozenset()  # They have left.
        return frozenset(map(str, member["roles"]))

    def _own_ids(self, message: discord.Message) -> set[int]:
        """People often pick the role that Discord makes under the bot's name."""
        role = message.guild.self_role if message.guild else None
        return {own.id for own in (self._client.user, role) if own}


def person(user: discord.User | discord.Member) -> Person:
    # `roles` would leave out those that are not cached yet.
    role_ids = user._roles if isinstance(user, discord.Member) else ()
    return Person(str(user.id), frozenset(map(str, role_ids)), user.bot, user.display_name)


def _files(attachments: list[discord.Attachment]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(file.filename, file.size, (file.content_type or "").partition(";")[0], file.url)
        for file in attachments
    )


def _plain_text(content: str, own: set[int], names: dict[int, str]) -> str:
    def readable(mention: re.Match[str]) -> str:
        target = int(mention[1])
        return "" if target in own else f"@{names.get(target, target)}{mention[2]}"

    return _EMOJI.sub(r"\1", _MENTION.sub(readable, content)).strip()
