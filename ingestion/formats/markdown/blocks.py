"""Admonitions, tabs and components lose their markers and the indentation that those bring."""

import re
from dataclasses import dataclass

from ingestion.formats.markdown.components import callout

_ANY_MARKER = re.compile(r":::|///|\n: |!!!|\?\?\?|===[!+]? ?\"|\[!|</")
_COLONS = re.compile(r"([ \t>]*):{3,} *\{?([\w-]*)\}?(?:\[(.*)\])?(?:\{.*\})?(.*)")
_INDENTING = re.compile(r"(?:(?:!!!|\?\?\?\+?) *([\w-]+)[\w -]*|===[!+]? *(?=\"))(?:\"(.*)\")?\s*$")
_ALERT = re.compile(r"([ \t]*> *)\[!(\w+)\][+-]?(.*)")
_SLASHES = re.compile(r"( *)/{3,}(?: +([\w-]+)(?: *\| *(.*))?)?$")
_DEFINITION = re.compile(r": +(?=\S)")
_NUMBERED = re.compile(r"(\d{1,9})[.)] ")
_OPENING_TAG = re.compile(
    r"<([A-Z][\w.]*|div|figure|details|summary|section|aside|[uo]l|p)\b[^<]*(?<!/)>$"
)


@dataclass(slots=True)
class _Container:
    indent: int
    margin: int
    """Where its marker stands once the containers around it are flattened."""
    closing: str = ""
    """The tag that ends it; without one, it ends where its indentation does."""
    content_indent: int | None = None


def flatten_blocks(text: str) -> str:
    if not _ANY_MARKER.search(text):
        return text
    closed_tags = set(re.findall(r"</([\w.]+)>", text))
    lines: list[str] = []
    around: list[_Container] = []
    for line in text.split("\n"):
        words = line.strip()
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        margin = _margin(around, words, indent) if words else 0
        if marker := _DEFINITION.match(words):
            around.append(_Container(indent, margin, content_indent=indent + marker.end()))
            words, indent = words[marker.end() :], indent + marker.end()
        if marker := _INDENTING.match(words):
            around.append(_Container(indent, margin))
            lines.append("")  # Or its label would join the list above.
            kind = marker[1] or ""
            words = callout(kind, marker[2] or "") or callout("", kind.capitalize())
        elif (tag := _OPENING_TAG.match(words)) and tag[1] in closed_tags:
            around.append(_Container(indent, margin, f"</{tag[1]}>"))
        lines.append(_without_marker(" " * margin + words))
    return "\n".join(lines)


def number_steps(text: str) -> str:
    """Authors write `1.` for every step and let the site count, but a quotation has no site."""
    if text.count("1. ") < 2:
        return text
    lines = text.split("\n")
    last: dict[int, int] = {}  # The latest number of each open list, by its indentation.
    for at, line in enumerate(lines):
        if not (words := line.lstrip()):
            continue
        indent, item = len(line) - len(words), _NUMBERED.match(words)
        continues = item or (at and lines[at - 1] and words[0] not in "#-*+")
        last = {i: n for i, n in last.items() if i < indent or (continues and i == indent)}
        if item:
            last[indent] = last.get(indent, 0) + 1 if item[1] == "1" else int(item[1])
            lines[at] = line.replace(item[1], str(last[indent]), 1)
    return "\n".join(lines)


def _margin(around: list[_Container], words: str, indent: int) -> int:
    """Leaves the containers that this line ends, and returns the line's new indentation."""
    while around and not around[-1].closing and indent <= around[-1].indent:
        around.pop()
    if not around:
        return indent
    inner = around[-1]
    if inner.closing and words.startswith(inner.closing):
        return around.pop().margin
    if inner.content_indent is None:
        inner.content_indent = indent
    if (
        inner.closing
        and words.endswith(inner.closing)
        and inner.closing[2:-1] not in words[: -len(inner.closing)]
    ):
        around.pop()
    return inner.margin + max(indent - inner.content_indent, 0)


def _without_marker(line: str) -> str:
    if ":::" in line and (marker := _COLONS.match(line)):
        rest = marker[4].strip().removesuffix(":::")
        return marker[1] + callout(marker[2], marker[3] or rest)
    if marker := _SLASHES.match(line):
        return marker[1] + callout(marker[2] or "", marker[3] or "")
    if "[!" in line and (marker := _ALERT.match(line)):
        return marker[1] + callout(marker[2], marker[3])
    return line.removesuffix(":::") if line.endswith(" :::") else line
