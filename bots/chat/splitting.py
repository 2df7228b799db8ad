"""Cuts a rendered message into parts that fit a platform, each with balanced code fences."""

import re
from collections.abc import Iterator

from rag.text.packing import pack

FENCE = "```"
LONGEST_SPAN = 300
"""Characters of a code span or a link's label that are sure to stay in one part."""

# Links and code spans hold spaces, but break when they are cut at one.
_SPAN = f"{{1,{LONGEST_SPAN}}}"
_WORD = re.compile(
    rf"(?:\\.|<[^<>]{{1,900}}>|\[[^\[\]]{_SPAN}\]\(\S{{1,900}}\)|`[^`]{_SPAN}`|\S)+\s*|\s+"
)
_CHARACTER = re.compile(r"&(?:amp|lt|gt);|\\.|.", re.DOTALL)


def size(text: str) -> int:
    """In UTF-16 units, the strictest way in which a platform may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(text: str, limit: int) -> list[str]:
    """Cuts between paragraphs, else lines, else words. A fence is a line that starts with FENCE."""
    parts: list[str] = []
    for gap, block in _blocks(text):
        if parts and size(parts[-1]) + len(gap) + size(block) <= limit:
            parts[-1] += gap + block
        elif size(block) <= limit:
            parts.append(block)
        elif block.startswith(FENCE):
            parts += _split_code(block, limit)
        else:
            cuts = (cut for line in block.split("\n") for cut in _cut(line, limit))
            parts += pack(cuts, "\n", limit, size)
    return [part.rstrip() for part in parts if part.strip("> \n\t")]


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each paragraph or fenced block, with the line breaks before it."""
    gap = ""
    lines: list[str] = []
    for line in text.split("\n"):
        in_code = bool(lines) and lines[0].startswith(FENCE)
        if lines and not in_code and (not line or line.startswith(FENCE)):
            yield gap, "\n".join(lines)
            gap, lines = "\n", []
        if line or in_code:
            lines.append(line)
        else:
            gap = "\n\n"
        if in_code and line == FENCE:
            yield gap, "\n".join(lines)
            gap, lines = "\n", []
    if lines:
        yield gap, "\n".join(lines)


def _split_code(block: str, limit: int) -> list[str]:
    opening, *lines, _ = block.split("\n")
    room = limit - size(f"{opening}\n\n{FENCE}")
    cuts = (cut for line in lines for cut in _cut_anywhere(line, room))
    return [f"{opening}\n{body}\n{FENCE}" for body in pack(cuts, "\n", room, size) if body.strip()]


def _cut(line: str, limit: int) -> list[str]:
    if size(line) <= limit:
        return [line]
    quote = "> " if line.startswith("> ") else ""
    room = limit - len(quote)
    words = (cut for word in _WORD.findall(line[len(quote) :]) for cut in _cut_anywhere(word, room))
    return [quote + piece for piece in pack(words, "", room, size)]


def _cut_anywhere(text: str, limit: int) -> list[str]:
    return [text] if size(text) <= limit else pack(_CHARACTER.findall(text), "", limit, size)
