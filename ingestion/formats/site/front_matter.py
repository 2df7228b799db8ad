"""The YAML, TOML or JSON fields at the top of a page, and what they say of who may read it."""

import json
import re
import tomllib
from collections import deque
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache

import yaml

from ingestion.formats.visibility import why_not_public

Fields = dict[str, str]
"""Names are in lower case, and nested ones joined by dots. A list has an item on each line."""

MAX_CHARACTERS = 500_000
MAX_VALUES = 20_000

OPENING = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe)?[\s\0]*+(?:[-+]\0?){3}")
"""How a file with front matter begins, in UTF-8 or UTF-16."""

_BLOCK = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_JSON_BLOCK = re.compile(r'\s*+()(\{\n\s*+".*?^\})[ \t]*$', re.S | re.M)
_FIELD = re.compile(r"""^ ?(?:  ?(?="))?["']?([\w.-]+)["']? *[:=](.*)$""", re.M)
_SCRIPT_FIELD = re.compile(r"""\b(\w++): *+(\[[^\[\]]*+\]|'[^'\n]*+'|"[^"\n]*+")""")
_OFF = ("", "false", "no", "off", "0")
_HIDING = ("unlisted", "noindex", "password", "if", "protected", "authenticated", "login_required")
_NAMING_READERS = ("groups", "roles", "allowed_groups", "allowed_roles")
_PUBLIC_STATUSES = (
    *("new", "updated", "deprecated", "stable", "beta", "alpha", "experimental", "preview", "ga"),
    *("users", "developer", "developers", "beginners"),
)
_STARTS = ("publishdate", "pubdate", "publish_date", "published")
_ENDS = ("expirydate", "unpublishdate", "expiry_date", "expires")


def split(text: str) -> tuple[Fields, str]:
    """The fields, and the text below them."""
    block = _BLOCK.match(text) or _JSON_BLOCK.match(text)
    if not block or (block[2].strip() and not _FIELD.search(block[2])):
        return {}, text
    suffix = {"+++": ".toml", "---": ".yaml", "": ".json"}[block[1]]
    return dict(fields_in(block[2], suffix)), text[block.end() :]


@lru_cache(maxsize=64)
def parse(text: str, name: str) -> object:
    """By the end of the file's name. None if it is damaged or too long."""
    try:
        if len(text) > MAX_CHARACTERS:
            return None
        if name.endswith((".yml", ".yaml")):
            # libyaml is quicker, but deep nesting overflows its stack.
            return yaml.load(text, yaml.CBaseLoader if len(text) < 1000 else yaml.BaseLoader)
        if name.endswith(("js", "ts")):
            # A script is never run: only its plain strings and lists of them are read.
            found = _SCRIPT_FIELD.findall(text)
            return [{key: re.findall(r"""["']([^"'\n]*)["']""", value)} for key, value in found]
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def fields_in(text: str, name: str) -> Fields:
    parsed = parse(text, name)
    if not isinstance(parsed, dict | list):
        # An unquoted colon in a title is common, and must not hide `draft: true`.
        parsed = {
            key: value.partition(" #")[0].strip().strip("\"',")
            for key, value in _FIELD.findall(text)
        }
    return flatten(parsed)


def flatten(parsed: object) -> Fields:
    """Outer values first, and only so many: YAML's aliases can stand for billions."""
    values: dict[str, list[str]] = {}
    waiting, room = deque([("", parsed)]), MAX_VALUES
    while waiting:
        name, value = waiting.popleft()
        if not isinstance(value, dict | list):
            if name and value not in (None, "null", "~"):
                text = str(value).lower() if isinstance(value, bool) else str(value).strip()
                room -= len(text) // 200  # An alias repeats a long text too.
                values.setdefault(name[1:], []).append(text if room >= 0 else text[:200])
        elif (room := room - len(value)) >= 0 or not name:
            if isinstance(value, dict):
                waiting += [(f"{name}.{key}".lower()[:200], item) for key, item in value.items()]
            else:
                waiting += [(name, item) for item in value]
    return {name: "\n".join(items) for name, items in values.items()}


def below(fields: Fields, key: str) -> Fields:
    return {name[len(key) :]: value for name, value in fields.items() if name.startswith(key)}


def title(fields: Fields) -> str:
    return " ".join(fields.get("title", "").split())


def slug(fields: Fields, names: Iterable[str] = ("permalink", "slug", "id")) -> str:
    return next((fields[name] for name in names if fields.get(name)), "")


def is_on(fields: Fields, name: str) -> bool:
    return fields.get(name, "").lower() not in _OFF


def why_hidden(fields: Fields, holds_future_pages: bool = True) -> str:
    """The reason for the report; empty if the page is published for everyone."""
    fields, now = below(fields, "params.") | fields, datetime.now(UTC)
    if is_on(fields, "draft"):
        return "draft"
    for name in (*_HIDING, *(() if is_on(fields, "public") else _NAMING_READERS)):
        if is_on(fields, name):
            return f"marked {name}"
    if re.search(r"(?i)(?<![\w:-])(?:noindex|none)\b", fields.get("robots", "")):
        return "marked noindex"
    for name in (*_STARTS, *["date"] * holds_future_pages):
        if (moment := _moment(fields, name)) and moment > now:
            return f"not published before {moment:%Y-%m-%d}"
    for name in _ENDS:
        if (moment := _moment(fields, name)) and moment <= now:
            return f"expired on {moment:%Y-%m-%d}"
    statuses = (
        (name, value)
        for name, values in fields.items()
        # MkDocs names parts of the layout in `hide`, and Hugo takes a date for `published`.
        if (name != "hide" or values.lower() in ("true", "yes")) and not _moment(fields, name)
        for value in values.split("\n")
    )
    return why_not_public(statuses, _PUBLIC_STATUSES)


def is_headless(fields: Fields) -> bool:
    """Hugo builds no page from it, but other pages may include it."""
    renders = (fields.get(f"{key}.render", "") for key in ("build", "_build"))
    return is_on(fields, "headless") or any(how in ("never", "link", "false") for how in renders)


def expires(fields: Fields) -> bool:
    return any(_moment(fields, name) for name in _ENDS)


def _moment(fields: Fields, name: str) -> datetime | None:
    text = fields.get(name, "")
    for spelling in (re.sub(r" (?=[+-]\d)", "", text), text[:10]):
        try:
            moment = datetime.fromisoformat(spelling)
        except ValueError:
            continue
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
