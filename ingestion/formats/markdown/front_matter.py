"""The YAML or TOML fields at the top of a page."""

import re
import tomllib

import yaml

Fields = dict[str, str]

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,20000}?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^([\w.-]+) *[:=](.*)$", re.M)


def split(text: str) -> tuple[Fields, str]:
    """The plain-valued fields, with lower-case names, and the text below them."""
    block = _BLOCK.match(text)
    if not block or (block[2].strip() and not _FIELD.search(block[2])):
        return {}, text
    return _parse(block[2], is_toml=block[1] == "+++"), text[block.end() :]


def _parse(block: str, is_toml: bool) -> Fields:
    try:
        fields = tomllib.loads(block) if is_toml else yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        # An unquoted colon in a title is common, and must not hide `draft: true`.
        fields = {name: value.strip().strip("\"'") for name, value in _FIELD.findall(block)}
    return {
        name.lower(): str(value).strip()
        for name, value in fields.items()
        if isinstance(value, str | int)
    }


def title(fields: Fields) -> str:
    return " ".join(fields.get("title", "").split())


def slug(fields: Fields) -> str:
    return next((fields[name] for name in ("permalink", "slug", "id") if fields.get(name)), "")


def is_draft(fields: Fields) -> bool:
    hidden = any(fields.get(name, "").lower() in ("true", "yes") for name in ("draft", "private"))
    return hidden or fields.get("published", "").lower() in ("false", "no")
