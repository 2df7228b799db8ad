"""The blocks of a document that are kept whole, and how an oversized one is cut."""

import re
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from rag.text.markdown import FENCE_LINE, LIST_ITEM, Block, blocks, cells
from rag.text.packing import pack
from rag.text.sentences import cut_sentences

LEAD_IN_CHARACTERS = 300

_PROSE = ("paragraph", "blockquote", "hr")
_LABEL = re.compile(r"\*\*[^*\n]{1,120}(?<![.!?。])\*\*(?: \([^\n]{1,150}\))?")
_BREAKS: tuple[Callable[[str], list[str]], ...] = (
    partial(cut_sentences, any_case=True),
    re.compile(r"(?=\n)").split,
    re.compile(r"(?= )").split,
)


def whole_blocks(document: str) -> list[Block]:
    """A list takes in what is listed, indented or set close below it: steps whose author indented
    their details too little, or changed the bullet, are still one procedure."""
    lines = document.split("\n")
    runs: list[list[Block]] = []
    for block in blocks(document):
        close = lines[block.lines.start - 1].strip()
        belongs = block.kind.endswith("_list") or block.text[:1].isspace() or close
        if runs and runs[-1][0].kind.endswith("_list") and belongs and block.kind != "heading":
            runs[-1].append(block)
        elif block.text:
            runs.append([block])
    return [_as_list(run, lines) if run[0].kind.endswith("_list") else run[0] for run in runs]


def _as_list(run: list[Block], lines: list[str]) -> Block:
    items = [item for block in run if block.kind.endswith("_list") for item in block.children]
    margin = len(run[0].text) - len(run[0].text.lstrip())
    outermost = (item.lines.start for item in items if item.text[: margin + 1].strip())
    starts = [*outermost, run[-1].lines.stop]
    children = [Block("list_item", range(a, b), "\n".join(lines[a:b])) for a, b in pairwise(starts)]
    text = "\n".join(item.text for item in children).rstrip()
    return Block("list", range(starts[0], starts[-1]), text, children)


def is_label(text: str) -> bool:
    """A line in bold, as the readers write the name of a tab, a step or a field."""
    return bool(_LABEL.fullmatch(text.strip()))


def units(run: list[Block], size: int) -> Iterator[str]:
    """What may not be parted: a block or a piece of one, with the words that lead into it.

    Each piece of a long table, list or code block repeats its label.
    """
    lead_in = label = ""
    for block, following in zip(run, [*run[1:], None], strict=False):
        is_prose = block.kind in _PROSE
        pieces = [block.text] if len(block.text) <= size * (2 - is_prose) else cut(block, size)
        label = label if lead_in else ""
        pieces, lead_in = [lead_in + pieces[0], *(label + piece for piece in pieces[1:])], ""
        last = block.text.rpartition("\n")[2]
        ends_open = last.endswith((":", "：", "**")) or is_label(last)
        if is_prose and following and (ends_open or following.kind not in _PROSE):
            is_labelled = ends_open or is_label(pieces[-1].partition("\n")[0])
            if len(pieces[-1]) <= (size if is_labelled else LEAD_IN_CHARACTERS):
                lead_in = pieces.pop() + "\n\n"
                label = next((f"{x}\n\n" for x in block.text.split("\n") if is_label(x)), label)
        yield from filter(None, pieces)


def cut(block: Block, size: int) -> list[str]:
    """Pieces of about `size` characters, each of which is valid Markdown on its own."""
    lines = block.text.split("\n")
    if block.kind == "table":
        header = "\n".join(lines[:2])
        if len(header) <= size and lines[2:]:
            rows = (part for row in lines[2:] for part in _row_parts(row, 2 * size))
            return [f"{header}\n{piece}" for piece in pack(rows, "\n", size)]
    if block.kind == "fence" and len(lines[0]) < size and (fence := FENCE_LINE.match(lines[0])):
        code = lines[1:] if lines[-1].strip().strip(fence[2]) else lines[1:-1]
        parts = (part for line in code for part in pack(_atoms(line, size, 0), "", size))
        return [
            f"{lines[0]}\n{piece}\n{fence[1]}{fence[2]}" for piece in pack(parts, "\n", size)
        ] or [""]
    if block.kind == "list":
        parts = (part for item in block.children for part in _item_parts(item, size))
        return [piece.rstrip() for piece in pack(parts, "\n", size)]
    return _cut_prose(block.text, size)


def _item_parts(item: Block, size: int) -> list[str]:
    """An oversized item is cut at the blocks inside it, which lose one level of indentation."""
    if len(item.text) <= 2 * size:
        return [item.text]
    marker = LIST_ITEM.match(item.text)
    first, _, rest = item.text[marker.end() if marker else 0 :].partition("\n")
    if not marker or marker.end() > 40 or LIST_ITEM.match(first) or re.search("(?m)^ {80}", rest):
        return _cut_prose(item.text, size)  # Nested beyond reason; recursing would not end well.
    parts = list(units(whole_blocks(f"{first}\n{textwrap.dedent(rest)}"), size))
    return [f"{part}\n" for part in (marker[0] + "".join(parts[:1]), *parts[1:])]


def _row_parts(row: str, size: int) -> list[str]:
    """An oversized row becomes several, each with the same first cell and its text in place."""
    if len(row) <= size:
        return [row]
    whole = cells(row)
    columns = [_cut_prose(cell, max(size // len(whole), 100)) for cell in whole]
    depth = max(map(len, columns))
    if len(columns[0]) == 1:
        columns[0] *= depth
    padded = [column + [""] * (depth - len(column)) for column in columns]
    return [f"| {' | '.join(parts)} |" for parts in zip(*padded, strict=True)]


def _cut_prose(text: str, size: int) -> list[str]:
    pieces = (piece.strip() for piece in pack(_atoms(text, size, 0), "", size))
    return [piece for piece in pieces if piece] or [""]


def _atoms(text: str, size: int, level: int) -> Iterator[str]:
    """Sentences; where one is too long its lines, then its words, then runs of characters."""
    if len(text) <= size:
        yield text
    elif level == len(_BREAKS):
        yield from (text[at : at + size] for at in range(0, len(text), size))
    else:
        for part in _BREAKS[level](text):
            yield from _atoms(part, size, level + 1)
