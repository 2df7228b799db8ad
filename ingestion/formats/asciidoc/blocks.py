"""AsciiDoc's blocks, lists and tables to HTML."""

import csv
import re
from collections import deque
from collections.abc import Iterable
from html import unescape
from textwrap import dedent

from ingestion.formats.asciidoc.inline import Inline, anchor_for, anchor_in, titles_in
from ingestion.formats.asciidoc.source import ENTRY, HEADING, Source, attributes_in
from ingestion.formats.content import Unreadable
from ingestion.formats.html.tables import MAX_COLUMNS
from ingestion.formats.looks import NOT_FOR_EVERYONE, keeps_out, styled_as
from ingestion.formats.typesetting import LIST_TYPES, element, label, listing, number

MAX_NESTING = 30
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_DELIMITER = re.compile(r"([-.=*_+])\1{3,}$|--$|[|,:!]={3,}$|```")
_ATTRIBUTES = re.compile(r"\[(?:\[[^\[\]]*\]|[\w.#%{,\"'].*|)\]$")
_ITEM = re.compile(r"\s*(-|\*{1,5}|\.{1,5}|\d{1,9}\.|<(?:\d+|\.)>)[ \t]+(.*)")
_TERM = re.compile(r"\s*+(\S.{0,500}?)(?<![:;])(:{2,4}|;;)(?:[ \t]+(.*)|$)")
_MACRO = re.compile(r"([\w-]+)::((?!\s)[^\[]*)\[(.*)\]$")
_CELL = re.compile(r"(?:^|(?<=\s))(?:(\d*)(?:\.(\d+))?([+*]))?[<^>]?(?:\.[<^>])?([adehlmsv])?\Z")
_STYLES = {"-": "listing", "`": "listing", ".": "literal", "+": "pass"}
_CODE = ("source", "listing", "literal", "stem", "latexmath", "asciimath")
_DIAGRAMS = ("plantuml", "ditaa", "graphviz", "mermaid")
_BOXES = {"[x] ": "✓ ", "[*] ": "✓ ", "[ ] ": "☐ "}

Lines = deque[str]


