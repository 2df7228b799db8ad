"""The cells of a sheet or a CSV file, before anything is known about its columns."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rag.text.decoding import decode

MAX_ROWS = 500_000
MAX_COLUMNS = 256
MAX_CELL_CHARACTERS = 1_000_000
DELIMITERS = ",\t;|"

Grid = Iterator[tuple[int, list[str]]]
"""Rows that are not empty, each with its number."""


class TableError(ValueError):
    """Its message is a reason without the file's name."""


Place = tuple[int, int]
"""A row's number, and a column from 0."""


@dataclass(slots=True)
class Sheet:
    name: str = ""
    rows: dict[int, list[str]] = field(default_factory=dict)
    """By number. A merged cell's text is in each place that it covers."""
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: dict[Place, Place] = field(default_factory=dict)
    """The first place of the merged cell that covers each of these."""
    markdown: dict[Place, str] = field(default_factory=dict)
    """Of the cells with raised, lowered or struck text."""
    links: dict[Place, str] = field(default_factory=dict)
    failed: set[Place] = field(default_factory=set)
    """Formulas that gave an error, or were never calculated."""
    invisible: set[Place] = field(default_factory=set)
    """White text on white."""

    def text(self, place: Place) -> str:
        cells = self.rows.get(place[0], ())
        return cells[place[1]] if place[1] < len(cells) else ""

    def put(self, place: Place, text: str) -> None:
        cells = self.rows.setdefault(place[0], [])
        cells += [""] * (place[1] + 1 - len(cells))
        cells[place[1]] = text

    def grid(self) -> Grid:
        return ((number, cells) for number, cells in self.rows.items() if any(cells))


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def delimited(data: bytes) -> Iterator[Grid]:
    """The file once for each delimiter that it could have."""
    try:
        text = decode(data)
    except UnicodeError:
        raise TableError("not text; save it as CSV (UTF-8) or XLSX") from None
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    for delimiter in DELIMITERS:
        yield _csv_rows(text, delimiter)


def _csv_rows(text: str, delimiter: str) -> Grid:
    # Excel honours and hides a first line such as `sep=;`.
    stream = io.StringIO(re.sub(r'\A"?sep=."?\n', "\n", text) + "\n\x00")
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(stream, delimiter=delimiter, skipinitialspace=True), 1
        ):
            if cells == ["\x00"]:
                return
            # The end marker lands inside a cell only when a quote swallowed the rest of the file.
            if cells and cells[-1].endswith("\x00"):
                raise TableError(f"row {number}: a quotation mark is never closed")
            yield from _row(number, cells)
    except csv.Error as error:
        raise TableError(f"row {number + 1}: {error}") from None


def _row(number: int, cells: list[str]) -> Grid:
    cells = [cell.strip() for cell in cells[:MAX_COLUMNS]]
    if any(cells):
        if number > MAX_ROWS:
            raise TableError(f"too large (over {MAX_ROWS:,} rows)")
        yield number, cells
