"""What can be wrong with the Discord application's set-up, each with its fix."""

import discord

from bots.discord.api import DiscordError, DiscordOptions, client_arguments, translated
from bots.discord.invite import PERMISSIONS, invite_link_for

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
CLOSE_FIXES = {
    4004: TOKEN_FIX,
    4011: "Discord requires sharding from 2,500 servers, and citedesk runs a single shard.",
    4014: INTENT_FIX,
}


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
        return {
            "Discord token": None,
            "Discord intents": INTENT_FIX if options.message_content and not has_content else None,
            "Discord interactions": ENDPOINT_FIX if application.interactions_endpoint_url else None,
            **await _check_servers(client, invite_link_for(application.id)),
        }


async def _check_servers(client: discord.Client, invite: str) -> dict[str, str | None]:
    try:
        with translated():
            guilds = await client.http.get_guilds(200, with_counts=False)
    except DiscordError:
        return {}
    if not guilds:
        return {"Discord servers": f"The bot is in no server. Invite it: {invite}"}
    for guild in guilds:
        granted = discord.Permissions(int(guild.get("permissions", 0)))
        missing = [name for name, bit in PERMISSIONS.items() if not granted.value & bit]
        if missing and not granted.administrator:
            lacking = f"In {guild['name']} the bot lacks {', '.join(missing)}."
            return {"Discord servers": f"{lacking} Invite it again: {invite}"}
    return {"Discord servers": None}
