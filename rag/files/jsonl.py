"""JSON Lines, also when saved as one JSON array or with indented objects."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rag.errors import UsageError
from rag.text.decoding import normalize, read_text

_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*(?=[{\]])")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    """Keys are in lower case."""
    problem: str = ""
    """Why the line is unreadable; `values` is then empty."""


def parse_records(text: str) -> Iterator[Record]:
    """Every record in order. A bad line becomes a record with a `problem` and stops nothing."""
    at = counted = 0
    if opening := _ARRAY_OF_OBJECTS.match(text):
        text, at = text.rstrip().removesuffix("]"), opening.end()
    line = 1
    while (gap := _BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        record, at = _record_at(text, counted, line)
        yield record


def read_records(path: Path) -> list[Record]:
    """The whole file, or a UsageError that names the first bad line."""
    records = list(parse_records(read_text(path)))
    for record in records:
        if record.problem:
            raise UsageError(f"{path}, line {record.line}: {record.problem}.")
    return records


def _record_at(text: str, start: int, line: int) -> tuple[Record, int]:
    line_end = text.find("\n", start) % (len(text) + 1)
    first_line = text[start:line_end]
    try:
        if first_line.strip() == "{":
            value, end = _DECODER.raw_decode(text, start)
        else:
            value, length = _DECODER.raw_decode(first_line)
            end = start + length
        if not isinstance(value, dict):
            return Record(line, problem="expected a JSON object, {…}"), max(end, line_end)
        return Record(line, {key.strip().lower(): _tidy(v) for key, v in value.items()}), end
    except json.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    except (RecursionError, ValueError):
        problem = "nested too deeply, or a number is too long"
    return Record(line, problem=problem), line_end


def _tidy(value: Any) -> Any:
    """Escapes can spell decomposed Hangul and lone surrogates, which decoding never saw."""
    if isinstance(value, str):
        return normalize(value)
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    if isinstance(value, dict):
        return {key: _tidy(item) for key, item in value.items()}
    return value
