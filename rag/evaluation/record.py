"""A run as it is printed and saved, and what has changed since a saved one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rag.errors import UsageError
from rag.evaluation.scoring import Metrics, Result, fault, summarise
from rag.evaluation.strictness import Suggestion
from rag.text.decoding import read_text


@dataclass(frozen=True, slots=True)
class Entry:
    """One question of a run."""

    id: str
    question: str
    history: tuple[str, ...]
    why: tuple[str, ...]
    """Why it fails; empty when it passes."""
    reply: dict[str, Any]
    faithfulness: float | None = None
    correct: bool | None = None

    @property
    def wording(self) -> tuple[str, ...]:
        """Identifies it across runs: a row's number changes when another is put above it."""
        return (*self.history, self.question)


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    question: str
    why: str


@dataclass(frozen=True, slots=True)
class Comparison:
    before: Metrics
    fixed: tuple[str, ...]
    broken: tuple[str, ...]
    """The ids of the questions that passed and now fail."""
    added: int
    removed: int


@dataclass(frozen=True, slots=True)
class Record:
    metrics: Metrics
    failures: tuple[Failure, ...]
    results: tuple[Entry, ...]
    settings: dict[str, str | float | None]
    """What the figures depend on besides the questions."""
    comparison: Comparison | None = None
    suggestion: Suggestion | None = None

    def to_json(self) -> str:
        return TypeAdapter(Record).dump_json(self, indent=2).decode()


def record_of(results: Sequence[Result], settings: dict[str, str | float | None]) -> Record:
    entries = tuple(map(_entry, results))
    failures = tuple(Failure(e.id, e.question, "; ".join(e.why)) for e in entries if e.why)
    return Record(summarise(results), failures, entries, settings)


def read_record(path: Path) -> Record:
    try:
        return TypeAdapter(Record).validate_json(read_text(path))
    except ValidationError:
        raise UsageError(
            f"{path} is not a saved run. Make one with `citedesk eval QUESTIONS --save FILE`."
        ) from None


def compare(now: Record, saved: Record) -> Comparison:
    failed = {entry.wording: bool(entry.why) for entry in saved.results}
    in_both = [entry for entry in now.results if entry.wording in failed]
    return Comparison(
        saved.metrics,
        fixed=tuple(entry.id for entry in in_both if failed[entry.wording] and not entry.why),
        broken=tuple(entry.id for entry in in_both if entry.why and not failed[entry.wording]),
        added=len(now.results) - len(in_both),
        removed=len(failed.keys() - {entry.wording for entry in in_both}),
    )


def _entry(result: Result) -> Entry:
    case, reply, grade = result.case, result.reply, result.grade
    why = (fault(case, reply), *(grade.faults if grade else ()))
    return Entry(
        case.id,
        case.question.text,
        tuple(turn.text for turn in case.question.history),
        tuple(filter(None, why)),
        reply.to_json(),
        grade.faithfulness if grade else None,
        grade.correct if grade else None,
    )
