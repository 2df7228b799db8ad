"""A post as Slack messages, in mrkdwn and Block Kit."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from uuid import uuid4

from bots.chat.markup import Dialect, disarm, render
from bots.chat.splitting import split
from bots.chat.wording import Field
from bots.contract import Button, Post
from bots.slack.api import Json
from rag.text.catalogue import say
from rag.text.markdown import shorten

ASK_ACTION = "ask_suggested"
LONGEST_INPUT = 3000
MARKER_EVENT = "citedesk_post"
MOST_BUTTONS = 25
UPDATE_BYTES = 4000
_SOFT_HYPHEN = "\u00ad"
_STYLE_MARKS = {"strong": "*", "em": "_", "s": "~"}
_ACCIDENTAL_STYLE = re.compile(r"(?<!\w)([*_~])(?=\S)(?=[^\n]{1,300}?\1(?!\w))")


def _entities(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape(text: str) -> str:
    # mrkdwn has no escape, but a mark that follows a soft hyphen opens nothing.
    return _ACCIDENTAL_STYLE.sub(rf"{_SOFT_HYPHEN}\1", _entities(disarm(text)))


MRKDWN = Dialect(
    limit=2900,  # A section holds 3,000; the rest is for a ping.
    bullet="•",
    highlights_code=False,
    escape=_escape,
    verbatim=_entities,
    style=lambda kind, text: f"{_STYLE_MARKS[kind]}{text}{_STYLE_MARKS[kind]}",
    link=lambda label, url: f"<{url}|{_escape(label)}>" if label else f"<{url}>",
    code_span=lambda code: "`" + code.replace("`", "ˋ") + "`",
)


def messages(post: Post, thread: str = "") -> list[Json]:
    """Each message has a marker by which it is found again, and only the last has buttons."""
    texts = render(post, MRKDWN)
    if re.fullmatch(r"[SUW][A-Z0-9]+", post.ping):
        ping = f"<!subteam^{post.ping}>" if post.ping.startswith("S") else f"<@{post.ping}>"
        texts[0] = f"{ping}\n{texts[0]}"
    digest = hashlib.sha256((post.key or uuid4().hex).encode()).hexdigest()[:24]
    parts = [_message(text, f"{digest}.{number}@{thread}") for number, text in enumerate(texts)]
    if post.buttons:
        buttons = [_button(n, button) for n, button in enumerate(post.buttons[:MOST_BUTTONS])]
        parts[-1]["blocks"].append({"type": "actions", "elements": buttons})
    return parts


def marker_of(message: Json) -> str:
    """From the metadata, which a plain-text post keeps, or else from the first block."""
    payload = (message.get("metadata") or {}).get("event_payload") or {}
    blocks = message.get("blocks") or [{}]
    return str(payload.get("marker") or blocks[0].get("block_id") or "")


def intended_thread(message: Json) -> str:
    return marker_of(message).partition("@")[2]


def _message(text: str, marker: str) -> Json:
    section = {
        "type": "section",
        "block_id": marker,
        "text": {"type": "mrkdwn", "text": text, "verbatim": True},
        "expand": True,
    }
    metadata = {"event_type": MARKER_EVENT, "event_payload": {"marker": marker}}
    # `parse` and `verbatim` keep Slack from linking what merely looks like an address.
    return {"text": text, "parse": "none", "blocks": [section], "metadata": metadata}


def for_update(message: Json) -> Json:
    """An update counts its text in bytes, of which a UTF-16 unit takes up to three."""
    if len(message["text"].encode()) <= UPDATE_BYTES:
        return message
    return message | {"text": split(message["text"], UPDATE_BYTES // 3 - 2)[0] + "\n…"}


def _button(position: int, button: Button) -> Json:
    return {
        "type": "button",
        "action_id": f"{button.action}:{position}",  # Unique within its block.
        "text": _label(shorten(button.label, 75)),
        **({"value": button.value} if button.value else {}),
    }


def _label(text: str) -> Json:
    return {"type": "plain_text", "text": text}


def home_view(post: Post, questions: Sequence[str], conversation: str) -> Json:
    """A click on it names no channel, so the view keeps the person's direct conversation."""
    blocks = [block for part in messages(post) for block in part["blocks"]]
    if questions:
        asks = [_button(n, Button(ASK_ACTION, text, text)) for n, text in enumerate(questions)]
        hint = {"type": "section", "text": _label(say("try_asking", post.language))}
        blocks += [hint, {"type": "actions", "elements": asks}]
    return {"type": "home", "private_metadata": conversation, "blocks": blocks}


def form(callback: str, title: str, submit: str, fields: Iterable[Field], about: str) -> Json:
    """`about` comes back with the form, so any replica can take it."""
    return {
        "type": "modal",
        "callback_id": callback,
        "private_metadata": about,
        "title": _label(title),
        "submit": _label(submit),
        "blocks": [_field(field) for field in fields],
    }


def _field(field: Field) -> Json:
    box = {
        "type": "plain_text_input",
        "action_id": field.name,
        "max_length": field.longest,
        "multiline": field.multiline,
        **({"initial_value": field.value} if field.value else {}),
    }
    return {
        "type": "input",
        "block_id": field.name,
        "optional": not field.required,
        "label": _label(field.label),
        "hint": _label(field.hint),
        "element": box,
    }
