"""Slack's limits on a message, and whom it would ping."""

import html
import re

from tests.standins.chat import units

_TOKEN = re.compile(r"<(?:!subteam\^|!|@)(\w+)")
_LINK = re.compile(r"<([a-z]+:[^|<>]+)[^<>]*>", re.I)
_ADDRESS = re.compile(r"(?:https?://)?[\w-]+\.[a-z]{2,}\S*", re.I)
_BARE = re.compile(r"(?<!\w)@(here|channel|everyone)\b")


def problems(message, *, is_update=False):
    """Each broken rule as (Slack's error code, the reason)."""
    blocks = message.get("blocks") or []
    if not (message.get("text") or blocks):
        yield "no_text", "an empty message"
    if units(message.get("text") or "") > 4000:
        yield "msg_too_long", "text over 4,000"
    if is_update and len((message.get("text") or "").encode()) > 4000:
        yield "msg_too_long", "an update's text over 4,000 bytes"
    if len(blocks) > 50:
        yield "invalid_blocks", "over 50 blocks"
    if _repeats([block["block_id"] for block in blocks if "block_id" in block]):
        yield "invalid_blocks", "a repeated block_id"
    for block in blocks:
        for reason in _block_problems(block):
            yield "invalid_blocks", reason


def _block_problems(block):
    if len(block.get("block_id", "")) > 255:
        yield "block_id over 255"
    if block["type"] == "section":
        if not 1 <= units(block["text"]["text"]) <= 3000:
            yield "section text not within 1 to 3,000"
    elif block["type"] == "actions":
        buttons = block["elements"]
        if not 1 <= len(buttons) <= 25 or _repeats([button["action_id"] for button in buttons]):
            yield "not 1 to 25 buttons with distinct action ids"
        for button in buttons:
            if not 1 <= len(button["text"]["text"]) <= 75:
                yield "label not within 1 to 75"
            if not 1 <= len(button.get("value", "-")) <= 2000:
                yield "value not within 1 to 2,000"
    else:
        yield f"a {block['type']} block, whose limits the stand-in does not know"


def form_problems(view):
    if len(view["title"]["text"]) > 24 or len(view["private_metadata"]) > 3000:
        yield "a form's title or metadata is too long"
    for box in (block["element"] for block in view["blocks"]):
        if not units(box.get("initial_value", "")) <= box["max_length"] <= 3000:
            yield "a box over 3,000, or with more text than it holds"


def _repeats(values):
    return len(set(values)) < len(values)


def _sections(message):
    return [block["text"] for block in message.get("blocks") or [] if block["type"] == "section"]


def shown_text(message):
    return "\n".join(text["text"] for text in _sections(message)) or message.get("text", "")


def pings(message):
    found = _TOKEN.findall(message.get("text") or "")
    for text in _sections(message):
        found += _TOKEN.findall(text["text"])
        found += [] if text.get("verbatim") else _BARE.findall(text["text"])
    return sorted(set(found))


def buttons(message):
    rows = (block for block in message.get("blocks") or [] if block["type"] == "actions")
    return {button["action_id"].split(":")[0]: button for row in rows for button in row["elements"]}


def links(message):
    """Where a click could lead. Slack links bare addresses unless it is told not to."""
    texts = [(text["text"], text.get("verbatim")) for text in _sections(message)]
    found = []
    for text, is_verbatim in texts or [(message["text"], message.get("parse") == "none")]:
        found += _LINK.findall(text)
        found += [] if is_verbatim else _ADDRESS.findall(_LINK.sub(" ", text))
    return [html.unescape(link) for link in found]
