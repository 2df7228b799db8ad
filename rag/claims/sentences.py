"""Splits Markdown into sentences, list items, table rows and code blocks."""

import re
from dataclasses import dataclass

from rag.text.marks import MARK, cited_numbers, code_blocks, mask_code, without_marks

_LINE_START = re.compile(r"^[ \t>]*(?:#{1,6} +|[-*+•] +|\**\(?\d{1,3}[.)]\** +)*")
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(?:```|~~~)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|mrs?|ms|dr|st|no|approx|inc|[a-z])|^\W*\d{1,3})\.$", re.I
)
_SENTENCE_END = re.compile(
    rf"(?:[.!?]+[\"'”’)*]*(?: ?(?:{MARK.pattern}))*\.?(?= +[^\sa-z]|[가-힣])|[。！？](?:{MARK.pattern})*)"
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
                for part in _split_line(_LINE_START.sub("", line))
            ]
    return _without_empty(sorted(found, key=lambda sentence: sentence.line))


def _code(lines: list[str], start: int) -> Sentence:
    body = "\n".join(line for line in lines if not _FENCE.match(line))
    return Sentence(body.strip(), (), start, is_code=True)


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
