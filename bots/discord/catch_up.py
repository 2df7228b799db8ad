"""Reads what was said while the bot had no session. Discord does not send it again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime

import discord

from bots.discord.api import DiscordError, patiently, translated

log = logging.getLogger(__name__)

MOST_PER_CHANNEL = 1000
CHANNELS_AT_ONCE = 4


async def catch_up(
    guild: discord.Guild, since: datetime, take: Callable[[discord.Message], Awaitable[None]]
) -> None:
    first_id = discord.utils.time_snowflake(since)
    turns = asyncio.Semaphore(CHANNELS_AT_ONCE)

    async def read(channel: discord.TextChannel | discord.Thread) -> None:
        async with turns:
            try:
                for message in await _missed(channel, since):
                    await take(message)
            except DiscordError as error:
                log.warning("Catching up on channel %s: %s", channel.id, error)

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
    channel: discord.TextChannel | discord.Thread, since: datetime
) -> list[discord.Message]:
    """The newest messages since then, oldest first."""
    history = channel.history(limit=MOST_PER_CHANNEL, after=since, oldest_first=False)
    with translated():
        return sorted([message async for message in history], key=lambda m: m.id)
