"""Slash commands, buttons and the approval form."""

import json
import logging
from dataclasses import replace

from bots.chat.private import attend
from bots.chat.wording import APPROVE_LOST
from bots.contract import Approval, Click, Command, Inbox, Place, Post
from bots.slack.api import Json, SlackApi, SlackError
from bots.slack.blocks import approval_form
from bots.slack.events import Identity, place_of, plain_text, to_message
from bots.slack.groups import Groups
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
        command = Command(
            place=await self._with_sharing(place_of(channel, body.get("team_id", ""), {})),
            id=body.get("trigger_id") or body["response_url"],
            person=self._groups.person(user),
            name=name.lower(),
            argument="".join(argument),
            respond=respond,
        )
        await attend(self._inbox.command(command), respond)

    async def click(self, body: Json) -> None:
        # A private message is described only by its container.
        message = body.get("message") or body.get("container") or {}
        place = await self._with_sharing(_place(body, message))
        respond = self._respond(body, place, message)
        pressed = body["actions"][0]
        action, value = pressed["action_id"].partition(":")[0], pressed.get("value", "")
        person = self._groups.person(body["user"]["id"])
        click = Click(place, person, action, value, respond, body.get("trigger_id", ""))
        await attend(self._inbox.click(click), respond)

    async def open_form(self, body: Json) -> None:
        message = body["message"]
        about = {
            "channel": {"id": body["channel"]["id"]},
            "response_url": body.get("response_url", ""),
            "message": {key: message[key] for key in ("ts", "thread_ts") if key in message},
        }
        form = approval_form(json.dumps(about))
        await self._api.once("views.open", trigger_id=body["trigger_id"], view=form)

    async def submit_form(self, body: Json) -> None:
        body = body | json.loads(body["view"]["private_metadata"])
        place = await self._with_sharing(_place(body, body["message"]))
        respond = self._respond(body, place, body["message"])
        await attend(self._approve(body, place, respond), respond)

    async def _approve(self, body: Json, place: Place, respond: PrivateReply) -> None:
        payload = await self._read(place, body["message"]["ts"])
        if payload is None:
            await respond(Post(APPROVE_LOST))
            return
        values = body["view"]["state"]["values"]
        question, expires_in = (
            (values[name][name].get("value") or "").strip() for name in ("question", "expires_in")
        )
        message = to_message(payload, place, self._bot, self._groups)
        person, form = self._groups.person(body["user"]["id"]), body["view"]["id"]
        private = await self._is_private(place)
        await self._inbox.approve(
            Approval(message, person, question, expires_in, respond, form, private)
        )

    async def _is_private(self, place: Place) -> bool:
        if place.direct:
            return True
        try:
            info = await self._api.call("conversations.info", channel=place.channel_id)
        except SlackError as error:
            log.warning("%s", error)
            return True
        return bool((info.get("channel") or {}).get("is_private", True))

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

    async def _with_sharing(self, place: Place) -> Place:
        """Unlike an event, an interaction does not say whether its channel is shared."""
        if place.direct:
            return place
        try:
            info = await self._api.call("conversations.info", channel=place.channel_id)
        except SlackError as error:
            # When in doubt it is shared. Where the bot is no member, it cannot post anyway.
            log.warning("%s", error)
            return replace(place, external=error.kind == "retry" or error.code == "missing_scope")
        return replace(place, external=bool((info.get("channel") or {}).get("is_ext_shared")))


def _place(body: Json, message: Json) -> Place:
    return place_of(body["channel"]["id"], (body.get("team") or {}).get("id", ""), message)
