"""Questions made from a passage's heading and facts, with no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rag.passage import Passage

GAP = "＿＿＿"
"""Full-width, so that Markdown needs no escapes."""
MAX_FACT = 240

_CODE_BLOCK = re.compile(r"^\s*(```|~~~).*?(?:^\s*\1|\Z)", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)|https?://\S+")
_LINE_START = re.compile(r"^\s*(?:[-*+>#]+|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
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
    def is_open(self) -> bool:
        return self.kind in ("topic", "steps", "case")


def section_key(passage: Passage) -> str:
    return passage.digest[:12]


def heading(passage: Passage) -> str:
    return passage.headings[-1] if passage.headings else passage.title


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
        ),
        Card("case", passage, heading(passage), gist, gist),
    ]


def sentences(text: str) -> list[str]:
    prose = (_LINE_START.sub("", line) for line in text.splitlines() if not line.startswith("|"))
    return [sentence for line in prose for sentence in _SENTENCE_END.split(line) if sentence]


def numbers(text: str) -> set[str]:
    """Without the numbers of a list's steps."""
    return {number.replace(",", "") for number in _NUMBER.findall(_STEP.sub("", text))}


def _lines(text: str) -> list[str]:
    plain = _LINK.sub(lambda link: link[1] or "", _CODE_BLOCK.sub("", text))
    return [line.rstrip() for line in plain.splitlines() if line.strip()]


def _gist(lines: list[str], limit: int = 600) -> str:
    text = "\n".join(lines)
    if len(text) <= limit:
        return text
    ends = [match.start() for match in re.finditer(r"\n|(?<=\D[.!?]) ", text[:limit])]
    return text[: ends[-1]] if ends else f"{text[:limit]}…"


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
    rows = [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
        for line in lines
        if line.startswith("|")
    ]
    for row in rows[2:12]:
        for column, cell in list(zip(rows[0], row, strict=False))[1:]:
            if row[0] and column and 0 < len(cell) <= 60:
                yield "cell", f"{row[0]} → {column}", cell, f"{row[0]} → {column}: {cell}"
