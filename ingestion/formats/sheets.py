"""CSV and XLSX: an FAQ has a section for each question, and any other sheet is a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ingestion.formats import visibility
from ingestion.formats.content import MAX_TEXT_CHARACTERS, Content, Resolver, Unreadable
from ingestion.formats.markdown import read_markdown
from rag.files.grids import Grid, Place, Sheet, TableError, delimited, is_workbook
from rag.files.table import (
    ANSWER_HEADERS,
    MAX_ROWS_ABOVE_HEADER,
    QUESTION_HEADERS,
    RAGGED,
    column_places,
)
from rag.text.markdown import escape, literal, one_line, pipe_table

FAQ_COLUMNS = {
    "question": (*QUESTION_HEADERS, "자주 묻는 질문", "title", "subject", "제목"),
    "answer": (*ANSWER_HEADERS, "body", "content", "text", "내용", "본문"),
    "category": ("section", "topic", "분류", "카테고리", "구분"),
    "link": ("url", "링크"),
}
MAX_QUALIFIER_CHARACTERS = 40
_QUALIFIER = re.compile(
    r"(?:plan|tier|edition|product|model|platform|os|device|region|market|applies[ _]to)s?|country"
    r"|요금제|플랜|제품|상품|모델|플랫폼|기기|지역|국가",
    re.I,
)
_BOOKKEEPING = re.compile(
    r"\b(?:id|no|number|owner|author|editor|reviewer|assignee|agent|by|e?mail|notes?|comments?|memo"
    r"|remarks?|date|created|updated|modified|reviewed|views|votes|order|tags?|keywords?)\b"
    r"|\A#?\Z|번호|순번|담당|작성|수정|검토|등록|비고|메모|조회|태그|키워드",
    re.I,
)


def read_sheets(data: bytes, resolve: Resolver) -> Content:
    try:
        if is_workbook(data):
            from rag.files.workbook import read_workbook

            sheets = read_workbook(data, as_shown=True)
        else:
            sheets = [_delimited_sheet(data)]
    except TableError as error:
        raise Unreadable(str(error)) from None
    sheets = [sheet for sheet in sheets if any(sheet.grid())]
    # Merged cells and shared strings let a small file stand for any amount of text.
    size = sum(len(cell) for sheet in sheets for row in sheet.rows.values() for cell in row)
    if size > 4 * MAX_TEXT_CHARACTERS:
        raise Unreadable(f"too large (over {MAX_TEXT_CHARACTERS:,} characters)")
    readings = [_Reading(sheet, resolve, is_alone=len(sheets) == 1) for sheet in sheets]
    return Content(
        "",
        "\n\n".join(block for one in readings for block in one.public),
        left_out=tuple(part for one in readings for part in one.left_out),
        withheld="\n\n".join(block for one in readings for block in one.withheld),
    )


def _delimited_sheet(data: bytes) -> Sheet:
    """By the delimiter that gives an FAQ's header, or else the most rows of one width."""

    def fit(grid: Grid) -> tuple[bool, int, int]:
        rows: list[list[str]] = []
        with suppress(TableError):  # With the wrong delimiter, quotes need not balance.
            rows.extend(cells for _, cells in islice(grid, 2 * MAX_ROWS_ABOVE_HEADER))
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
        return any(map(_faq_places, rows)), count, width

    # In a tie the comma, which comes first, is the likeliest to be part of the text.
    _, best = max((fit(grid), at) for at, grid in enumerate(delimited(data)))
    return Sheet(rows=dict(list(delimited(data))[best]))


def _faq_places(header: list[str]) -> dict[str, int]:
    places = column_places(header, FAQ_COLUMNS)
    return places if {"question", "answer"} <= places.keys() else {}


