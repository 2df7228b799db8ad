"""Slash commands, buttons, message shortcuts and forms."""

import json
import logging
from dataclasses import replace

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
    Place,
    Post,
)
from bots.slack.api import Json, SlackApi, SlackError
from bots.slack.blocks import ASK_ACTION, LONGEST_INPUT, form
from bots.slack.events import Identity, place_of, plain_text, to_message
from bots.slack.groups import Groups
from bots.slack.manifest import APPROVE_CALLBACK
from bots.slack.responding import PrivateReply

log = logging.getLogger(__name__)


class Interactions:
    def __init__(self, api: SlackApi, inbox: Inbox, bot: Identity, groups: Groups) -> None:
        self._api = api
        self._inbox = inbox
        self._bot = bot
        self._groups = groups

    async def command(self, body: Json) -> None:
        name, *argument = plain_text(body.get("text") or "", self._bot).split(None, 1) or ["help"]
        channel, user = body["channel_id"], body["user_id"]
        respond = PrivateReply(self._api, channel, user, body.get("response_url", ""))
        place, _ = await self._describe(place_of(channel, body.get("team_id", ""), {}))
        command = Command(
            place=place,
            id=body.get("trigger_id") or body["response_url"],
            person=self._groups.person(user),
            name=name.lower(),
            argument="".join(argument),
            respond=respond,
        )
        await apologise_on_failure(self._inbox.command(command), respond)

    async def click(self, body: Json) -> None:
        # A private message is described only by its container.
        body = body | {"message": body.get("message") or body.get("container") or {}}
        if (view := body.get("view") or {}).get("type") == "home":
            body["channel"] = {"id": view["private_metadata"]}
        pressed = body["actions"][0]
        action, value = pressed["action_id"].partition(":")[0], pressed.get("value", "")
        if action == REPLY_ACTION:
            about = _about(body, value=value)
            await self._open(
                body, form(action, wording.REPLY, "Send", [wording.REPLY_FIELD], about)
            )
        elif action == APPROVE_ACTION:
            await self._open_approval(body, action, value)
        elif action == ASK_ACTION:
            await self._ask(body, value)
        else:
            await self._click(body, action, value, body.get("trigger_id", ""))

    async def _ask(self, body: Json, question: str) -> None:
        place = _place(body, {"channel_type": "im"})
        person, respond = self._groups.person(body["user"]["id"]), self._respond(body, place, {})
        command = Command(place, body["trigger_id"], person, "ask", question, respond)
        await apologise_on_failure(self._inbox.command(command), respond)

    async def submit_click(self, body: Json) -> None:
        """A form that a button opened."""
        view = body["view"]
        body = body | json.loads(view["private_metadata"])
        await self._click(body, view["callback_id"], body["value"], view["id"], **_typed(view))

    async def _click(self, body: Json, action: str, value: str, request: str, **typed: str) -> None:
        place, _ = await self._describe(_place(body, body["message"]))
        respond = self._respond(body, place, body["message"])
        person = self._groups.person(body["user"]["id"], name=body["user"].get("username", ""))
        click = Click(place, person, action, value, respond, request, **typed)
        await apologise_on_failure(self._inbox.click(click), respond)

    async def answer_this(self, body: Json) -> None:
        place, _ = await self._describe(_place(body, body["message"]))
        respond = self._respond(body, place, body["message"])
        await apologise_on_failure(self._answer(body, place, respond), respond)

    async def _answer(self, body: Json, place: Place, respond: PrivateReply) -> None:
        if await self._is_outside(place):
            await respond(Post(wording.ANSWER_OUTSIDE))
            return
        chosen = to_message(body["message"], place, self._bot, self._groups)
        person = self._groups.person(body["user"]["id"])
        await self._inbox.receive(by_shortcut(chosen, person, body["action_ts"]))

    async def _is_outside(self, place: Place) -> bool:
        """Slack offers a shortcut on every message, also between two people."""
        try:
            await self._api.once("conversations.history", channel=place.channel_id, limit=1)
        except SlackError as error:
            return error.code in ("not_in_channel", "channel_not_found")
        return False

    async def open_form(self, body: Json) -> None:
        await self._open_approval(body, APPROVE_CALLBACK)

    async def _open_approval(self, body: Json, callback: str, value: str = "") -> None:
        async def request() -> FormRequest:
            place, person = _place(body, body["message"]), self._groups.person(body["user"]["id"])
            if callback == APPROVE_ACTION:
                return FormRequest(place, person, value=value)
            message = to_message(body["message"], place, self._bot, self._groups)
            return FormRequest(place, person, message)

        fields = await approval_fields(self._inbox, request, LONGEST_INPUT)
        about = _about(body, value=value)
        await self._open(body, form(callback, wording.APPROVE, "Approve", fields, about))

    async def _open(self, body: Json, view: Json) -> None:
        await self._api.once("views.open", trigger_id=body["trigger_id"], view=view)

    async def submit_form(self, body: Json) -> None:
        body = body | json.loads(body["view"]["private_metadata"])
        place, private = await self._describe(_place(body, body["message"]))
        respond = self._respond(body, place, body["message"])
        await apologise_on_failure(self._approve(body, place, private, respond), respond)

    async def _approve(
        self, body: Json, place: Place, private: bool, respond: PrivateReply
    ) -> None:
        payload = await self._read(place, body["message"]["ts"])
        if payload is None:
            await respond(Post(wording.APPROVE_LOST))
            return
        message = to_message(payload, place, self._bot, self._groups)
        person, view = self._groups.person(body["user"]["id"]), body["view"]
        await self._inbox.approve(
            Approval(
                message, person, respond=respond, id=view["id"], private=private, **_typed(view)
            )
        )

    async def _read(self, place: Place, ts: str) -> Json | None:
        """A form can carry 3,000 characters, which is less than a message."""
        try:
            page = await self._api.call(
                "conversations.replies",
                channel=place.channel_id,
                ts=place.thread_id or ts,
                oldest=ts,
                latest=ts,
                inclusive=True,
            )
        except SlackError as error:
            log.warning("%s", error)
            return None
        return next((message for message in page["messages"] if message["ts"] == ts), None)

    def _respond(self, body: Json, place: Place, message: Json) -> PrivateReply:
        url, thread = body.get("response_url", ""), message.get("thread_ts", "")
        return PrivateReply(self._api, place.channel_id, body["user"]["id"], url, thread)

    async def _describe(self, place: Place) -> tuple[Place, bool]:
        """With whether it is shared, which an interaction does not say; and whether private."""
        if place.direct:
            return place, True
        try:
            info = (await self._api.call("conversations.info", channel=place.channel_id))["channel"]
        except SlackError as error:
            # When in doubt it is shared. Where the bot is no member, it cannot post anyway.
            log.warning("%s", error)
            info = {"is_ext_shared": error.kind == "retry" or error.code == "missing_scope"}
        is_private = bool(info.get("is_private", True))
        return replace(place, external=bool(info.get("is_ext_shared"))), is_private


def _place(body: Json, message: Json) -> Place:
    return place_of(body["channel"]["id"], (body.get("team") or {}).get("id", ""), message)


def _about(body: Json, **more: str) -> str:
    """What a form has to bring back, since its submission names no channel."""
    message = body["message"]
    about = {
        "channel": {"id": body["channel"]["id"]},
        "response_url": body.get("response_url", ""),
        "message": {key: message[key] for key in ("ts", "thread_ts") if key in message},
    }
    return json.dumps(about | more)


def _typed(view: Json) -> dict[str, str]:
    boxes = view["state"]["values"]
    return filled_in({name: box[name].get("value") for name, box in boxes.items()})
