"""Discord's limits on messages and commands, and whom a message would ping."""

import re

import regex

from tests.standins.chat import units

MENTION = re.compile(r"<@([!&]?)(\d+)>")
_LINK = re.compile(
    r"\\[^\w\s]|```.+?```|(`+).*?[^`]\1(?!`)"
    r"|\[(?P<label>[^\[\]]*)\]\((?P<masked>[^\s()]+)\)"
    r"|<(?P<wrapped>[^:\s>\u200b]+:/[^\s>]+|(?:mailto|tel|sms):[^\s>]+|[\w.+-]+@[\w.-]+)>"
    r"|(?P<bare>(?:(?:https?|steam)://|discord\.gg/|discord(?:app)?\.com/invite/)[^\s<]+)",
    re.DOTALL | re.IGNORECASE,
)
_UNMASKABLE = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}|[\u20e3\\]|://|<@")


def problems(message):
    if not 1 <= units((message.get("content") or "").strip()) <= 2000:
        yield "content not within 1 to 2,000"
    if len(str(message.get("nonce", ""))) > 25:
        yield "nonce over 25"
    rows = message.get("components") or []
    if len(rows) > 5 or any(not 1 <= len(row["components"]) <= 5 for row in rows):
        yield "over 5 rows, or not 1 to 5 buttons in a row"
    found = [button for row in rows for button in row["components"]]
    if len({button["custom_id"] for button in found}) < len(found):
        yield "a repeated custom_id"
    if any(len(button["custom_id"]) > 100 or len(button["label"]) > 80 for button in found):
        yield "custom_id over 100 or label over 80"


def form_problems(form):
    if len(form["title"]) > 45 or len(form["custom_id"]) > 100 or len(form["components"]) > 5:
        yield "a form's title, id or number of boxes"
    for label in form["components"]:
        box = label["component"]
        if len(label["label"]) > 45 or len(label.get("description", "")) > 100:
            yield "a label over 45, or its description over 100"
        if not units(box.get("value", "")) <= box["max_length"] <= 4000:
            yield "a box over 4,000, or with more text than it holds"


def command_problems(command):
    if len(command.get("options", ())) > 25:
        yield "over 25 options"
    is_menu = command.get("type") == 3 and "description" not in command
    if not re.fullmatch(r".{1,32}" if is_menu else r"[a-z_-]{1,32}", command["name"]):
        yield f"the name {command['name']}"
    if not is_menu and not 1 <= len(command["description"]) <= 100:
        yield f"the description of {command['name']}"
    for option in command.get("options", ()):
        yield from command_problems({**option, "type": None})


def pings(message):
    allowed = message.get("allowed_mentions") or {"parse": ["everyone", "roles", "users"]}
    content, parsed = message.get("content") or "", allowed.get("parse", ())
    found = re.findall(r"@(everyone|here)", content) if "everyone" in parsed else []
    for mark, target in MENTION.findall(content):
        kind = "roles" if mark == "&" else "users"
        if kind in parsed or target in map(str, allowed.get(kind, ())):
            found.append(target)
    if "message_reference" in message and allowed.get("replied_user", "everyone" in parsed):
        found.append("the author of the message replied to")
    return sorted(set(found))


def buttons(message):
    found = (button for row in message.get("components") or [] for button in row["components"])
    return dict(button["custom_id"].split(":", 1) for button in found)


def links(content):
    """Where a click could lead, outside code."""
    return [found[found.lastgroup] for found in _LINK.finditer(content) if found.lastgroup]


def broken_links(content):
    """Masked links that show raw, or with their backslashes."""
    masked = (found for found in _LINK.finditer(content) if found["masked"])
    return [found[0] for found in masked if _UNMASKABLE.search(found["label"])]
