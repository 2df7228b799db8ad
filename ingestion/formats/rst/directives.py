"""What each directive shows. One that is not named here is left out, never guessed at."""

import ast
import csv
import posixpath
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import takewhile
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import unicode_code
from docutils.statemachine import string2lines

from ingestion.formats.content import Unreadable
from ingestion.formats.looks import NOT_FOR_EVERYONE
from ingestion.formats.rst.parser import Heading, parse, parse_within
from ingestion.formats.sphinx import vocabulary
from ingestion.formats.sphinx.project import Project, holds_for_html
from ingestion.formats.typesetting import Sheet, number, numbered_lines

MAX_LINES = 50_000
"""Of a page with its includes: docutils copies the lines that are left at each list."""

_OPTION = re.compile(r":([\w =-]+):(?: +(.*))?$")


@dataclass(slots=True)
class _Call:
    state: Any
    name: str
    head: list[str]
    options: dict[str, str]
    body: list[str]

    @property
    def argument(self) -> str:
        return " ".join(self.head).strip()

    def label(self, text: str) -> list[nodes.Node]:
        return [nodes.rubric(text, "", *self.state.inline_text(text, 1)[0])] if text else []


def _call(state: Any, name: str, block: list[str]) -> _Call:
    top = block[:1] + list(takewhile(str.strip, block[1:]))
    head = list(takewhile(lambda line: not _OPTION.match(line), top))
    options: dict[str, list[str]] = {}
    value: list[str] = []
    for line in top[len(head) :]:
        if option := _OPTION.match(line):
            value = options[option[1]] = []
        value.append((option[2] or "") if option else line.strip())
    joined = {name: " ".join(lines).strip() for name, lines in options.items()}
    return _Call(state, name, head, joined, string2lines(dedent("\n".join(block[len(top) :]))))


class Directives:
    def __init__(self, project: Project, sheet: Sheet) -> None:
        self._project, self._sheet = project, sheet
        self._lines = 0
        self.metadata: list[tuple[str, str]] = []

    def read(self, text: str) -> nodes.document:
        prolog, epilog = (self._project.setting(f"rst_{end}log", "") for end in ("pro", "epi"))
        text = self._counted(f"{prolog}\n\n{text}\n\n{epilog}")
        document = parse(text, run=self._run, leave_out=self._sheet.leave_out)
        shown = (n for n in document.children if n.children and not isinstance(n, nodes.Invisible))
        first = next(shown, None)
        top: Any = next(shown, None) if isinstance(first, Heading) else first
        if isinstance(top, nodes.field_list):
            fields: Any = top.children
            self.metadata += [(name.astext(), value.astext() or "yes") for name, value in fields]
            if top is first:  # Sphinx shows the fields below a title, but not those above it.
                document.remove(top)
        return document

    def _counted(self, text: str) -> str:
        self._lines += text.count("\n")
        if self._lines > MAX_LINES:
            raise Unreadable(f"too large (over {MAX_LINES:,} lines)")
        return text

    def _run(self, state: Any, name: str, block: list[str]) -> list[nodes.Node]:
        call = _call(state, vocabulary.without_domain(name), block)
        try:
            return self._nodes(call)
        except (Unreadable, csv.Error) as error:
            self._sheet.leave_out(f"{name} {call.argument * (name != 'todo')}", str(error))
            return []

    def _nodes(self, call: _Call) -> list[nodes.Node]:
        name, argument, options = call.name, call.argument, call.options
        if vocabulary.is_kept_out(name, argument, options):
            self._sheet.leave_out(name, NOT_FOR_EVERYONE)
            is_about_next = name in vocabulary.GIVE_NEXT_A_CLASS and not any(call.body)
            return [nodes.comment(hides_next=is_about_next)]
        match name:
            case _ if name in vocabulary.SHOW_NO_TEXT or (
                name in vocabulary.CODE and "hide" in options
            ):
                return []
            case _ if name in vocabulary.ADMONITIONS:
                body = parse_within(call.state, call.head + call.body)
                return [*call.label(vocabulary.ADMONITIONS[name]), body]
            case _ if name in vocabulary.LABELS:
                return _labelled(call)
            case "math":
                return _code(call, call.head + call.body, "latex")
            case _ if name in vocabulary.CODE or name == "testoutput":
                language, _, title = argument.partition(" ")
                tab = call.label(title or language) if name == "code-tab" else []
                return tab + _code(call, call.body, language)
            case "parsed-literal":
                text = "\n".join(call.head + call.body)
                return [nodes.literal_block(text, "", *call.state.inline_text(text, 1)[0])]
            case "only":
                if not holds_for_html(argument):
                    raise Unreadable("it is for another build")
                return [parse_within(call.state, call.body)]
            case "meta":
                self.metadata += options.items()
                return []
            case "image":
                return [nodes.image(uri=argument, alt=options.get("alt", ""))]
            case "replace":
                return list(call.state.inline_text(" ".join([argument, *call.body]).strip(), 1)[0])
            case "unicode":
                return [nodes.Text("".join(map(unicode_code, argument.split(" .. ")[0].split())))]
            case "include" | "literalinclude":
                return self._include(call)
            case "list-table":
                lists = parse_within(call.state, call.body).children
                items = [
                    item
                    for part in lists
                    if isinstance(part, nodes.bullet_list)
                    for item in part.children
                ]
                rows = [[cell for row in item.children for cell in row.children] for item in items]
                return _table(call, rows, number(options.get("header-rows", ""), 0))
            case "csv-table":
                return self._csv_table(call)
        raise Unreadable(vocabulary.why_unread(name) or "an unknown directive")

    def _open(self, name: str) -> AbstractContextManager[str]:
        """As in Sphinx, a name counts from the page, even in an included file."""
        files = self._sheet.files
        if name.startswith("/"):
            return files.include(name, *filter(None, [self._project.root]))
        return files.include(name, posixpath.dirname(files.page), posixpath.dirname(files.current))

    def _include(self, call: _Call) -> list[nodes.Node]:
        if call.options.keys() & {"parser", "diff"}:
            raise Unreadable("its options are not supported")
        with self._open(call.argument) as text:
            lines = string2lines(self._counted(_chosen(self._sheet.copy(text), call)))
            if call.name == "include" and not call.options.keys() & {"literal", "code"}:
                return [parse_within(call.state, lines)]
            return _code(call, lines, call.options.get("language") or call.options.get("code", ""))

    def _csv_table(self, call: _Call) -> list[nodes.Node]:
        options, lines = call.options, call.body
        if "url" in options:
            raise Unreadable("it lies outside the source")
        if "file" in options:
            with self._open(options["file"]) as text:
                lines = self._counted(text).split("\n")
        mark = options.get("delim") or ","
        mark = {"tab": "\t", "space": " "}.get(mark, mark[0])
        header = (
            list(csv.reader([options["header"]], skipinitialspace=True))
            if "header" in options
            else []
        )
        body = csv.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
        rows = ([parse_within(call.state, c.split("\n")) for c in r] for r in (*header, *body) if r)
        return _table(call, rows, len(header) + number(options.get("header-rows", ""), 0))


