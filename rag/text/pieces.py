"""Cuts Markdown into the smallest pieces that can be quoted: steps and code are never cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, dropwhile, pairwise, zip_longest

from rag.text.markdown import Block, blocks, plain, shorten, unstruck
from rag.text.sentences import cut_sentences

_LEADS_IN = re.compile(r"[:：][*_]*\s*\Z")
_LABEL = re.compile(r"\*\*[^*\n]+\*\*\s*")
_ANNOUNCES = re.compile(
    r"here(?:['’]s| is) how\b[^:\[`]*|.*(?:다음과|아래와) 같[가-힣]*\.\s*", re.I
)
_SHOWS = re.compile(
    r"\blooks? (?:\w+ ){0,2}like\b|\b(?:see|get) (?:this|the following|something like)\b"
    r"|(?:그림|화면|이미지)[은는] (?:다음과|아래와) 같",
    re.I,
)
_ONLY_POINTS = re.compile(r"here(?:['’]s| is| are)\b|for (?:example|instance):", re.I)
_STATES_A_FACT = re.compile(r"\*\*|[`\d]")
_PROSE = re.compile(r"(?:\*\*(?:Note|Tip|Info)|[A-Z가-힣])\S*(?: \S+){3}")


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    """With the white space after it."""
    within: str = ""
    """The kind of block that it continues; empty if it opens one."""
    table_header: str = ""


def cut_pieces(markdown: str) -> list[Piece]:
    """A lead-in or a label is one piece with what it introduces."""
    cuts = {0: ("", "")}
    for offset, within, header in _cuts(markdown):
        before = markdown[max(cuts) : offset]
        if before.strip() and not (_LEADS_IN.search(before) or _LABEL.fullmatch(before)):
            cuts[offset] = within, header
    return [Piece(markdown[a:b], *cuts[a]) for a, b in pairwise([*cuts, len(markdown)])]


def leads_on(markdown: str) -> bool:
    """It ends by announcing something."""
    last = blocks(markdown)[-1:]
    return any(_announces(block) for block in last)


def without_dangling(markdown: str, *, goes_on: bool = False) -> str:
    """Without the sentences that announce what is not there, such as a picture.

    One that also says something loses only its colon. With `goes_on`, what the last one announces
    will follow.
    """
    lines, found = markdown.split("\n"), blocks(markdown)
    is_last = not goes_on
    for block, following in reversed(list(zip_longest(found, found[1:]))):
        *kept, last = cut_sentences(block.text) or [""]
        then_prose = following and following.kind == "paragraph" and _PROSE.match(following.text)
        if _announces(block) and (is_last or (then_prose and _SHOWS.search(last))):
            points = _SHOWS.search(last) or _ONLY_POINTS.match(last) or _ANNOUNCES.fullmatch(last)
            if (_STATES_A_FACT.search(last) or not points) and not _LABEL.fullmatch(last):
                kept.append(last.rstrip().rstrip(":："))
            rest = "".join(kept).rstrip()
            stop = block.lines.stop if rest or not following else following.lines.start
            lines[block.lines.start : stop] = [rest] if rest else []
            is_last = is_last and not rest
        else:
            is_last = False
    return "\n".join(lines).rstrip() or markdown


def opening(markdown: str, limit: int) -> str:
    """Its first sentences as plain words, from below any tip or label that stands above them."""
    prose = [block for block in blocks(unstruck(markdown)) if block.kind != "fence"]
    body = list(dropwhile(lambda block: _LABEL.fullmatch(block.text.partition("\n")[0]), prose))
    words = plain("\n".join(block.text for block in body or prose))
    fitting = [start for start in accumulate(cut_sentences(words)) if len(start) <= limit]
    return (
        fitting[-1].rstrip() if fitting and len(fitting[-1]) > limit / 3 else shorten(words, limit)
    )


def _announces(block: Block) -> bool:
    if block.kind != "paragraph":
        return False
    return any(
        _LEADS_IN.search(last) or _ANNOUNCES.fullmatch(last)
        for last in cut_sentences(block.text)[-1:]
    )


def _cuts(text: str) -> Iterator[tuple[int, str, str]]:
    lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for block in blocks(text):
        start, end = lines[block.lines.start], lines[block.lines.stop]
        yield start, "", ""
        if block.kind == "paragraph":
            yield from ((offset, block.kind, "") for offset in _sentence_starts(text, start, end))
        elif block.kind == "table":
            rows = [line for line in lines if start < line < end]
            yield from ((row, block.kind, text[start : rows[1]]) for row in rows[2:])
        elif block.kind == "bullet_list":
            yield from ((lines[item.lines.start], block.kind, "") for item in block.children[1:])


def _sentence_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Not those inside bold text or a link's label."""
    for before in accumulate(cut_sentences(text[start:end])[:-1]):
        if not before.count("**") % 2 and before.count("[") == before.count("]"):
            yield start + len(before)
