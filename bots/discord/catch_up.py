"""Reads what was said while the bot had no session. Discord does not send it again."""

import asyncio
from datetime import datetime

import discord

from bots.chat.reading import MOST_MISSED, catching_up, hand_over
from bots.contract import Inbox, Message, TracksCatchUps
from bots.discord.api import patiently, translated
from bots.discord.events import NAME, Channels

CHANNELS_AT_ONCE = 4


async def catch_up(guild: discord.Guild, inbox: Inbox, reader: Channels) -> None:
    async with catching_up(inbox, NAME) as since:
        if since:
            await _read_all(guild, since, inbox, reader)


async def _read_all(guild: discord.Guild, since: datetime, inbox: Inbox, reader: Channels) -> None:
    first_id = discord.utils.time_snowflake(since)
    turns = asyncio.Semaphore(CHANNELS_AT_ONCE)

    async def read(channel: discord.TextChannel | discord.Thread) -> None:
        async with turns:
            await hand_over(inbox, str(channel.id), _missed(channel, since, inbox, reader))

    channels: list[discord.TextChannel | discord.Thread] = [*guild.text_channels, *guild.threads]
    active = (c for c in channels if (c.last_message_id or first_id) >= first_id and _readable(c))
    await asyncio.gather(*map(read, active))


def _readable(channel: discord.TextChannel | discord.Thread) -> bool:
    """Discord blocks an address that collects too many refusals."""
    governing = channel.parent if isinstance(channel, discord.Thread) else channel
    me = channel.guild.me
    return governing is None or me is None or governing.permissions_for(me).read_message_history


@patiently
async def _missed(
    channel: discord.TextChannel | discord.Thread, since: datetime, inbox: Inbox, reader: Channels
) -> list[Message]:
    """The newest messages since then."""
    history = channel.history(limit=MOST_MISSED, after=since, oldest_first=False)
    with translated():
        found = [message async for message in history if reader.is_for_desk(message)]
    if found and isinstance(inbox, TracksCatchUps):
        # Reading one costs a request for its author's roles, and most were heard before the gap.
        place = await reader.place(channel.guild.id, channel.id, None)
        found = [message for message in found if not await inbox.has_had(place, str(message.id))]
    return [await reader.read(message) for message in found]
