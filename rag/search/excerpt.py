"""Chooses what to quote: the best passage, and a close runner-up where there is room."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from rag.passage import Passage
from rag.quotation import LONGEST_REPLY, quotation
from rag.search.keywords import Keywords
from rag.search.ranking import Ranked
from rag.search.window import best_run
from rag.text.markdown import blocks
from rag.text.sentences import cut_sentences

Part = tuple[Passage, str]

CLOSE = 2.0
"""A passage this near the best one's score is about as likely to hold the answer."""
SAME_ARTICLE = 1.0
MOST_PARTS = 3
LEAST_ROOM = 150
SHARED_ROOM = 850
"""What the best passage is cut to when a close one needs room."""


@dataclass(frozen=True, slots=True)
class _Cut:
    """A place where an excerpt may begin or end."""

    offset: int
    table_header: str = ""


def choose_parts(
    ranked: Sequence[Ranked], keywords: Keywords, margin: float = CLOSE
) -> tuple[Part, ...]:
    best, *others = ranked
    behind = {other.passage: _distance(best, other) for other in others}
    close = sorted((p for p in behind if behind[p] <= margin), key=behind.__getitem__)
    room = SHARED_ROOM if close else LONGEST_REPLY
    parts = [_fit(best.passage, keywords, room, keep_lists=True)]
    for passage in close[: MOST_PARTS - 1]:
        room = LONGEST_REPLY - _length(parts) - len("\n\n")
        if room >= LEAST_ROOM:
            part = _fit(passage, keywords, room, keep_lists=False)
            if _length([part]) <= room and not any(part[1] in text for _, text in parts):
                parts.append(part)
    return tuple(parts)


def _distance(best: Ranked, other: Ranked) -> float:
    # An approved answer may be there because the docs are wrong, so the two are never joined.
    if best.candidate.approved or other.candidate.approved:
        return math.inf
    same_article = other.passage.doc_id == best.passage.doc_id
    if best.candidate.foreign and not same_article:
        return math.inf  # It may be in yet another language.
    return best.score - other.score - SAME_ARTICLE * same_article


def _length(parts: Sequence[Part]) -> int:
    return len(quotation(parts)[0])


def _fit(passage: Passage, keywords: Keywords, room: int, keep_lists: bool) -> Part:
    """Numbered steps and code are never cut, so the result may still be longer than `room`."""
    text = passage.text
    if _length([(passage, text)]) <= room:
        return passage, text
    cuts = [*_cuts(text, keep_lists), _Cut(len(text))]
    pieces = [text[a.offset : b.offset] for a, b in pairwise(cuts)]
    budget = room
    while True:
        start, end = best_run(pieces, passage, keywords, budget)
        part = passage, cuts[start].table_header + "".join(pieces[start:end]).rstrip()
        excess = _length([part]) - room
        if excess <= 0 or end - start == 1:
            return part
        budget = min(budget, sum(map(len, pieces[start:end]))) - excess


def _cuts(text: str, keep_lists: bool) -> Iterator[_Cut]:
    lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    yield _Cut(0)
    for block in blocks(text):
        start, end = lines[block.lines.start], lines[block.lines.stop]
        if start and not text[:start].rstrip().endswith((":", ":**")):
            yield _Cut(start)
        if block.kind == "paragraph":
            yield from map(_Cut, _sentence_starts(text, start, end))
        elif block.kind == "table":
            rows = [line for line in lines if start < line < end]
            yield from (_Cut(row, text[start : rows[1]]) for row in rows[2:])
        elif block.kind == "bullet_list" and not (keep_lists and end - start < LONGEST_REPLY - 100):
            yield from (_Cut(lines[item.lines.start]) for item in block.children[1:])


def _sentence_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Not those inside bold text or a link's label."""
    for before in accumulate(cut_sentences(text[start:end])[:-1]):
        if not before.count("**") % 2 and before.count("[") == before.count("]"):
            yield start + len(before)
