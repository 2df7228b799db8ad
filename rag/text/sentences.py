"""Where sentences end: in a run of prose, and in Markdown with its items, rows and code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from rag.text.markdown import FENCE_LINE, INLINE_CODE, code_blocks
from rag.text.marks import MARK, cited_numbers, without_marks

_LINE_START = re.compile(r"^[ \t>]*(?:#{1,6} +|[-*+•] +|\**(?:\d{1,3}\.|\(?\d\d?\))\** +)*")
_ITEM_NUMBER = re.compile(r"(?:^|(?<=\s))(\d\d?)[.)] (?=[^\sa-z\d])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|mrs?|ms|dr|st|no|approx|inc|[a-z])|^\W*\d{1,3})\.\Z", re.I | re.M
)
_END = re.compile(
    rf"[.!?](?<![.!?]{{2}})[.!?]*+[\"'”’)*]*+(?: ?(?:{MARK.pattern}))*\.?(?:\s+|\Z|(?=[가-힣]))"
    rf"|[。！？](?:{MARK.pattern})*\s*"
)
_CLAUSE_END = re.compile(r"[,.!?:;~…—\n]+\s*|\s[-–—]\s")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """Without list numbering, and without citation marks where those were looked for."""
    cited: tuple[int, ...] = ()
    line: int = 0
    is_code: bool = False


def cut_sentences(prose: str, *, any_case: bool = False) -> list[str]:
    """Pieces that join to `prose` again, each with its marks and the white space after it.

    A line break alone ends none. With `any_case`, for chat, one may begin in lower case.
    """
    cuts = [0]
    for end in _END.finditer(_masked(prose)):
        before = prose[max(cuts[-1], end.start() - 10) : end.start() + 1]
        goes_on = not any_case and "a" <= prose[end.end() : end.end() + 1] <= "z"
        if "[" in end[0] or end[0][0] in "。！？" or not (goes_on or _ABBREVIATION.search(before)):
            cuts.append(end.end())
    return _cut(prose, cuts)


def cut_clauses(prose: str) -> list[str]:
    """The same, at every comma, colon, dash, stop and line break."""
    return _cut(prose, (end.end() for end in _CLAUSE_END.finditer(prose)))


def split_sentences(text: str, *, marks: bool = False) -> list[Sentence]:
    """Of Markdown. A line also ends one, and a table row or a code block is one."""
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
    body = "\n".join(line for line in lines if not FENCE_LINE.match(line))
    return Sentence(body.strip(), (), start, is_code=True)


def _items(line: str) -> list[str]:
    """Cuts up a list that is written on one line: "Do this: 1. Sign in 2. Pay"."""
    runs: list[list[int]] = []
    for number in _ITEM_NUMBER.finditer(_masked(line)):
        if number[1] == "1":
            runs.append([number.start()])
        elif runs and int(number[1]) == len(runs[-1]) + 1:
            runs[-1].append(number.start())
    # "The limit is 1. On Pro it is 2. Ask us." counts too, but opens no list.
    lists = (run for run in runs if len(run) > 1 + line[max(run[0] - 2, 0) : run[0]][:1].isalpha())
    return _cut(line, (start for run in lists for start in run))


def _cut(text: str, cuts: Iterable[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end]


def _split_line(line: str) -> list[str]:
    return [part.strip() for part in ([line] if line.startswith("|") else cut_sentences(line))]


def _masked(prose: str) -> str:
    return INLINE_CODE.sub(lambda code: "x" * len(code[0]), prose) if "`" in prose else prose


def _without_empty(sentences: list[Sentence]) -> list[Sentence]:
    """A mark on a line of its own belongs to what stands before it."""
    kept: list[Sentence] = []
    for sentence in sentences:
        if re.search(r"[^\W_]", sentence.text):
            kept.append(sentence)
        elif kept and sentence.cited:
            cited = dict.fromkeys(kept[-1].cited + sentence.cited)
            kept[-1] = replace(kept[-1], cited=tuple(cited))
    return kept
