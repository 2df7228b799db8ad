"""Hands Slack's message events to the desk, before they are acknowledged."""

from collections.abc import Callable
from dataclasses import dataclass

from bots.chat.senders import as_person_if_allowed
from bots.contract import Inbox, Message, Place
from bots.slack.api import Json
from bots.slack.events import Identity, is_spoken, place_of, sender_ids, to_message
from bots.slack.groups import Groups


@dataclass(frozen=True, slots=True)
class Intake:
    inbox: Inbox
    bot: Identity
    groups: Groups
    allowed_bots: frozenset[str]
    heard: Callable[[Message], None]
    echoed: Callable[[str, Json], None]

    async def take(self, body: Json) -> None:
        """Raises if the desk could not store it."""
        event = body.get("event") or {}
        if event.get("type") not in ("message", "app_mention") or not event.get("channel"):
            return
        subtype = event.get("subtype")
        previous = event.get("previous_message") or {}
        if subtype == "message_deleted" and (ts := event.get("deleted_ts")):
            await self.inbox.deleted(_place(body, {**previous, "ts": ts}), ts)
        elif subtype == "message_changed":
            await self._changed(body, event.get("message") or {}, previous)
        elif self.bot.wrote(event):
            self.echoed(event["channel"], event)
        elif message := self.message(event, _place(body, event)):
            self.heard(message)
            # An edited mention comes again as `app_mention`, under its first ts.
            await (self.inbox.edited if "edited" in event else self.inbox.receive)(message)

    async def _changed(self, body: Json, current: Json, previous: Json) -> None:
        if current.get("subtype") == "tombstone" and (ts := current.get("ts")):
            await self.inbox.deleted(_place(body, current), ts)
        # A link preview or a new reply also changes a message.
        elif current.get("text") != previous.get("text") and (
            edit := self.message(current, _place(body, current))
        ):
            await self.inbox.edited(edit)

    def message(self, payload: Json, place: Place) -> Message | None:
        if not is_spoken(payload) or self.bot.wrote(payload):
            return None
        message = to_message(payload, place, self.bot, self.groups)
        return as_person_if_allowed(message, sender_ids(payload), self.allowed_bots)


def _place(body: Json, message: Json) -> Place:
    event = body["event"]
    return place_of(
        event["channel"],
        body.get("team_id") or "",
        {"channel_type": event.get("channel_type"), **message},
        external=bool(body.get("is_ext_shared_channel")),
    )
