"""What can be wrong with the Discord application's set-up, each with its fix."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import ceil
from typing import Any

import discord

from bots.chat.checks import Advice
from bots.discord.api import (
    DiscordError,
    DiscordOptions,
    client_arguments,
    seconds_without_sessions,
    translated,
)
from bots.discord.invite import OPTIONAL_PERMISSIONS, PERMISSIONS, invite_link_for
from bots.discord.staff_checks import StaffChecks
from rag.text.plurals import count_of

TOKEN_FIX = (
    "Discord refused DISCORD_TOKEN. Reset the token on the application's Bot page, and copy it."
)
INTENT_FIX = (
    "Switch on Message Content Intent on the application's Bot page, "
    "or unset CITEDESK_DISCORD_MESSAGE_CONTENT."
)
ENDPOINT_FIX = (
    "Clear Interactions Endpoint URL on the application's General Information page: "
    "commands and buttons go there instead of here."
)
PUBLIC_ADVICE = Advice(
    "Anyone can add the bot to a server and ask it there. Set CITEDESK_DISCORD_SERVERS, "
    "or switch off Public Bot on the application's Bot page."
)
CLOSE_FIXES = {
    4004: TOKEN_FIX,
    4011: "Discord requires sharding from 2,500 servers, and citedesk runs a single shard.",
    4014: INTENT_FIX,
}


def sessions_fix(seconds: float) -> str:
    return (
        "The bot has nearly used up its Discord sessions for the day, which would reset the token. "
        f"It stays away for {count_of(ceil(seconds / 60), 'minute')}. Look for a crash loop."
    )


async def check_setup(options: DiscordOptions) -> dict[str, str | None]:
    """Opens no gateway session, since a token may open only 1,000 a day."""
    async with discord.Client(**client_arguments(options)) as client:
        try:
            with translated():
                await client.login(options.token)
        except discord.LoginFailure:
            return {"Discord token": TOKEN_FIX}
        except DiscordError as error:
            return {"Discord token": f"{error}. Check the network and DISCORD_API_URL."}
        application = client.application
        assert application is not None
        flags = application.flags
        has_content = flags.gateway_message_content or flags.gateway_message_content_limited
        is_open = application.bot_public and not options.servers
        found: dict[str, str | None] = {
            "Discord token": None,
            "Discord intents": INTENT_FIX if options.message_content and not has_content else None,
            "Discord interactions": ENDPOINT_FIX if application.interactions_endpoint_url else None,
            "Discord access": PUBLIC_ADVICE if is_open else None,
        }
        with suppress(DiscordError):
            seconds = await seconds_without_sessions(client)
            found["Discord sessions"] = sessions_fix(seconds) if seconds else None
        try:
            with translated():
                guilds = await client.http.get_guilds(200, with_counts=False)
        except DiscordError as error:
            return found | {"Discord servers": Advice(f"Not checked. {error}.")}
        found["Discord servers"] = _check_servers(guilds, invite_link_for(application.id))
        staff = StaffChecks(client, options, [int(guild["id"]) for guild in guilds])
        return found | await staff.channel_and_handoff() | await staff.members()


def _check_servers(guilds: Sequence[Mapping[str, Any]], invite: str) -> str | None:
    if not guilds:
        return f"The bot is in no server. Invite it: {invite}"
    if lacking := _lacking(guilds, PERMISSIONS):
        return f"{lacking} Invite it again: {invite}"
    if lacking := _lacking(guilds, OPTIONAL_PERMISSIONS):
        return Advice(f"{lacking} It works, but cannot send the report. Invite it again: {invite}")
    return None


def _lacking(guilds: Sequence[Mapping[str, Any]], wanted: Mapping[str, int]) -> str | None:
    for guild in guilds:
        granted = discord.Permissions(int(guild.get("permissions", 0)))
        missing = [name for name, bit in wanted.items() if not granted.value & bit]
        if missing and not granted.administrator:
            return f"In {guild['name']} the bot lacks {', '.join(missing)}."
    return None
