"""Citation marks in Markdown: [1], [1][2], [1, 2]. Brackets in code and links are not marks."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

_NUMBERS = r"\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,20}"
MARK = re.compile(
    rf"(?<!\\)\[\^?({_NUMBERS})\](?!\([^\s()]*[/.#][^\s()]*\))|[【［]({_NUMBERS})[】］]"
)
INLINE_CODE = re.compile(r"(?<![`\\])(`{1,3})(?!`)([^\n]{1,1000}?)(?<!`)\1(?!`)")
_ADDRESS = re.compile(r"https?://[^\s\[\]?]{1,500}\?[^\s\[\]]{1,500}\[\d+\]=")
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block"])


def code_blocks(text: str) -> list[range]:
    """The numbers of the lines that each code block takes, fences included."""
    if not re.search(r"```|~~~|^(?: {4}|\t)", text, re.MULTILINE):
        return []
    tokens = _BLOCKS.parse(text.replace("\r", " "))
    return [range(*t.map) for t in tokens if t.type in ("fence", "code_block") and t.map]


def mask_code(text: str) -> str:
    """Of the same length, with an x for each character of code."""
    lines = text.split("\n")
    for block in code_blocks(text):
        lines[block.start : block.stop] = [
            "x" * len(line) for line in lines[block.start : block.stop]
        ]
    masked = INLINE_CODE.sub(lambda match: "x" * len(match[0]), "\n".join(lines))
    return _ADDRESS.sub(lambda match: "x" * len(match[0]), masked)


def numbers_of(mark: re.Match[str]) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", mark[1] or mark[2]):
        numbers += range(int(first), int(last or first) + 1) or [int(first), int(last)]
    return numbers


def cited_numbers(text: str) -> list[int]:
    """Distinct, in order of first use."""
    return list(
        dict.fromkeys(n for mark in MARK.finditer(mask_code(text)) for n in numbers_of(mark))
    )


def replace_marks(text: str, replacement: Callable[[re.Match[str]], str]) -> str:
    if not MARK.search(text):
        return text
    pieces, position = [], 0
    for mark in MARK.finditer(mask_code(text)):
        pieces += [text[position : mark.start()], replacement(mark)]
        position = mark.end()
    return "".join(pieces) + text[position:]


def without_marks(text: str) -> str:
    return re.sub(r"(?<! ) *\0", "", replace_marks(text, lambda _: "\0"))


def escaped(mark: re.Match[str]) -> str:
    """Renders the same, but is no longer a mark."""
    return mark[0].replace("[", "\\[").replace("]", "\\]")
