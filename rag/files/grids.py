"""The cells of a CSV, TSV or XLSX file, before anything is known about its columns."""

import csv
import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from rag.files.archive import archive_problem
from rag.text.decoding import decode, normalize

MAX_ROWS = 500_000
MAX_COLUMNS = 256
MAX_CELL_CHARACTERS = 1_000_000
DELIMITERS = ",\t;|"

Grid = Iterator[tuple[int, list[str]]]
"""Rows that are not empty, each with its number."""


class TableError(ValueError):
    """Its message is a reason without the file's name."""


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


def worksheets(data: bytes) -> Iterator[Grid]:
    """The visible sheets."""
    import openpyxl

    if problem := archive_problem(data):
        raise TableError(problem)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [list(_sheet_rows(s)) for s in book.worksheets if s.sheet_state == "visible"]
    except TableError:
        raise
    except (LookupError, ValueError, TypeError, SyntaxError, OSError, zipfile.error, zlib.error):
        raise TableError("not a readable XLSX workbook") from None
    return map(iter, sheets)


def _sheet_rows(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some exporters record a size of one cell.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield from _row(number, [_as_shown(cell) for cell in cells[:MAX_COLUMNS]])


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.12g}%" if "%" in (cell.number_format or "") else f"{value:.15g}"
    return normalize(str(value).replace("_x000D_", ""))


def _row(number: int, cells: list[str]) -> Grid:
    cells = [cell.strip() for cell in cells[:MAX_COLUMNS]]
    if any(cells):
        if number > MAX_ROWS:
            raise TableError(f"too large (over {MAX_ROWS:,} rows)")
        yield number, cells
