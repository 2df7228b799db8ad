"""Slack's message payloads, as the desk's messages."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from bots.contract import Message, Place
from bots.slack.api import Json
from bots.slack.files import attachment_of
from bots.slack.groups import Groups

NAME = "slack"
_SPOKEN_SUBTYPES = (None, "thread_broadcast", "file_share", "bot_message", "me_message")
_TS = re.compile(r"[0-9]{1,10}(?:\.[0-9]+)?")
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_PEOPLE = re.compile(r"<(?:@|!subteam\^)(\w+)(?:\|[^<>]*)?>")


@dataclass(frozen=True, slots=True)
class Identity:
    """The bot, as `auth.test` describes it."""

    user_id: str
    bot_id: str
    workspace_url: str
    team_id: str = ""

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


def is_spoken(payload: Json) -> bool:
    """Not a join, a change of topic or what a deletion leaves behind."""
    return payload.get("subtype") in _SPOKEN_SUBTYPES and bool(
        _TS.fullmatch(str(payload.get("ts")))
    )


def to_message(payload: Json, place: Place, bot: Identity, groups: Groups) -> Message:
    text = payload.get("text") or ""
    mentioned = set(_PEOPLE.findall(text))
    is_bot = bool(payload.get("bot_id")) or payload.get("user") in (None, "USLACKBOT")
    profile = payload.get("user_profile") or {}
    name = profile.get("display_name") or profile.get("real_name") or payload.get("username") or ""
    files = tuple(map(attachment_of, payload.get("files") or ()))
    return Message(
        place=place,
        id=payload["ts"],
        author=groups.person(next(iter(sender_ids(payload)), ""), is_bot=is_bot, name=name),
        text=plain_text(text, bot),
        sent_at=datetime.fromtimestamp(float(payload["ts"]), UTC),
        mentions_bot=bot.user_id in mentioned or payload.get("type") == "app_mention",
        mentions_others=bool(mentioned - {bot.user_id}),
        attachments=len(files),
        link=bot.link(place, payload["ts"]),
        files=files,
        pointed_at=_shared(payload, place, bot, groups),
        mentioned_ids=frozenset(mentioned - {bot.user_id}),
        own=bot.wrote(payload),
    )


def _shared(payload: Json, place: Place, bot: Identity, groups: Groups) -> Message | None:
    """A forward, or the preview of a link to a message."""
    for shared in payload.get("attachments") or ():
        original = {key: shared.get(key) for key in ("text", "files")}
        original |= {"ts": str(shared.get("ts")), "user": shared.get("author_id")}
        original["username"] = shared.get("author_name")
        if (shared.get("is_share") or shared.get("is_msg_unfurl")) and is_spoken(original):
            origin = place_of(
                shared.get("channel_id") or place.channel_id, place.server_id, original
            )
            return replace(to_message(original, origin, bot, groups), forwarded=True)
    return None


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