class Blocks:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._inline = Inline(source)
        self._depth = 0

    def page(self, lines: list[str]) -> str:
        lines = [re.sub("[\0\1]", "", line) for line in lines]
        self._inline.titles[self._source.files.page] = titles_in(lines)
        return self._all(lines)

    def _all(self, lines: Iterable[str]) -> str:
        remaining, parts = deque(lines), []
        while remaining:
            parts.append(self._block(remaining, ()))
        return "".join(parts)

    def _block(self, lines: Lines, lists: tuple[str, ...]) -> str:
        """The next block, with its title. `lists` are the marks of the lists around it."""
        options: dict[str, str] = {}
        title, roles = "", []
        while lines:
            if entry := ENTRY.match(line := lines[0]):
                self._source.define(entry)
            elif _ATTRIBUTES.match(line):
                if not line.startswith("[["):
                    options |= attributes_in(self._source.fill(line[1:-1], quietly=True))
                    roles += re.findall(r"\.([\w-]+)", options.get("1", "")[:200])
                    roles.append(options.pop("role", ""))
                options["id"] = anchor_in(line) or options.get("id", "")
            elif re.match(r"\.\.?[^\s.]", line):
                title = line[1:]
            elif line:
                break
            lines.popleft()
        if not lines:
            return ""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Unreadable(f"blocks are nested over {MAX_NESTING} deep")
        style = re.split("[#.%]", options.get("1", ""))[0]
        heading, options["role"] = HEADING.match(lines[0]), " ".join(roles)
        markup = self._body(lines, lists, style, options)
        is_hidden = keeps_out(options["role"])
        if is_hidden and heading and style != "discrete":
            self._skip_section(lines, len(heading[1]))
        self._depth -= 1
        if is_hidden:
            return self._source.leave_out(f"block {options['role']}", NOT_FOR_EVERYONE)
        if style == "comment":
            return ""
        names = (
            style.title() * (style in _ADMONITIONS),
            self._inline.html(title or options.get("title", "")),
        )
        return label(": ".join(filter(None, names))) + markup

    def _skip_section(self, lines: Lines, level: int) -> None:
        """The lines of attributes above the next section's heading are that section's."""
        above, closing = list[str](), ""
        while lines:
            if not closing and (heading := HEADING.match(lines[0])) and len(heading[1]) <= level:
                lines.extendleft(reversed(above))
                return
            if _ATTRIBUTES.match(line := lines.popleft()):
                above.append(line)
            elif line:
                above = []
            if line == closing if closing else _DELIMITER.match(line):
                closing = "" if closing else "```" if line[0] == "`" else line

    def _body(
        self, lines: Lines, lists: tuple[str, ...], style: str, options: dict[str, str]
    ) -> str:
        if _item(lines[0]) and style not in (*_CODE, "comment") and not HEADING.match(lines[0]):
            return self._list(lines, lists, options)
        line = lines.popleft()
        if _DELIMITER.match(line):
            end, inner = "```" if line[0] == "`" else line, []
            while lines and (following := lines.popleft()) != end:
                inner.append(following)
            if line[0] in "|,:!" and style != "comment":
                return self._table(inner, line[0], options)
            if line[0] == "`":
                options["2"] = line[3:]
            if line != "--" and style not in (*_CODE, *_DIAGRAMS, "comment"):
                style = _STYLES.get(line[0], style)
            return (
                self._styled(inner, style, options)
                if style in (*_CODE, *_DIAGRAMS, "comment", "pass")
                else self._all(inner) + self._credit(style, options)
            )
        if heading := HEADING.match(line):
            return self._heading(heading, lines, options)
        if line in ("'''", "<<<", "---", "***", "+"):
            return ""
        if macro := _MACRO.match(line):
            if macro[1] not in ("image", "video", "audio", "toc"):
                self._source.leave_out(f"{macro[1]} {macro[2]}", "an unknown macro")
            return ""
        inner = [line, *_text(lines, bool(lists))]
        if style in (*_CODE, *_DIAGRAMS, "comment", "pass") or (
            line[0] in " \t" and style != "normal"
        ):
            return self._styled(inner, style, options)
        kind, colon, rest = line.partition(": ")
        if noted := bool(colon) and kind in _ADMONITIONS:
            inner[0] = rest
        breaks = style == "verse" or "%hardbreaks" in options.get("1", "")
        text = self._inline.html((" +\n" if breaks else "\n").join(inner))
        if styled_as(options["role"]) == "s":
            text = element("del", text)
        return label(kind.title() * noted) + element("p", text) + self._credit(style, options)

    def _credit(self, style: str, options: dict[str, str]) -> str:
        names = ", ".join(filter(None, map(options.get, "23"))) * (style in ("quote", "verse"))
        return names and element("p", f"— {self._inline.html(names)}")

    def _styled(self, lines: list[str], style: str, options: dict[str, str]) -> str:
        text = dedent("\n".join(lines))
        if style in _DIAGRAMS:
            return self._source.leave_out(f"{style} diagram", "it is shown as a picture")
        if style in ("comment", "pass"):
            return element("div", text * (style == "pass"))
        subs = options.get("subs", "")
        if "attributes" in subs or "normal" in subs:
            text = unescape(self._source.fill(text).replace("&", "&amp;").replace("&amp;#", "&#"))
        if "quotes" in subs or "macros" in subs:
            return element("pre", "\n".join(map(self._inline.html, text.split("\n"))))
        text = re.sub(r"<(?:!--)?(\d+)(?:--)?>(?=(?: ?<\d+>){0,9}$)", r"(\1)", text, flags=re.M)
        return listing(text, options.get("2", ""))

    def _heading(self, heading: re.Match[str], lines: Lines, options: dict[str, str]) -> str:
        level, title = len(heading[1]), heading[2].removesuffix(f" {heading[1]}")
        byline = []
        while level == 1 and lines and lines[0] and not _ATTRIBUTES.match(lines[0]):
            if entry := ENTRY.match(line := lines.popleft()):
                self._source.define(entry)
            else:
                byline.append(element("p", self._inline.html(line)))
        anchor = options.get("id") or anchor_in(title[title.rfind("[[") :])
        anchor = anchor or anchor_for(self._source.fill(title), self._source.attributes) * (
            level > 1
        )
        return element(f"h{level}", self._inline.html(title), id=anchor) + "".join(byline)

    def _list(self, lines: Lines, around: tuple[str, ...], options: dict[str, str]) -> str:
        mark = (_item(lines[0]) or ("",))[0]
        lists, items = (*around, mark), []
        start = options.get("start") or number(lines[0].partition(".")[0], 0)
        while lines and (item := _item(lines[0])) and item[0] == mark:
            lines.popleft()
            _, term, text = item
            while term and not text and lines and not lines[0]:
                lines.popleft()
            text = "\n".join(
                [_BOXES.get(text[:4], text[:4]) + text[4:], *_text(lines, True)]
            ).strip()
            parts = [
                label(self._inline.html(term)),
                element("p" if term else "", self._inline.html(text)),
            ]
            while lines:
                if lines[0] == "+":
                    lines.popleft()
                elif not lines[0]:
                    lines.popleft()
                    if not lines or not (lines[0] in ("", "+") or _item(lines[0])):
                        break
                    continue
                elif ((following := _item(lines[0])) and following[0] in lists) or not (
                    following or _ATTRIBUTES.match(lines[0]) or (term and not text)
                ):
                    break
                parts.append(self._block(lines, lists))
            items.append(element("div" if term else "li", "".join(parts)))
        tag = "div" if mark[0] in ":;" else "ul" if mark[0] in "*-" else "ol"
        return element(tag, "".join(items), start=start, type=LIST_TYPES.get(options.get("1", "")))

    def _table(self, lines: list[str], mark: str, options: dict[str, str]) -> str:
        styles = []
        for column in filter(None, re.split("[,;]", options.get("cols", "").replace(" ", ""))):
            times = (
                column
                if column == options["cols"] and column.isdecimal()
                else column.rpartition("*")[0]
            )
            styles += [column[-1]] * min(number(times, 1), MAX_COLUMNS)
        separator = {"csv": ",", "tsv": "\t", "dsv": ":"}.get(options.get("format", ""), mark)
        is_data, separator = separator not in "|!", options.get("separator", separator)[:1] or mark
        filled = [line for line in lines if line]
        if is_data:
            data = list(csv.reader(filled, delimiter=separator, skipinitialspace=True))
            cells, first = (
                [(1, 1, "", text) for row in data for text in row],
                sum(map(len, data[:1])),
            )
        else:
            cells = self._cells("\n".join(lines), separator)
            first = sum(cell[0] for cell in self._cells("".join(filled[:1]), separator))
        width = min(len(styles) or first or 1, MAX_COLUMNS)
        flags = "".join(options.get(name, "") for name in ("1", "options", "opts"))
        has_header = "noheader" not in flags and (
            "header" in flags or lines[:2] == [*filled[:1], ""]
        )
        rows: list[list[str]] = []
        free, column = [0] * width, width  # The row from which each column is free again.
        for across, down, style, text in cells:
            while column >= width or free[column] >= len(rows):
                column += 1
                if column >= width:
                    rows.append([])
                    column = 0
            across = min(across, width - column)
            free[column : column + across] = [len(rows) + down - 1] * across
            is_header = has_header and len(rows) == 1
            if (style or "".join(styles[column : column + 1])) == "a" and not is_header:
                markup = self._all(text.strip().split("\n"))
            else:
                markup = " ".join(map(self._inline.html, text.strip().split("\n\n")))
            rows[-1].append(
                element("th" if is_header else "td", markup, colspan=across, rowspan=down)
            )
            column += across
        return element("table", "".join(element("tr", "".join(row)) for row in rows))

    def _cells(self, text: str, separator: str) -> list[tuple[int, int, str, str]]:
        """Each with the columns and rows that it spans, its style and its text."""
        cells = []
        pieces = re.split(rf"(?<!\\){re.escape(separator)}", text)
        spec = _CELL.search(pieces[0][-20:])
        for place, piece in enumerate(pieces[1:], 2):
            across, down, sign, style = spec.groups("") if spec else ("",) * 4
            spec = _CELL.search(piece, max(1, len(piece) - 20)) if place < len(pieces) else None
            piece = piece[: spec.start() if spec else None].replace(f"\\{separator}", separator)
            count, rows = (min(number(n, 1) or 1, MAX_COLUMNS) for n in (across, down))
            if sign == "*":
                cells += [(1, 1, style, self._source.copy(piece)) for _ in range(count)]
            else:
                cells.append((count, rows, style, piece))
        return cells


def _item(line: str) -> tuple[str, str, str] | None:
    """Its list's mark, its term if it has one, and its text."""
    if item := _ITEM.match(line):
        return re.sub(r"\d+|(?<=<)\.", "1", item[1]), "", item[2]
    term = _TERM.match(line) if "::" in line or ";;" in line else None
    return (term[2], term[1], term[3] or "") if term else None


def _text(lines: Lines, in_list: bool) -> list[str]:
    """Takes the rest of a paragraph."""
    taken = []
    while lines and (line := lines[0]) and not (_DELIMITER.match(line) or _ATTRIBUTES.match(line)):
        if in_list and (line == "+" or _item(line)):
            break
        taken.append(lines.popleft())
    return taken
