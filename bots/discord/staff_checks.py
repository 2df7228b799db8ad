"""Whether the bot can post for staff, ping them and recognise them on Discord."""

from collections.abc import Awaitable, Callable, Sequence

import discord

from bots.chat.checks import Advice
from bots.discord.api import DiscordError, DiscordOptions, translated

_CHANNEL_FIX = "Check CITEDESK_STAFF_CHANNEL, and give the bot View Channel there."
_ID_FIX = "Copy the id again."


class StaffChecks:
    """Asks the REST API for whatever the client has not heard over the gateway."""

    def __init__(
        self, client: discord.Client, options: DiscordOptions, guild_ids: Sequence[int]
    ) -> None:
        self._client = client
        self._staff = options.staff
        self._served = [g for g in guild_ids if not options.servers or str(g) in options.servers]
        self._guilds = {guild.id: guild for guild in client.guilds if not guild.unavailable}

    async def channel_and_handoff(self) -> dict[str, str | None]:
        channels = await _each("staff channel", self._staff.channels, self._channel, _CHANNEL_FIX)
        return channels | await _each("hand-off", self._staff.handoff, self._handoff, _ID_FIX)

    async def members(self) -> dict[str, str | None]:
        fix = f"It is neither a person nor a role in the bot's servers. {_ID_FIX}"
        return await _each("staff", self._staff.members, self._member, fix)

    async def _channel(self, channel_id: int) -> str | None:
        channel = await self._client.fetch_channel(channel_id)
        if not isinstance(channel, discord.abc.Messageable):
            return "The bot cannot post there. Choose a text channel."
        if isinstance(channel, discord.abc.PrivateChannel):
            return None
        # Permissions are worked out from the server's roles, and a thread has its parent's.
        guild = await self._guild(channel.guild.id)
        in_thread = isinstance(channel, discord.Thread)
        governing = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
        granted = (await guild.fetch_channel(governing)).permissions_for(await self._me(guild))
        if granted.send_messages_in_threads if in_thread else granted.send_messages:
            return None
        return f"Give the bot Send Messages{' in Threads' if in_thread else ''} there."

    async def _handoff(self, role_id: int) -> str | None:
        if (role := await self._role(role_id)) is None:
            return "The bot's servers have no role with this id. Check CITEDESK_HANDOFF."
        if role.mentionable or (await self._me(role.guild)).guild_permissions.mention_everyone:
            return None
        return "Its ping notifies nobody. Switch on Allow anyone to @mention this role."

    async def _member(self, identifier: int) -> None:
        if await self._role(identifier) is None:
            await self._client.fetch_user(identifier)

    async def _role(self, role_id: int) -> discord.Role | None:
        for guild_id in self._served:
            if role := (await self._guild(guild_id)).get_role(role_id):
                return role
        return None

    async def _guild(self, guild_id: int) -> discord.Guild:
        if guild_id not in self._guilds:
            self._guilds[guild_id] = await self._client.fetch_guild(guild_id, with_counts=False)
        return self._guilds[guild_id]

    async def _me(self, guild: discord.Guild) -> discord.Member:
        assert self._client.user is not None
        return await guild.fetch_member(self._client.user.id)


async def _each(
    subject: str, ids: Sequence[str], check: Callable[[int], Awaitable[str | None]], fix: str
) -> dict[str, str | None]:
    found = {}
    for identifier in ids:
        try:
            with translated():
                result = await check(int(identifier))
        except DiscordError as error:
            result = (
                Advice(f"Not checked. {error}.") if error.kind == "retry" else f"{error}. {fix}"
            )
        found[f"Discord {subject} {identifier}"] = result
    return found
