"""Reads threads and channels back."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace

import discord

from bots.chat.pointing import visible_id
from bots.chat.reading import PAST_PAGES, PAST_THREAD_MESSAGES, opening_and_latest
from bots.contract import Message, Place
from bots.discord.api import DiscordError, translated
from bots.discord.client import Client
from bots.discord.events import SPOKEN_TYPES


async def read_thread(client: Client, place: Place, limit: int, before: str) -> list[Message]:
    if not place.thread_id:
        return await read_channel(client, place, limit, before)
    if before == place.thread_id:
        return []
    found: dict[int, discord.Message] = {}
    opening = int(place.thread_id)
    # Only a forum post's opening message lies inside its thread.
    home = place.thread_id if client.channels.is_forum(int(place.channel_id)) else place.channel_id
    with _unless_gone(), translated():
        found[opening] = await _channel(client, place, home).fetch_message(opening)
    with _unless_gone():
        found |= await _latest(_channel(client, place, place.thread_id), limit, before)
    return opening_and_latest(await _messages(client, found), limit)


async def read_channel(client: Client, place: Place, limit: int, before: str) -> list[Message]:
    if client.channels.is_forum(int(place.channel_id)):
        return []
    channel = _channel(client, place, place.channel_id)
    return await _messages(client, await _latest(channel, limit, before))


async def past_threads(
    client: Client, place: Place, most: int, before: str
) -> AsyncIterator[list[Message]]:
    """The SDK keeps to Discord's rate limits."""
    older = [id_ for id_ in await _public_threads(client, place) if not before or id_ < int(before)]
    for thread_id in sorted(older, reverse=True)[:most]:
        inside = replace(place, thread_id=str(thread_id))
        if len(thread := await read_thread(client, inside, PAST_THREAD_MESSAGES, "")) > 1:
            yield thread


async def _public_threads(client: Client, place: Place) -> set[int]:
    """Those archived come by their time of archiving, so all are listed before any is chosen."""
    if place.direct:
        return set()
    with translated():
        threads = (await client.http.get_active_threads(place.server_id))["threads"]
        archived_before = None
        for _ in range(PAST_PAGES):
            page = await client.http.get_public_archived_threads(
                place.channel_id, archived_before, 100
            )
            threads += page["threads"]
            if not (page["threads"] and page.get("has_more")):
                break
            archived_before = page["threads"][-1]["thread_metadata"]["archive_timestamp"]
    private = discord.ChannelType.private_thread.value
    found = [t for t in threads if str(t["parent_id"]) == place.channel_id and t["type"] != private]
    for thread in found:
        client.channels.remember(int(thread["id"]), int(place.channel_id), thread["name"])
    return {int(thread["id"]) for thread in found}


@contextmanager
def _unless_gone() -> Iterator[None]:
    """A thread may lack an opening message, and a message may not have its thread yet."""
    try:
        yield
    except DiscordError as error:
        if error.kind != "gone":
            raise


def _channel(client: Client, place: Place, channel_id: str) -> discord.PartialMessageable:
    guild_id = int(place.server_id) if place.server_id else None
    return client.get_partial_messageable(int(channel_id), guild_id=guild_id)


async def _latest(
    channel: discord.PartialMessageable, limit: int, before: str
) -> dict[int, discord.Message]:
    end = discord.Object(int(visible_id(before))) if before else None
    with translated():
        return {message.id: message async for message in channel.history(limit=limit, before=end)}


async def _messages(client: Client, found: dict[int, discord.Message]) -> list[Message]:
    spoken = (found[id_] for id_ in sorted(found) if found[id_].type in SPOKEN_TYPES)
    return [await client.channels.read_back(message) for message in spoken]
