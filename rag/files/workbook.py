"""The sheets of an XLSX file: values, merged cells, links, and what is hidden.

openpyxl's streaming sheets leave out all but the values, and its full ones make an object for each
cell of a merged range, however large. So this drives the parser that both use.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.cell.text import InlineFont
from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from rag.files.archive import archive_problem
from rag.files.grids import MAX_COLUMNS, MAX_ROWS, Sheet, TableError
from rag.files.number_formats import formatted, unformatted
from rag.text.decoding import normalize
from rag.text.markdown import escape, lowered, raised, struck
from rag.text.symbols import as_drawn

MAX_SPANNED_CELLS = 2_000_000
"""In all the merged and linked ranges of a sheet."""

_EAST_ASIAN_DATES = {*range(27, 32), *range(34, 37), *range(50, 59)}
"""Built-in formats that openpyxl takes for plain numbers."""
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.I)


def read_workbook(data: bytes, *, as_shown: bool) -> list[Sheet]:
    """Unless `as_shown`, numbers keep all their digits and dates are written year first."""
    if problem := archive_problem(data):
        raise TableError(problem)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, rich_text=as_shown)
            return [_read_sheet(book, sheet, as_shown) for sheet in book.worksheets]
    except TableError:
        raise
    except (LookupError, ValueError, TypeError, SyntaxError, OSError, zipfile.error, zlib.error):
        raise TableError("not a readable XLSX workbook") from None


class _Parser(WorkSheetParser):
    """Gives a formula along with its last result."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        return element.findtext(FORMULA_TAG), cell


def _read_sheet(book: Any, source: Any, as_shown: bool) -> Sheet:
    sheet = Sheet(source.title, is_hidden=source.sheet_state != "visible")
    with source._get_source() as xml:
        dates = book.epoch, book._date_formats, book._timedelta_formats
        parser: Any = _Parser(xml, source._shared_strings, True, *dates, as_shown)
        for number, cells in parser.parse():
            for formula, fields in cells:
                if fields["column"] <= MAX_COLUMNS and (formula or fields["value"] is not None):
                    cell = ReadOnlyCell(source, **fields)
                    _put(sheet, (number, fields["column"] - 1), cell, formula or "", as_shown)
    if parser.tables.tablePart or parser.formatting:  # Either may colour a cell that has no fill.
        sheet.invisible.clear()
    sheet.hidden_rows = {int(n) for n, row in parser.row_dimensions.items() if _is_hidden(row)}
    for column in filter(_is_hidden, parser.column_dimensions.values()):
        last = min(int(column.get("max", column["min"])), MAX_COLUMNS)
        sheet.hidden_columns.update(range(int(column["min"]) - 1, last))
    _spread_ranges(sheet, parser, _link_targets(book, source))
    return sheet


def _is_hidden(dimension: dict[str, str]) -> bool:
    size = dimension.get("ht") or dimension.get("width") or 1
    return dimension.get("hidden") in ("1", "true") or not float(size)


def _put(sheet: Sheet, place: tuple[int, int], cell: Any, formula: str, as_shown: bool) -> None:
    if place[0] > MAX_ROWS:
        raise TableError(f"too large (over {MAX_ROWS:,} rows)")
    value, code = cell.value, cell.number_format or ""
    if cell.data_type == "e" or (value is None and cell.data_type != "str"):
        sheet.failed.add(place)
        value = value or "=" + formula
    if cell.data_type == "n" and cell.style_array.numFmtId in _EAST_ASIAN_DATES:
        value = value if isinstance(value, str) else from_excel(value, cell.parent.parent.epoch)
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, str | CellRichText | None):
        text = formatted(str(value or ""), code) if as_shown else str(value or "")
    else:
        text = formatted(value, code) if as_shown else unformatted(value, code)
    is_rich = isinstance(value, CellRichText) and text
    runs = [(str(run), getattr(run, "font", cell.font)) for run in value] if is_rich else []
    runs = runs or [(text, cell.font)]
    if as_shown and isinstance(value, str | CellRichText):
        runs = [(as_drawn(words, _font_name(font)), font) for words, font in runs]
        text = "".join(words for words, _ in runs)
    if any(words.strip() and _is_white(font.color) for words, font in runs) and _is_blank(
        cell.fill
    ):
        sheet.invisible.add(place)
    if as_shown and any(font.strike or font.vertAlign for _, font in runs):
        text = "".join(_styled(words, font) for words, font in runs)
        sheet.markdown[place] = "".join(
            " " * words[:1].isspace() + _styled(escape(_tidy(words)), font) for words, font in runs
        )
    if link := _LINK_FORMULA.match(formula):
        sheet.links[place] = link[1]
    sheet.put(place, _tidy(text).strip())


def _font_name(font: Any) -> Any:
    return font.rFont if isinstance(font, InlineFont) else font.name


def _is_white(colour: Any) -> bool:
    if colour is None or colour.tint < 0:
        return False
    if colour.type == "rgb":
        return bool(colour.rgb.upper().endswith("FFFFFF"))
    return (colour.type, colour.value) in (("theme", 0), ("indexed", 1), ("indexed", 9))


def _is_blank(fill: Any) -> bool:
    return not fill.fill_type or (fill.fill_type == "solid" and _is_white(fill.fgColor))


def _tidy(text: str) -> str:
    return normalize(text.replace("_x000D_", ""))


def _styled(text: str, font: Any) -> str:
    shift = {"superscript": raised, "subscript": lowered}.get(font.vertAlign, str)
    return struck(shift(text)) if font.strike else shift(text)


def _link_targets(book: Any, source: Any) -> dict[str, str]:
    folder, _, name = source._worksheet_path.rpartition("/")
    path = f"{folder}/_rels/{name}.rels"
    if path not in book._archive.NameToInfo:
        return {}
    return {str(link.Id): link.Target for link in get_dependents(book._archive, path)}


def _spread_ranges(sheet: Sheet, parser: Any, targets: dict[str, str]) -> None:
    last_row, left = max(sheet.rows, default=0), MAX_SPANNED_CELLS
    width = max(map(len, sheet.rows.values()), default=0)

    def places(reference: str) -> Iterator[tuple[int, int]]:
        nonlocal left
        area = CellRange(reference)
        rows = range(area.min_row, min(area.max_row, last_row) + 1)
        columns = range(area.min_col - 1, min(area.max_col, width))
        if (left := left - len(rows) * len(columns)) < 0:
            raise TableError(f"too large (over {MAX_SPANNED_CELLS:,} merged or linked cells)")
        return product(rows, columns)

    for link in parser.hyperlinks.hyperlink:
        if target := targets.get(link.id):
            target += f"#{link.location}" if link.location else ""
            sheet.links.update(dict.fromkeys(places(link.ref), target))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        first, *others = list(places(merged.ref)) or [(0, 0)]
        for place in others:
            if place[0] in sheet.rows:
                sheet.put(place, sheet.text(first))
                sheet.merged[place] = first
