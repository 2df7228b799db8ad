"""Reads a question file: JSON Lines, or a table with the columns question, answer and source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rag.errors import UsageError
from rag.exchange import Question, Turn
from rag.files.jsonl import read_records
from rag.files.table import ANSWER_HEADERS, QUESTION_HEADERS, Row, read_table
from rag.models.replies import read_bool
from rag.text.decoding import read_text

COLUMNS = {
    "question": (*QUESTION_HEADERS, "query", "customer question"),
    "answer": (*ANSWER_HEADERS, "expected answer", "gold answer", "correct answer"),
    "source": (
        *("sources", "gold_docs", "doc", "doc_id", "document", "article", "url", "link", "page"),
        *("file", "source url", "출처", "문서", "근거", "링크"),
    ),
    "id": ("no", "번호"),
    "answerable": ("답변 가능",),
    "expect": ("must contain", "keywords", "키워드"),
}
_TICKS = {"y": True, "예": True, "가능": True, "n": False, "아니요": False, "불가": False}
_NOTHING = re.compile(
    r"\(?(?:none|null|#?n/?a|[-–—?]+|(?:해당 ?)?없음|not covered|not in (?:the )?docs)?\)?", re.I
)
_NOT_COVERED = re.compile(
    r"\b(?:not|cannot|\w+n['’]t) (?:be )?(?:cover|confirm|document|answer|in (?:the )?docs)"
    r"|\b(?:unanswerable|no answer|decline|out of scope|off topic)\b"
    r"|확인(?:할 수 없|되지 않| 불가)|알 수 없|문서에 없|답변 ?불가",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    question: Question
    answerable: bool = True
    gold_docs: tuple[str, ...] = ()
    """Document ids; a title or an address also names a document."""
    answer: str = ""
    expect: tuple[tuple[str, ...], ...] = ()
    """A right reply holds one phrase of each group."""


def read_questions(path: Path) -> list[Case]:
    """Raises UsageError, naming the first bad line."""
    if _is_json(path):
        rows = [
            (f"line {record.line}", record.line, record.values) for record in read_records(path)
        ]
    else:
        table = read_table(path, COLUMNS, required=("question",))
        labelled = any(row.values["source"] or row.values["answer"] for row in table)
        rows = [
            (f"row {row.number}", row.number, _values(row, labelled=labelled))
            for row in table
            if any(cell.strip("`-= ") for name, cell in row.values.items() if name != "id")
        ]
    cases = []
    for place, number, values in rows:
        # Such a row has no one right answer.
        if values.get("label") == "UNDERSPECIFIED":
            continue
        try:
            cases.append(_case(values, number))
        except UsageError as error:
            raise UsageError(f"{path}, {place}: {error}.") from None
    if not cases:
        raise UsageError(f"{path} holds no questions.")
    return cases


def question_of(values: Mapping[str, Any]) -> Question:
    text, history = values.get("question"), values.get("history") or []
    if not isinstance(text, str) or not text.strip():
        raise UsageError('"question" must be a text that is not empty')
    if not isinstance(history, list) or not all(map(_is_turn, history)):
        raise UsageError('"history" must be a list of {"role": "user" or "assistant", "text": …}')
    turns = (Turn(turn["role"], turn.get("text", turn.get("content"))) for turn in history)
    return Question(text, tuple(turns))


def _is_json(path: Path) -> bool:
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return False
    return path.suffix.lower() in (".jsonl", ".json") or read_text(path).lstrip()[:1] in ("{", "[")


def _is_turn(turn: Any) -> bool:
    return (
        isinstance(turn, dict)
        and turn.get("role") in ("user", "assistant")
        and isinstance(turn.get("text", turn.get("content")), str)
    )


def _values(row: Row, *, labelled: bool) -> dict[str, Any]:
    """In a table that is not `labelled` with any answer or source, all are answerable."""
    values: dict[str, Any] = {name: cell for name, cell in row.values.items() if cell}
    source, answer = row.values["source"], row.values["answer"]
    sources = re.split(r"\s*[;\n]\s*| \| |(?<=\.md), *|, *(?=https?://)", source)
    values["gold_docs"] = [name for name in sources if not _NOTHING.fullmatch(name)]
    values["expect"] = [group.split("|") for group in row.values["expect"].split(";") if group]
    if not values["gold_docs"]:
        has_answer = not _NOTHING.fullmatch(answer) and not _NOT_COVERED.search(answer)
        covered = not source and (has_answer or bool(values["expect"]) or not labelled)
        values.setdefault("answerable", covered)
    return values


def _case(values: Mapping[str, Any], number: int) -> Case:
    question = question_of(values)
    gold = _texts(values.get("gold_docs", values.get("source")), "gold_docs")
    stated = values.get("answerable")
    ticked = _TICKS.get(str(stated).strip().lower(), read_bool(stated))
    answerable = (bool(gold) or "gold_docs" not in values) if stated is None else ticked
    if answerable is None:
        raise UsageError('"answerable" must be true or false')
    groups = values.get("expect") or []
    expect = [_texts(g, "expect") for g in (groups if isinstance(groups, list) else [groups])]
    identifier = str(number if values.get("id") is None else values["id"])
    answer = "" if values.get("answer") is None else str(values["answer"])
    return Case(identifier, question, answerable, gold, answer, tuple(filter(None, expect)))


def _texts(value: Any, name: str) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, str | int) for item in items):
        raise UsageError(f'"{name}" must be a list of texts')
    return tuple(text for item in items if (text := str(item).strip()))