class _Reading:
    """One sheet's blocks of Markdown: those for everyone, and the others as they would read."""

    def __init__(self, sheet: Sheet, resolve: Resolver, is_alone: bool) -> None:
        self._sheet, self._resolve = sheet, resolve
        self._prefix = "" if is_alone else f"sheet {sheet.name}, "
        self.public: list[str] = []
        self.withheld: list[str] = []
        self.left_out: list[tuple[str, str]] = []
        self._top, self._header = self._find_header()
        self._numbers = [
            number for number, cells in sheet.grid() if number > self._top and cells != self._header
        ]
        self._statuses = [at for at, name in enumerate(self._header) if visibility.is_status(name)]
        places = _faq_places(self._header)
        self._markable = self._find_markable(places)
        self._labels: dict[int, str] = {}
        if places:
            self._read_faq(places)
        else:
            self._read_table("" if is_alone else f"## {literal(sheet.name)} {{#}}")
        if sheet.is_hidden or visibility.is_for_insiders(sheet.name):
            self.public, self.withheld = [], self.public + self.withheld
            reason = "hidden" if sheet.is_hidden else "named as not public"
            self.left_out = [(f"sheet {sheet.name}", reason)]

    def _find_header(self) -> tuple[int, list[str]]:
        """The number of its last row, and its names. A title has fewer cells than a header."""
        rows = dict(islice(self._sheet.grid(), MAX_ROWS_ABOVE_HEADER + 1))
        if top := next((number for number, cells in rows.items() if _faq_places(cells)), 0):
            return top, rows[top]
        filled = {number: len(set(cells) - {""}) for number, cells in rows.items()}
        [(usual, _)] = Counter([n for n in filled.values() if n > 1] or [1]).most_common(1)
        top = next(n for n, count in filled.items() if count >= max(min(usual, 2), 0.6 * usual))
        merged, below = self._sheet.merged, rows.get(top + 1)
        if not below or not any((top, at) in merged for at in range(len(rows[top]))):
            return top, rows[top]
        # `Price` above `Monthly` and `Yearly`.
        columns = range(max(len(rows[top]), len(below)))
        pairs = [[self._sheet.text((n, at)) for n in (top, top + 1)] for at in columns]
        del self._sheet.rows[top]
        return top + 1, [" ".join(dict.fromkeys(pair)).strip() for pair in pairs]

    def _find_markable(self, places: dict[str, int]) -> dict[int, bool]:
        """The columns that can mark a row for insiders, each with whether it holds remarks."""
        width = max(map(len, self._sheet.rows.values()))
        if places:
            return dict.fromkeys(set(range(width)) - {places["question"], places["answer"]}, True)
        values = defaultdict[int, set[str]](set)
        for number in self._numbers:
            for at, cell in enumerate(self._sheet.rows[number]):
                values[at].add(cell)
        return {at: visibility.holds_remarks(self._name(at), values[at]) for at in values}

    def _name(self, column: int) -> str:
        return "".join(self._header[column : column + 1])

    def _why_marked(self, number: int) -> str:
        reasons = (
            visibility.why_marked(self._name(at) or f"column {at + 1}", cell, self._markable[at])
            for at, cell in enumerate(self._sheet.rows[number])
            if cell and at in self._markable
        )
        return next(filter(None, reasons), "")

    def _rows(self, columns: Sequence[int]) -> Iterator[tuple[int, bool]]:
        """Those whose `columns` can be read, each with whether it is public."""
        sheet = self._sheet
        for number in self._numbers:
            statuses = ((self._header[at], sheet.text((number, at))) for at in self._statuses)
            reason = "hidden" if number in sheet.hidden_rows else ""
            if any(self._origin((number, at)) in sheet.invisible for at in columns):
                reason = "white text on white"
            if reason := reason or visibility.why_not_public(statuses) or self._why_marked(number):
                self._leave_out(f"row {number}", reason)
                yield number, False
            elif not sheet.name and any(sheet.rows[number][len(self._header) :]):
                self._leave_out(f"row {number}", RAGGED)
            elif any(self._origin((number, at)) in sheet.failed for at in columns):
                self._leave_out(f"row {number}", "a formula has no result")
            else:
                yield number, True

    def _read_faq(self, places: dict[str, int]) -> None:
        """Most other columns are left out: they tend to hold owners and internal notes."""
        hidden = {name for name, at in places.items() if at in self._sheet.hidden_columns}
        for name in sorted(hidden):
            self._leave_out(f"column {self._header[places[name]]}", "hidden")
        category = ""
        rows = dict(self._rows(list(places.values())))
        for is_public in (True, False):  # A withheld row must not change how a public one reads.
            self._label_rows([number for number in rows if rows[number] == is_public], places)
        for number, is_public in rows.items():
            row = {name: self._sheet.text((number, at)) for name, at in places.items()}
            if hidden or not is_public:
                self.withheld.append(self._section(number, places))
            if not is_public or hidden & {"question", "answer"}:
                continue
            if lacking := [name for name in ("question", "answer") if not row[name]]:
                self._leave_out(f"row {number}", f"no {lacking[0]}")
                continue
            if "category" not in hidden and row.get("category", "") not in ("", category):
                category = row["category"]
                self.public.append(f"## {one_line(category)} {{#}}")
            shown = {name: at for name, at in places.items() if name not in hidden}
            self.public.append(self._section(number, shown))

    def _label_rows(self, numbers: list[int], places: dict[str, int]) -> None:
        """With what an answer holds for: its plan, or what else parts it from another answer."""
        sheet = self._sheet
        columns = [
            at
            for at, name in enumerate(self._header)
            if at not in {*places.values(), *self._statuses, *sheet.hidden_columns}
            and not (
                visibility.is_for_insiders(name) or _BOOKKEEPING.search(name.replace("_", " "))
            )
        ]
        named = [at for at in columns if _QUALIFIER.fullmatch(self._header[at])]
        key = [places[name] for name in ("question", "category") if name in places] + named
        alike = defaultdict[tuple[str, ...], list[int]](list)
        for number in numbers:
            alike[tuple(sheet.text((number, at)).casefold() for at in key)].append(number)
        for group in alike.values():
            differ = len({sheet.text((number, places["answer"])) for number in group}) > 1
            values = {at: {sheet.text((n, at)) for n in group} for at in columns if differ}
            telling = [
                at
                for at, found in values.items()
                if len(found) > 1 and max(map(len, found)) <= MAX_QUALIFIER_CHARACTERS
            ]
            for number in group:
                self._labels[number] = ", ".join(
                    f"**{literal(self._header[at])}:** {self._cell((number, at))}"
                    for at in sorted({*named, *telling})
                    if sheet.text((number, at))
                    and self._origin((number, at)) not in sheet.invisible
                )

    def _section(self, number: int, places: dict[str, int]) -> str:
        """Help desks export their answers as Markdown or HTML."""
        question, answer = (
            read_markdown(self._sheet.text((number, places[name])), self._resolve).text
            for name in ("question", "answer")
        )
        if "```" not in answer:
            answer = re.sub(r"(?m)^(?=#+ )", r"\\", answer)
        links = [self._link((number, places["answer"]))]
        if "link" in places and (target := self._sheet.text(place := (number, places["link"]))):
            links.append(self._link(place) or self._resolve(target))
        lines = dict.fromkeys(filter(None, [answer, *links]))
        heading = f"### {one_line(question)} {{#}}"
        return "\n\n".join(filter(None, [heading, self._labels.get(number), "\n".join(lines)]))

    def _read_table(self, heading: str) -> None:
        sheet = self._sheet
        self._statuses = [at for at in self._statuses if not self._is_data(at)]
        rows = [self._header, *(sheet.rows[n] for n in self._numbers if sheet.name)]
        filled = {at for cells in rows for at, cell in enumerate(cells) if cell}
        columns = sorted(filled.union(range(len(self._header) * (not sheet.name))))
        columns = [at for at in columns if at not in self._statuses]
        shown = [at for at in columns if self._shows_column(at)]
        numbers = dict(self._rows(shown))
        above = [n for n, _ in sheet.grid() if n < self._top]
        intro = [heading, *(self._line(n) for n in above if n not in sheet.hidden_rows)]
        if (public := [number for number in numbers if numbers[number]]) and shown:
            self.public += filter(None, [*intro, self._table(public, shown)])
        if shown != columns or len(public) < len(numbers) or sheet.hidden_rows.intersection(above):
            self.withheld += filter(None, [heading, self._table(numbers, columns)])

    def _is_data(self, column: int) -> bool:
        """HTTP statuses, the states of a country, or statuses that the sheet explains."""
        values = {self._sheet.text((number, column)) for number in self._numbers} - {""}
        if self._header[column].casefold() == "state":
            return not any(map(visibility.is_about_visibility, values))
        is_key = column == 0 and len(self._header) == 2 and len(values) == len(self._numbers) > 1
        is_key &= not any(map(visibility.is_about_visibility, values))
        return is_key or (bool(values) and all(re.fullmatch(r"[1-5]\d\d", v) for v in values))

    def _shows_column(self, at: int) -> bool:
        name = self._name(at)
        reason = "named as not public" if visibility.is_for_insiders(name) else ""
        if reason := "hidden" if at in self._sheet.hidden_columns else reason:
            self._leave_out(f"column {name or at + 1}", reason)
        return not reason

    def _table(self, numbers: Iterable[int], columns: Sequence[int]) -> str:
        header = [literal(self._name(at)) for at in columns]
        rows = [[self._cell((number, at)) for at in columns] for number in numbers]
        return pipe_table([header, *filter(any, rows)])

    def _line(self, number: int) -> str:
        columns = set(range(len(self._sheet.rows[number]))) - self._sheet.hidden_columns
        if white := {at for at in columns if self._origin((number, at)) in self._sheet.invisible}:
            self._leave_out(f"row {number}", "white text on white")
            columns -= white
        return " ".join(dict.fromkeys(self._cell((number, at)) for at in sorted(columns))).strip()

    def _cell(self, place: Place) -> str:
        text = self._sheet.markdown.get(self._origin(place)) or escape(self._sheet.text(place))
        url = self._link(place).replace("|", "%7C")
        return f"[{one_line(text)}]({url})" if url and text else one_line(text)

    def _link(self, place: Place) -> str:
        target = self._sheet.links.get(self._origin(place))
        return self._resolve(target) if target else ""

    def _origin(self, place: Place) -> Place:
        return self._sheet.merged.get(place, place)

    def _leave_out(self, part: str, reason: str) -> None:
        self.left_out.append((self._prefix + part, reason))
