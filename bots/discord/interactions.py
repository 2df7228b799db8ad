"""Slash commands, buttons, message menus and forms.

Each is read from its payload alone, so it works after a restart and on any replica.
"""

import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

import discord
from cachetools import LRUCache

from bots.chat import wording
from bots.chat.forms import approval_fields, filled_in
from bots.chat.pointing import by_shortcut
from bots.chat.private import apologise_on_failure
from bots.contract import (
    APPROVE_ACTION,
    REPLY_ACTION,
    Approval,
    Click,
    Command,
    FormRequest,
    Inbox,
    Message,
    Place,
    Post,
)
from bots.discord.api import DiscordError, translated
from bots.discord.content import parts_of
from bots.discord.events import Channels, person

log = logging.getLogger(__name__)

Json = dict[str, Any]
_SLASH, _MESSAGE_MENU = 1, 3
_SUBCOMMAND, _STRING = 1, 3
_SERVER, _DIRECT = 0, 1
LONGEST_INPUT = 4000


def command_definitions() -> list[Json]:
    slash = {
        "type": _SLASH,
        "name": wording.COMMAND,
        "description": wording.COMMAND_HELP,
        "options": [_subcommand(subcommand) for subcommand in wording.SUBCOMMANDS],
    }
    return [
        slash,
        {"type": _MESSAGE_MENU, "name": wording.APPROVE, "contexts": [_SERVER]},
        {"type": _MESSAGE_MENU, "name": wording.ANSWER, "contexts": [_SERVER, _DIRECT]},
    ]


def _subcommand(subcommand: wording.Subcommand) -> Json:
    argument = {
        "type": _STRING,
        "name": subcommand.argument,
        "description": subcommand.argument_help,
        "required": subcommand.required,
    }
    return {
        "type": _SUBCOMMAND,
        "name": subcommand.name,
        "description": subcommand.description,
        "options": [argument] if subcommand.argument else [],
    }


class _PrivateReply:
    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self.used = False

    async def __call__(self, post: Post) -> None:
        self.used = True
        with translated():
            for part in parts_of(post):
                await self._interaction.followup.send(
                    **part.arguments(), ephemeral=True, suppress_embeds=True
                )


class Interactions:
    def __init__(self, inbox: Inbox, channels: Channels) -> None:
        self._inbox = inbox
        self._channels = channels
        # Without the privileged intent, a message's text is shown only with the menu's event.
        self._being_approved: LRUCache[str, discord.Message] = LRUCache(200)

    async def handle(self, interaction: discord.Interaction) -> None:
        data = cast(Json, interaction.data or {})
        respond = _PrivateReply(interaction)
        is_click = interaction.type is discord.InteractionType.component
        try:
            with translated():
                if form := await self._form_for(interaction, data):
                    await interaction.response.send_modal(form)
                    return
                await interaction.response.defer(ephemeral=True, thinking=not is_click)
        except DiscordError as error:
            # Every replica hears it; the one whose acknowledgement counts does the work.
            log.info("Leaving an interaction alone: %s", error)
            return
        await apologise_on_failure(self._pass_on(interaction, data, respond), respond)
        if not (is_click or respond.used):
            with suppress(DiscordError), translated():
                await interaction.delete_original_response()

    async def _pass_on(
        self, interaction: discord.Interaction, data: Json, respond: _PrivateReply
    ) -> None:
        who, request = person(interaction.user), str(interaction.id)
        action, _, value = data.get("custom_id", "").partition(":")
        typed = _typed(data.get("components", []))
        if interaction.type is discord.InteractionType.component or action in (
            REPLY_ACTION,
            APPROVE_ACTION,
        ):
            place = await self._place(interaction)
            await self._inbox.click(Click(place, who, action, value, respond, request, **typed))
        elif data.get("type") == _MESSAGE_MENU:
            target = await self._channels.read(_target(interaction, data))
            await self._inbox.receive(by_shortcut(target, who, request))
        elif interaction.type is discord.InteractionType.modal_submit:
            if message := await self._approved_message(data):
                private = _is_private(interaction)
                await self._inbox.approve(
                    Approval(message, who, respond=respond, id=request, private=private, **typed)
                )
            else:
                await respond(Post(wording.APPROVE_LOST))
        else:
            chosen = (data.get("options") or [{"name": "help"}])[0]
            argument = " ".join(str(option["value"]) for option in chosen.get("options", ()))
            place = await self._place(interaction)
            await self._inbox.command(
                Command(place, request, who, chosen["name"], argument.strip(), respond)
            )

    async def _place(self, interaction: discord.Interaction) -> Place:
        channel = interaction.channel
        if isinstance(channel, discord.Thread):
            self._channels.remember(channel.id, channel.parent_id, channel.name)
        return await self._channels.place(interaction.guild_id, interaction.channel_id or 0, None)

    async def _approved_message(self, data: Json) -> Message | None:
        message = self._being_approved.pop(data["custom_id"], None)
        return await self._channels.read(message) if message else None

    async def _form_for(
        self, interaction: discord.Interaction, data: Json
    ) -> discord.ui.Modal | None:
        if data.get("type") == _MESSAGE_MENU and data["name"] == wording.APPROVE:
            custom_id = f"approve:{interaction.id}"
            self._being_approved[custom_id] = target = _target(interaction, data)
            return await self._approval_form(interaction, custom_id, target)
        if interaction.type is not discord.InteractionType.component:
            return None
        action = data["custom_id"].partition(":")[0]
        if action == APPROVE_ACTION:
            return await self._approval_form(interaction, data["custom_id"], None)
        if action == REPLY_ACTION:
            return _form(wording.REPLY, data["custom_id"], [wording.REPLY_FIELD])
        return None

    async def _approval_form(
        self, interaction: discord.Interaction, custom_id: str, target: discord.Message | None
    ) -> discord.ui.Modal:
        async def request() -> FormRequest:
            place, who = await self._place(interaction), person(interaction.user)
            if target is None:
                return FormRequest(place, who, value=custom_id.partition(":")[2])
            message = await self._channels.read(target)
            return FormRequest(message.place, who, message)

        fields = await approval_fields(self._inbox, request, LONGEST_INPUT)
        return _form(wording.APPROVE, custom_id, fields)


def _target(interaction: discord.Interaction, data: Json) -> discord.Message:
    return discord.Message(
        state=interaction._state,
        channel=cast(discord.TextChannel, interaction.channel),
        data=data["resolved"]["messages"][data["target_id"]],
    )


def _form(title: str, custom_id: str, fields: Iterable[wording.Field]) -> discord.ui.Modal:
    form = discord.ui.Modal(title=title, custom_id=custom_id)
    for field in fields:
        box: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
            custom_id=field.name,
            style=discord.TextStyle.paragraph if field.multiline else discord.TextStyle.short,
            default=field.value or None,
            required=field.required,
            max_length=field.longest,
        )
        form.add_item(discord.ui.Label(text=field.label, description=field.hint, component=box))
    form.stop()
    return form


def _is_private(interaction: discord.Interaction) -> bool:
    channel, guild = interaction.channel, interaction.guild
    channel_id = interaction.channel_id or 0
    if isinstance(channel, discord.Thread):
        if channel.is_private():
            return True
        channel_id = channel.parent_id
    if not guild or not (known := guild.get_channel(channel_id)):
        return True
    return not known.permissions_for(guild.default_role).view_channel


def _typed(rows: list[Json]) -> dict[str, str]:
    boxes = [box for row in rows for box in row.get("components") or [row["component"]]]
    return filled_in({box["custom_id"]: box.get("value") for box in boxes})
