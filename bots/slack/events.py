"""Slack's message payloads, as the desk's messages."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from bots.contract import Message, Place
from bots.slack.api import Json
from bots.slack.groups import Groups

NAME = "slack"
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_PEOPLE = re.compile(r"<(?:@|!subteam\^)(\w+)(?:\|[^<>]*)?>")


@dataclass(frozen=True, slots=True)
class Identity:
    """The bot, as `auth.test` describes it."""

    user_id: str
    bot_id: str
    workspace_url: str

    def wrote(self, message: Json) -> bool:
        return message.get("user") == self.user_id or message.get("bot_id") == self.bot_id

    def link(self, place: Place, ts: str) -> str:
        link = (
            f"{self.workspace_url.rstrip('/')}/archives/{place.channel_id}/p{ts.replace('.', '')}"
        )
        in_thread = place.thread_id not in ("", ts)
        return f"{link}?thread_ts={place.thread_id}&cid={place.channel_id}" if in_thread else link


def place_of(channel: str, team: str, message: Json, *, external: bool = False) -> Place:
    direct = channel.startswith("D") or message.get("channel_type") == "im"
    thread = message.get("thread_ts") or ("" if direct else message.get("ts", ""))
    return Place(NAME, channel, thread, team, direct=direct, external=external)


def sender_ids(payload: Json) -> list[str]:
    """A workflow has no user, and its bot id may differ from one run to the next."""
    return [payload[key] for key in ("user", "workflow_id", "bot_id") if payload.get(key)]


def to_message(payload: Json, place: Place, bot: Identity, groups: Groups) -> Message:
    text = payload.get("text") or ""
    mentioned = set(_PEOPLE.findall(text))
    is_bot = bool(payload.get("bot_id")) or payload.get("user") in (None, "USLACKBOT")
    return Message(
        place=place,
        id=payload["ts"],
        author=groups.person(next(iter(sender_ids(payload)), ""), is_bot=is_bot),
        text=plain_text(text, bot),
        sent_at=datetime.fromtimestamp(float(payload["ts"]), UTC),
        mentions_bot=bot.user_id in mentioned or payload.get("type") == "app_mention",
        mentions_others=bool(mentioned - {bot.user_id}),
        attachments=len(payload.get("files") or ()),
        link=bot.link(place, payload["ts"]),
    )


def plain_text(text: str, bot: Identity) -> str:
    without_bot = re.sub(rf"<@{re.escape(bot.user_id)}(?:\|[^<>]*)?>[,:]? ?", "", text)
    decoded = _TOKEN.sub(lambda token: _readable(token[1], token[2] or ""), without_bot)
    return decoded.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _readable(target: str, label: str) -> str:
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:].removeprefix("subteam^")
    # Slack links what looks like an address; the label is then what the person typed.
    if not label or target.endswith(label):
        return label or target
    return f"{label} ({target})"
