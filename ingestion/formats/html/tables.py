"""Making tables rectangular, since Markdown has no merged cells."""

import copy

import lxml.html
from lxml.html import HtmlElement

from ingestion.formats.content import Unreadable
from ingestion.formats.html.tree import label, words

MAX_COLUMNS = 100
MAX_COPIED_CHARACTERS = 1_000_000

Grid = list[list[HtmlElement | None]]


def square_tables(main: HtmlElement) -> None:
    """Leaves each table as bare rows of equal length, the first of which is its header."""
    budget = _Budget()
    for table in list(main.iter("table")):
        rows = table.xpath("tr|thead/tr|tbody/tr|tfoot/tr")
        if _is_layout(table, rows):
            for part in [table, *rows, *table.xpath("thead|tbody|tfoot")]:
                part.tag = "div"
            for cell in (cell for row in rows for cell in row):
                cell.tag = "div"
        else:
            _rebuild(table, _join_header_rows(_expand(rows, budget), rows))


class _Budget:
    def __init__(self) -> None:
        self._left = MAX_COPIED_CHARACTERS

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise Unreadable("too large (its merged table cells repeat too much text)")


def _is_layout(table: HtmlElement, rows: list[HtmlElement]) -> bool:
    return (
        table.get("role") == "presentation"
        or len(rows) < 2
        or all(len(row) < 2 for row in rows)
        or bool(table.xpath(".//table|.//h1"))
    )


def _span(cell: HtmlElement, name: str, most: int) -> int:
    value = cell.get(name, "1").strip()[:6]
    span = int(value) if value.isdecimal() else 1
    return min(span or (most if name == "rowspan" else 1), most)


def _expand(rows: list[HtmlElement], budget: _Budget) -> Grid:
    placed: list[dict[int, HtmlElement]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row.xpath("td|th"):
            while left in placed[top]:
                left += 1
            height, width = (
                _span(cell, "rowspan", len(rows) - top),
                _span(cell, "colspan", MAX_COLUMNS),
            )
            if height * width > 1:
                budget.spend((height * width - 1) * (len(lxml.html.tostring(cell)) + 10))
            for line in placed[top : top + height]:
                line.update(dict.fromkeys(range(left, left + width), cell))
    columns = 1 + max((max(line, default=0) for line in placed), default=0)
    budget.spend(sum(columns - len(line) for line in placed) * 10)
    return [[line.get(at) for at in range(columns)] for line in placed]


def _join_header_rows(grid: Grid, rows: list[HtmlElement]) -> Grid:
    """`Price` above `Monthly` becomes `Price Monthly`."""
    count = next((at for at, row in enumerate(rows) if row.xpath("td[not(ancestor::thead)]")), 0)
    if count < 2:
        return grid
    header = []
    for column in zip(*grid[:count], strict=True):
        header.append(lxml.html.Element("td"))
        header[-1].text = " ".join(dict.fromkeys(words(c) for c in column if c is not None))
    return [header, *grid[count:]]


def _rebuild(table: HtmlElement, grid: Grid) -> None:
    if (caption := table.find("caption")) is not None:
        table.addprevious(label(words(caption)))
    table.clear(keep_tail=True)
    for cells in grid:
        row = lxml.html.Element("tr")
        for cell in cells:
            row.append(lxml.html.Element("td") if cell is None else copy.deepcopy(cell))
            row[-1].tag, row[-1].tail = "td", None
        table.append(row)
