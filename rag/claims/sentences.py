"""Splits Markdown into sentences, list items, table rows and code blocks."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rag.text.marks import MARK, cited_numbers, code_blocks, mask_code, without_marks

_LINE_START = re.compile(r"^[ \t>]*(?:#{1,6} +|[-*+•] +|\**(?:\d{1,3}\.|\(?\d\d?\))\** +)*")
_ITEM_NUMBER = re.compile(r"(?:^|(?<=\s))(\d\d?)[.)] (?=[^\sa-z\d])")
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(?:```|~~~)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|mrs?|ms|dr|st|no|approx|inc|[a-z])|^\W*\d{1,3})\.$", re.I
)
_SENTENCE_END = re.compile(
    rf"(?:(?<![.!?])[.!?]+[\"'”’)*]*(?: ?(?:{MARK.pattern}))*\.?(?= +[^\sa-z]|[가-힣])"
    rf"|[。！？](?:{MARK.pattern})*)"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """Without list numbering, and without citation marks where those were looked for."""
    cited: tuple[int, ...] = ()
    line: int = 0
    is_code: bool = False


def split_sentences(text: str, *, marks: bool = False) -> list[Sentence]:
    lines = text.split("\n")
    blocks = code_blocks(text)
    code = {number for block in blocks for number in block}
    found = [_code(lines[block.start : block.stop], block.start) for block in blocks]
    for number, line in enumerate(lines):
        if number not in code:
            found += [
                Sentence(without_marks(part).strip(), tuple(cited_numbers(part)), number)
                if marks
                else Sentence(part, (), number)
                for item in _items(line)
                for part in _split_line(_LINE_START.sub("", item))
            ]
    return _without_empty(sorted(found, key=lambda sentence: sentence.line))


def _code(lines: list[str], start: int) -> Sentence:
    body = "\n".join(line for line in lines if not _FENCE.match(line))
    return Sentence(body.strip(), (), start, is_code=True)


def _items(line: str) -> list[str]:
    """Cuts up a list that is written on one line: "Do this: 1. Sign in 2. Pay"."""
    runs: list[list[int]] = []
    for number in _ITEM_NUMBER.finditer(mask_code(line)):
        if number[1] == "1":
            runs.append([number.start()])
        elif runs and int(number[1]) == len(runs[-1]) + 1:
            runs[-1].append(number.start())
    # "The limit is 1. On Pro it is 2. Ask us." counts too, but opens no list.
    lists = (run for run in runs if len(run) > (2 if line[: run[0]][-2:-1].isalpha() else 1))
    cuts = [0, *(start for run in lists for start in run), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]


def _split_line(line: str) -> list[str]:
    parts, start = [], 0
    if not line.startswith("|"):
        for end in _SENTENCE_END.finditer(mask_code(line)):
            before = line[max(start, end.start() - 10) : end.start() + 1]
            if "[" in end[0] or not _ABBREVIATION.search(before):
                parts.append(line[start : end.end()].strip())
                start = end.end()
    return [*parts, line[start:].strip()]


def _without_empty(sentences: list[Sentence]) -> list[Sentence]:
    """A mark on a line of its own belongs to what stands before it."""
    kept: list[Sentence] = []
    for sentence in sentences:
        if re.search(r"[^\W_]", sentence.text):
            kept.append(sentence)
        elif kept and sentence.cited:
            last = kept[-1]
            kept[-1] = Sentence(last.text, last.cited + sentence.cited, last.line, last.is_code)
    return kept
