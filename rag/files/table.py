"""Tables in CSV, TSV and XLSX, found by their header wherever it stands."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rag.errors import UsageError
from rag.files.grids import Grid, TableError, delimited, is_workbook
from rag.text.decoding import read_bytes

MAX_ROWS_ABOVE_HEADER = 30
RAGGED = "more cells than the header has; put text with commas in quotes"

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headers that mean it, best first."""

Skip = Callable[[int, str], None]
"""Is told the number of a malformed row and why; without it, such a row is an error."""

QUESTION_HEADERS = ("questions", "q", "faq", "질문", "질문 내용", "문의", "문의 내용", "질의")
ANSWER_HEADERS = ("answers", "a", "response", "reply", "답변", "답변 내용", "답", "응답", "정답")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    values: dict[str, str]
    """Every column asked for; empty where the file has none."""


def read_table(
    path: Path, columns: Columns, required: Collection[str], skip: Skip | None = None
) -> list[Row]:
    try:
        return parse_table(read_bytes(path), columns, required, skip)
    except TableError as error:
        raise UsageError(f"{path}: {error}.") from None


def parse_table(
    data: bytes, columns: Columns, required: Collection[str], skip: Skip | None = None
) -> list[Row]:
    """The rows below the header, from every sheet that has one. Raises TableError."""
    workbook = is_workbook(data)
    tables = []
    for grid in _visible_sheets(data) if workbook else delimited(data):
        if header := _find_header(grid, columns, required):
            tables.append(list(_rows(grid, header, columns, None if workbook else skip or _refuse)))
            if not workbook:
                break
    if not tables:
        raise TableError(f"no header row with the columns {', '.join(required)}")
    return [row for table in tables for row in table]


def _visible_sheets(data: bytes) -> Iterator[Grid]:
    from rag.files.workbook import read_workbook

    return (sheet.grid() for sheet in read_workbook(data, as_shown=False) if not sheet.is_hidden)


def _refuse(number: int, reason: str) -> None:
    raise TableError(f"row {number}: {reason}")


def _find_header(grid: Grid, columns: Columns, required: Collection[str]) -> list[str]:
    try:
        for _, cells in islice(grid, MAX_ROWS_ABOVE_HEADER + 1):
            places = column_places(cells, columns)
            if places and all(name in places for name in required):
                return cells
    except TableError:
        pass  # With the wrong delimiter, quotes need not balance.
    return []


def column_places(header: list[str], columns: Columns) -> dict[str, int]:
    """Where each of the columns that this header has stands."""
    exact = [_key(cell) for cell in header]
    without_notes = [_key(re.sub(r"[(\[][^()\[\]]*[)\]]", "", cell)) for cell in header]
    places: dict[str, int] = {}
    for keys in (exact, without_notes):
        for name, synonyms in columns.items():
            for key in map(_key, (name, *synonyms)):
                if key in keys and keys.index(key) not in places.values():
                    places.setdefault(name, keys.index(key))
    return places


def _key(header: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header)).casefold()


def _rows(grid: Grid, header: list[str], columns: Columns, ragged: Skip | None) -> Iterator[Row]:
    places = column_places(header, columns)
    for number, cells in grid:
        if cells == header:
            continue
        if ragged and any(cells[len(header) :]):
            ragged(number, RAGGED)
            continue
        cells += [""] * (len(header) - len(cells))
        values = {name: cells[places[name]] if name in places else "" for name in columns}
        yield Row(number, values)
