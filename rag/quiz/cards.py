"""Questions made from a passage's heading and facts, with no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rag.passage import Passage
from rag.text.markdown import cells, code_lines, unlinked
from rag.text.rendering import BARE_URL
from rag.text.sentences import cut_sentences, split_sentences
from rag.text.stopwords import content_words

GAP = "＿＿＿"
"""Full-width, so that Markdown needs no escapes."""
MAX_FACT = 240
LEAST_CONTEXT = 2
"""Words of substance around a gap. A line that is all bold would leave none."""

_NUMBER = re.compile(r"(?<![\w.,:/-])\d+(?:[.,]\d+)*(?![A-Za-z\d:/]|[.,-]\d)")
_NAME = re.compile(r"\*\*([^*]{2,40})\*\*|`([^`]{2,40})`")
_STEP = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)

Kind = Literal["topic", "steps", "number", "name", "cell", "case"]


@dataclass(frozen=True, slots=True)
class Card:
    kind: Kind
    passage: Passage
    prompt: str
    answer: str
    evidence: str
    """What the passage says, shown once the person has answered."""
    position: int = 0

    @property
    def key(self) -> str:
        return f"{section_key(self.passage)}:{self.kind}:{self.position}"

    @property
    def wording(self) -> tuple[str, ...]:
        """Equal for cards that would read as the same question."""
        section = heading(self.passage) if self.kind == "cell" else ""
        return "gap" if GAP in self.prompt else self.kind, section, self.prompt.casefold()

    @property
    def is_open(self) -> bool:
        return self.kind in ("topic", "steps", "case")


def section_key(passage: Passage) -> str:
    return passage.digest[:12]


def heading(passage: Passage) -> str:
    return passage.headings[-1] if passage.headings else passage.cited_as


def cards_of(passage: Passage) -> list[Card]:
    """The question on its heading, then its facts, then a case to apply it to."""
    if not (lines := _lines(passage.text)):
        return []
    kind: Kind = "steps" if len(_STEP.findall(passage.text)) > 1 else "topic"
    gist = _gist(lines)
    facts = [*_gaps(lines), *_cells(lines)]
    return [
        Card(kind, passage, heading(passage), gist, gist),
        *(
            Card(fact_kind, passage, prompt, answer, evidence, position)
            for position, (fact_kind, prompt, answer, evidence) in enumerate(facts)
            if fact_kind == "cell" or len(content_words(prompt)) >= LEAST_CONTEXT
        ),
        Card("case", passage, heading(passage), gist, gist),
    ]


def sentences(text: str) -> list[str]:
    """Without the rows of tables."""
    return [one.text for one in split_sentences(text) if not one.text.startswith("|")]


def numbers(text: str) -> set[str]:
    """Without the numbers of a list's steps."""
    return {number.replace(",", "") for number in _NUMBER.findall(_STEP.sub("", text))}


def _lines(text: str) -> list[str]:
    code = code_lines(text)
    prose = "\n".join(line for number, line in enumerate(text.split("\n")) if number not in code)
    return [line.rstrip() for line in BARE_URL.sub("", unlinked(prose)).split("\n") if line.strip()]


def _gist(lines: list[str], limit: int = 600) -> str:
    text = "\n".join(lines)
    if len(text) <= limit:
        return text
    pieces = (piece for line in text.splitlines(keepends=True) for piece in cut_sentences(line))
    ends = [end for end in accumulate(map(len, pieces)) if end <= limit]
    return text[: ends[-1]].rstrip() if ends else f"{text[:limit]}…"


def _gaps(lines: list[str]) -> Iterator[tuple[Kind, str, str, str]]:
    usable = [s for s in sentences("\n".join(lines)) if len(s) <= MAX_FACT and len(s.split()) > 3]
    for sentence in usable:
        if (match := _NUMBER.search(sentence)) and "`" not in sentence:
            yield "number", _without_number(sentence, match[0]), match[0], sentence
    for sentence in usable:
        if match := _NAME.search(sentence):
            yield "name", sentence.replace(match[0], GAP), match[1] or match[2], sentence


def _without_number(sentence: str, number: str) -> str:
    return _NUMBER.sub(lambda found: GAP if found[0] == number else found[0], sentence)


def _cells(lines: list[str]) -> Iterator[tuple[Kind, str, str, str]]:
    rows = [cells(line) for line in lines if line.startswith("|")]
    for row in rows[2:12]:
        for column, cell in list(zip(rows[0], row, strict=False))[1:]:
            if row[0] and column and 0 < len(cell) <= 60:
                yield "cell", f"{row[0]} → {column}", cell, f"{row[0]} → {column}: {cell}"
