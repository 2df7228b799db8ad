"""The blocks of plain Markdown, and how an oversized one is cut."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ingestion.formats.markdown.code import FENCE, LIST_ITEM, fence_end

Kind = Literal["heading", "paragraph", "list", "table", "code"]

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+\S")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+$")
_BREAKS = (re.compile(r"(?<=[.!?。])(?<!\d\.)(?=\s)"), re.compile(r"(?=\n)"), re.compile(r"(?= )"))


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str


def parse_blocks(text: str) -> Iterator[Block]:
    lines, at = text.split("\n"), 0
    while at < len(lines):
        if not lines[at].strip():
            at += 1
            continue
        kind = _kind(lines, at)
        end = _end(kind, lines, at)
        yield Block(kind, "\n".join(lines[at:end]).rstrip())
        at = end


def cut(block: Block, size: int) -> list[str]:
    """Pieces of about `size` characters, each of which is valid Markdown on its own."""
    lines = block.text.split("\n")
    if block.kind == "table":
        header = "\n".join(lines[:2])
        if len(header) <= size and lines[2:]:
            rows = (part for row in lines[2:] for part in _row_parts(row, 2 * size))
            return [f"{header}\n{piece}" for piece in _join(rows, "\n", size)]
    if block.kind == "code" and (fence := FENCE.match(lines[0])) and len(lines[0]) < size:
        code = lines[1 : fence_end(lines, 0)]
        parts = (part for line in code for part in _join(_atoms(line, size, 0), "", size))
        return [
            f"{lines[0]}\n{piece}\n{fence[1]}{fence[2]}" for piece in _join(parts, "\n", size)
        ] or [""]
    if block.kind == "list":
        parts = (part for item in _items(lines) for part in _item_parts(item, size))
        return [piece.rstrip() for piece in _join(parts, "\n", size)]
    return _cut_prose(block.text, size)


def _kind(lines: list[str], at: int) -> Kind:
    line = lines[at]
    if _HEADING.match(line):
        return "heading"
    if LIST_ITEM.match(line):
        return "list"
    if _is_fence(line):
        return "code"
    if "|" in line and at + 1 < len(lines) and _TABLE_RULE.match(lines[at + 1]):
        return "table"
    return "paragraph"


def _is_fence(line: str) -> bool:
    return ("```" in line or "~~~" in line) and FENCE.match(line) is not None


def _end(kind: Kind, lines: list[str], start: int) -> int:
    if kind == "code":
        return fence_end(lines, start) + 1
    if kind == "list":
        return _list_end(lines, start)
    at = start + 1
    while kind != "heading" and at < len(lines) and lines[at].strip():
        continues = "|" in lines[at] if kind == "table" else _kind(lines, at) == "paragraph"
        if not continues:
            break
        at += 1
    return at


def _list_end(lines: list[str], at: int) -> int:
    after_gap = False
    while at < len(lines):
        line = lines[at]
        if line.strip():
            is_outside = not line[0].isspace() and not LIST_ITEM.match(line)
            if _HEADING.match(line) or (is_outside and after_gap):
                break
            if _is_fence(line):
                at = fence_end(lines, at)
        after_gap = not line.strip()
        at += 1
    return at


def _items(lines: list[str]) -> Iterator[str]:
    margin = len(lines[0]) - len(lines[0].lstrip())
    start = at = 0
    while at < len(lines):
        if at > start and LIST_ITEM.match(lines[at]) and lines[at][: margin + 1].strip():
            yield "\n".join(lines[start:at])
            start = at
        at = fence_end(lines, at) + 1 if _is_fence(lines[at]) else at + 1
    yield "\n".join(lines[start:])


def _item_parts(item: str, size: int) -> list[str]:
    """An oversized item is cut at the blocks inside it, which lose one level of indentation."""
    marker = LIST_ITEM.match(item)
    if len(item) <= 2 * size or not marker:
        return [item]
    first, _, rest = item[marker.end() :].partition("\n")
    if marker.end() > 40 or LIST_ITEM.match(first) or re.search(r"^ {80}", rest, re.M):
        return _cut_prose(item, size)  # Nested beyond reason; recursing would not end well.
    parts = []
    for block in parse_blocks(f"{first}\n{textwrap.dedent(rest)}"):
        parts += [block.text] if len(block.text) <= 2 * size else cut(block, size)
    return [f"{part}\n" for part in (marker[0] + "".join(parts[:1]), *parts[1:])]


def _row_parts(row: str, size: int) -> list[str]:
    """An oversized row becomes several, each with the same first cell and its text in place."""
    if len(row) <= size:
        return [row]
    cells = re.split(r"(?<!\\)\|", row.strip().strip("|"))
    columns = [_cut_prose(cell, max(size // len(cells), 100)) for cell in cells]
    depth = max(map(len, columns))
    if len(columns[0]) == 1:
        columns[0] *= depth
    padded = [column + [""] * (depth - len(column)) for column in columns]
    return [f"| {' | '.join(parts)} |" for parts in zip(*padded, strict=True)]


def _cut_prose(text: str, size: int) -> list[str]:
    pieces = (piece.strip() for piece in _join(_atoms(text, size, 0), "", size))
    return [piece for piece in pieces if piece] or [""]


def _atoms(text: str, size: int, level: int) -> Iterator[str]:
    """Sentences; where one is too long its lines, then its words, then runs of characters."""
    if len(text) <= size:
        yield text
    elif level == len(_BREAKS):
        yield from (text[at : at + size] for at in range(0, len(text), size))
    else:
        for part in _BREAKS[level].split(text):
            yield from _atoms(part, size, level + 1)


def _join(parts: Iterable[str], separator: str, size: int) -> Iterator[str]:
    taken: list[str] = []
    length = 0
    for part in parts:
        if taken and length + len(part) > size:
            yield separator.join(taken)
            taken, length = [], 0
        taken.append(part)
        length += len(part) + len(separator)
    if taken:
        yield separator.join(taken)
