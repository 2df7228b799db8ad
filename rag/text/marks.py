"""Citation marks in Markdown: [1], [1][2], [1, 2]. Brackets in code and links are not marks."""

import re
from collections.abc import Callable

from rag.text import markdown

_NUMBERS = r"\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,20}"
MARK = re.compile(
    rf"(?<!\\)\[\^?({_NUMBERS})\](?!\([^\s()]*[/.#][^\s()]*\))|[【［]({_NUMBERS})[】］]"
)
_ADDRESS = re.compile(r"https?://[^\s\[\]?]{1,500}\?[^\s\[\]]{1,500}\[\d+\]=")


def mask_code(text: str) -> str:
    return _ADDRESS.sub(lambda match: "x" * len(match[0]), markdown.mask_code(text))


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
