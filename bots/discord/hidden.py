"""Channels that the bot cannot view.

Discord promises only their id, type, position and parent. discord.py 2.7 relies on more, and would
end the session over one such channel.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import discord

_OBFUSCATED = 1 << 17
_RELIED_ON = {"name": "", "bitrate": 0, "user_limit": 0}


def tolerate_hidden_channels(client: discord.Client) -> None:
    parsers = client._connection.parsers
    for event in ("GUILD_CREATE", "CHANNEL_CREATE", "CHANNEL_UPDATE"):
        parsers[event] = partial(_parse_filled_in, parsers[event])


def _parse_filled_in(parse: Callable[[Any], None], event: dict[str, Any]) -> None:
    for channel in event.get("channels", [event]):
        if (channel.get("flags") or 0) & _OBFUSCATED:
            given = {key: value for key, value in channel.items() if value is not None}
            channel.clear()
            channel.update(_RELIED_ON | given)
    parse(event)
