"""Puts other people's words into a Markdown post so that they stay words."""

import re

_INLINE = re.compile(r"[\\`*\[\]~|]|(?<![^\W_])_|_(?![^\W_])")
_LINE_START = re.compile(r"^[ \t]*(?:([#>+=-])|(\d+)([.)])(?=\s|$))?", re.MULTILINE)


def escape(text: str) -> str:
    """Mentions are left to the adapter, which disarms them in every post."""
    return _LINE_START.sub(_escape_line_start, _INLINE.sub(r"\\\g<0>", text))


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in escape(text.strip()).splitlines())


def shorten(text: str, limit: int) -> str:
    """On one line."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def link(label: str, url: str) -> str:
    """Only the label, unless the address is one for a browser."""
    if not url.startswith(("http://", "https://")):
        return escape(label)
    target = re.sub(r"[\s()<>\\]", lambda match: f"%{ord(match[0]):02X}", url)
    return f"[{escape(label)}]({target})"


def _escape_line_start(match: re.Match[str]) -> str:
    sign, number, dot = match.groups()
    return f"\\{sign}" if sign else f"{number}\\{dot}" if number else ""
