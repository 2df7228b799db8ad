"""Posting on Discord, each part at most once."""

import io
import logging
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus
from typing import Any

import discord

from bots.chat.markup import disarm
from bots.chat.pointing import visible_id
from bots.contract import DeliveryError, File, Place, Post
from bots.discord import api
from bots.discord.api import DiscordError, translated
from bots.discord.content import Part, parts_of
from bots.discord.events import Channels
from rag.text.catalogue import say
from rag.text.markdown import shorten

log = logging.getLogger(__name__)

MOST_READ = 500
LONGEST_NAME = 48
"""Characters; a name holds 100, and an emoji may count as two."""


class Poster:
    """A reference is "CHANNEL/MESSAGE": a part may lie in the thread or beside it."""

    def __init__(self, client: discord.Client, channels: Channels) -> None:
        self._client = client
        self._channels = channels

    async def post(self, place: Place, post: Post, *, resume: bool = False) -> list[str]:
        post = replace(post, reply_to=visible_id(post.reply_to))
        parts = parts_of(post, place.thread_id or place.channel_id)
        channel_id, posted = int(place.channel_id), []
        if resume and post.reply_to == place.thread_id != "" and not self._has_thread(place):
            # An earlier try may have been refused a thread, and have replied in the channel.
            posted = await self._look_for(parts, channel_id, place, post)
        if not posted:
            channel_id = await self._destination(place, post)
            posted = await self._look_for(parts, channel_id, place, post) if resume else []
        question = self._question(place, post, channel_id)
        for number, part in enumerate(parts[len(posted) :], len(posted)):
            posted.append(await self._send(channel_id, part, None if number else question))
        return posted

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> list[str]:
        # Under the same key, a part that is added would get the nonce of one that was removed.
        parts = parts_of(replace(post, key=""))
        kept = list(references[: len(parts)])
        for reference, part in zip(kept, parts, strict=False):
            await self._rewrite(self._message(reference), part)
        for reference in references[len(parts) :]:
            await self._delete(self._message(reference))
        channel_id = self._message(kept[0]).channel.id if kept else int(place.channel_id)
        return kept + [await self._send(channel_id, part, None) for part in parts[len(kept) :]]

    async def open_thread(self, place: Place, post: Post) -> tuple[Place, str, str]:
        first = self._message((await self.post(place, post))[0])
        if not (place.direct or place.thread_id):
            place = replace(place, thread_id=str(first.id))
        link = f"https://discord.com/channels/{place.server_id or '@me'}/{first.channel.id}"
        return place, str(first.id), f"{link}/{first.id}"

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        channel_id = await self._destination(place, post)
        first, *rest = parts_of(post, place.thread_id or place.channel_id)
        attached = discord.File(io.BytesIO(file.content), file.name)
        try:
            await self._send(channel_id, first, None, file=attached)
        except DiscordError as error:
            if error.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                size = f"{len(file.content) / 2**20:.1f} MiB"
                raise DeliveryError(
                    f"At {size}, the file is too large for Discord.", "final"
                ) from None
            if error.code == api.MISSING_PERMISSIONS:
                fix = "The bot may not send files here. Give it Attach Files and Send Messages."
                raise DeliveryError(fix, "final") from None
            raise
        for part in rest:
            await self._send(channel_id, part, None)

    def _message(self, reference: str) -> discord.PartialMessage:
        channel_id, message_id = map(int, reference.split("/"))
        return self._client.get_partial_messageable(channel_id).get_partial_message(message_id)

    def _question(self, place: Place, post: Post, channel_id: int) -> int | None:
        """The message to reply to, if it lies in this channel; a thread's starter does not."""
        if not post.reply_to.isdecimal():
            return None
        lies_in = place.thread_id if post.reply_to != place.thread_id else ""
        return int(post.reply_to) if int(lies_in or place.channel_id) == channel_id else None

    async def _destination(self, place: Place, post: Post) -> int:
        """The place's thread, made now if need be; its channel where there can be none."""
        channel_id, thread_id = int(place.channel_id), int(place.thread_id or 0)
        if not thread_id:
            return channel_id
        if self._has_thread(place):
            return thread_id
        try:
            await self._make_thread(self._message(f"{channel_id}/{thread_id}"), post)
        except DiscordError as error:
            if error.kind == "retry":
                raise
            if error.code == api.THREAD_EXISTS or await self._is_thread(thread_id):
                return thread_id
            if error.kind == "gone":
                raise
            log.warning("%s; replying in channel %s instead of a thread", error, channel_id)
            return channel_id
        return thread_id

    def _has_thread(self, place: Place) -> bool:
        is_known = self._channels.known_thread(int(place.thread_id)) is not None
        return is_known or self._channels.is_forum(int(place.channel_id))

    async def _make_thread(self, starter: discord.PartialMessage, post: Post) -> None:
        neutral = say("thread_name", post.language)
        name = shorten(disarm(post.title), LONGEST_NAME) or neutral
        try:
            with translated():
                thread = await self._client.http.start_thread_with_message(
                    starter.channel.id, starter.id, name=name, auto_archive_duration=1440
                )
        except DiscordError as error:
            if error.code not in api.BLOCKED_TITLE or name == neutral:
                raise
            await self._make_thread(starter, replace(post, title=""))
        else:
            self._channels.remember(int(thread["id"]), starter.channel.id, name)

    async def _is_thread(self, channel_id: int) -> bool:
        try:
            return await self._channels.thread(channel_id) is not None
        except DiscordError as error:
            if error.kind == "retry":
                raise
            return False

    async def _send(self, channel_id: int, part: Part, question: int | None, **more: Any) -> str:
        if question:
            more["reference"] = discord.MessageReference(
                message_id=question, channel_id=channel_id, fail_if_not_exists=True
            )
        channel = self._client.get_partial_messageable(channel_id)
        try:
            with translated():
                message = await channel.send(
                    **part.arguments(), **more, nonce=part.nonce, suppress_embeds=True
                )
        except DiscordError as error:
            if question and error.code == api.REPLY_NEEDS_HISTORY:
                return await self._send(channel_id, part, None)
            if question and "message_reference" in error.fields:
                raise DiscordError("the question was deleted", 404, api.UNKNOWN_MESSAGE) from None
            raise
        return f"{channel_id}/{message.id}"

    async def _rewrite(self, message: discord.PartialMessage, part: Part) -> None:
        arguments: dict[str, Any] = {"view": None} | part.arguments()
        try:
            with translated():
                await message.edit(**arguments)
        except DiscordError as error:
            if error.code != api.THREAD_ARCHIVED:
                raise
            with translated():
                await self._client.http.edit_channel(message.channel.id, archived=False)
                await message.edit(**arguments)

    async def _delete(self, message: discord.PartialMessage) -> None:
        try:
            with translated():
                await message.delete()
        except DiscordError as error:
            if error.kind != "gone":
                raise

    async def _look_for(
        self, parts: list[Part], channel_id: int, place: Place, post: Post
    ) -> list[str]:
        """The parts that are there already. A nonce protects for a few minutes only."""
        question = self._question(place, post, channel_id)
        found: list[str] = []
        for message in await self._own_messages(channel_id, post.reply_to):
            replied_to = message.reference.message_id if message.reference else None
            elsewhere = replied_to is not None and replied_to != question
            if len(found) < len(parts) and not elsewhere and parts[len(found)].is_shown_by(message):
                found.append(f"{channel_id}/{message.id}")
        return found

    async def _own_messages(self, channel_id: int, after: str) -> list[discord.Message]:
        channel = self._client.get_partial_messageable(channel_id)
        since = discord.Object(int(after)) if after.isdecimal() else None
        try:
            with translated():
                read = [message async for message in channel.history(limit=MOST_READ, after=since)]
        except DiscordError as error:
            if error.kind != "final":
                raise
            log.warning("%s; relying on the nonce alone", error)
            return []
        return sorted((m for m in read if m.author == self._client.user), key=lambda m: m.id)