def _labelled(call: _Call) -> list[nodes.Node]:
    form, title, body = vocabulary.LABELS[call.name], call.argument, call.body
    if "version" in form:
        title, _, words = title.partition(" ")
        body = [words, *body]
    elif call.name in ("glossary", "compound", "epigraph", "highlights", "pull-quote", "tabs"):
        body = call.head + body
    elif call.name in ("tab", "group-tab") and len(call.head) > 1:
        title, body = call.head[0], call.head[1:] + body
    if not title.count("`"):
        title = title.replace("*", "\\*")  # A signature's stars are not emphasis.
    return [*call.label(form.format(title)), parse_within(call.state, body)]


def _code(call: _Call, lines: list[str], language: str) -> list[nodes.Node]:
    code = nodes.literal_block("", dedent("\n".join(lines)), language=language)
    return [*call.label(call.options.get("caption", "")), code]


def _table(call: _Call, rows: Iterable[Iterable[nodes.Node]], headers: int) -> list[nodes.Node]:
    made = [nodes.row("", *(nodes.entry("", *cell.children) for cell in row)) for row in rows]
    table = nodes.table("", nodes.thead("", *made[:headers]), nodes.tbody("", *made[headers:]))
    return [*call.label(call.argument), table]


def _chosen(text: str, call: _Call) -> str:
    """The part of a file that the options select."""
    options, lines = call.options, text.split("\n")
    for name in filter(None, options.get("pyobject", "").split(".")):
        lines = _definition(lines, name)
    try:
        first, last = (options.get(f"{end}-line") for end in ("start", "end"))
        text = "\n".join(lines[int(first or 0) : int(last) if last else None])
    except ValueError:
        raise Unreadable("its line numbers are not numbers") from None
    for option in ("start-after", "start-at", "end-before", "end-at"):
        if mark := options.get(option):
            before, found, after = text.partition(mark)
            if not found:
                raise Unreadable(f"its {option} text is not in the file")
            if call.name == "literalinclude":
                before, _, start = before.rpartition("\n")
                end, _, after = after.partition("\n")
                found = f"\n{start}{found}{end}\n"
            found *= option.endswith("-at")
            text = (found + after if option.startswith("start") else before + found).strip("\n")
    if "lines" in options:
        ranges = (part.split("-") for part in options["lines"].split(","))
        return "\n".join(numbered_lines(text.split("\n"), ((r[0], r[-1]) for r in ranges)))
    return text


def _definition(lines: list[str], name: str) -> list[str]:
    try:
        module = ast.parse(dedent("\n".join(lines)))
    except (SyntaxError, ValueError):
        raise Unreadable("it is not Python") from None
    for node in ast.walk(module):
        if (
            isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            and node.name == name
        ):
            return lines[min(n.lineno for n in (node, *node.decorator_list)) - 1 : node.end_lineno]
    raise Unreadable(f"it does not define {name}")
