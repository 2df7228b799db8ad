"""A page's lines after comments, conditions and includes, with the attributes that they set."""

import operator
import posixpath
import re
from collections.abc import Iterator
from textwrap import dedent

from ingestion.formats.content import Unreadable
from ingestion.formats.files import Files, folders_above
from ingestion.formats.site.front_matter import below, fields_in
from ingestion.formats.typesetting import Sheet, numbered_lines
from ingestion.formats.visibility import is_status

ENTRY = re.compile(r":(!?)(\w[\w-]*)(!?):(?:[ \t]+(.*))?$")
VERBATIM = re.compile(r"-{4,}$|\.{4,}$|\+{4,}$|```")
HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_BUILT_IN = {
    "empty": "", "blank": "", "sp": " ", "nbsp": "\xa0", "zwsp": "", "wj": "", "apos": "&#39;",
    "quot": '"', "lsquo": "‘", "rsquo": "’", "ldquo": "“", "rdquo": "”", "deg": "°",
    "plus": "&#43;", "brvbar": "¦", "vbar": "|", "amp": "&", "lt": "<", "gt": ">",
    "startsb": "&#91;", "endsb": "&#93;", "caret": "&#94;", "asterisk": "&#42;", "tilde": "&#126;",
    "backslash": "&#92;", "backtick": "&#96;", "two-colons": "::", "two-semicolons": ";;",
    "cpp": "C&#43;&#43;", "cxx": "C&#43;&#43;", "pp": "&#43;&#43;", "backend": "html5",
    "backend-html5": "", "basebackend": "html", "basebackend-html": "", "outfilesuffix": ".html",
}  # fmt: skip
_ANTORA = {
    "env": "site", "env-site": "", "site-gen": "antora", "site-gen-antora": "",
    "partialsdir": "partial$", "examplesdir": "example$",
}  # fmt: skip
_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]*)\}")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*)\[(.*)\]$")
_INCLUDE = re.compile(r"include::([^\[]+)\[(.*)\]$")
_TAG = re.compile(r"\b(tag|end)::([^\s\[:]+)\[\](?!\S)")
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge,
    "<": operator.lt, ">": operator.gt,
}  # fmt: skip


class Source(Sheet):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self.attributes = dict(_BUILT_IN)
        self.metadata: list[tuple[str, str]] = []
        self._fixed: set[str] = set()
        self._component: str | None = None
        self._name = self._fence = ""
        for folder in folders_above(files.page):
            if (text := files.text(posixpath.join(folder, "antora.yml"))) is not None:
                fields = fields_in(text, "antora.yml")
                given = below(fields, "asciidoc.attributes.")
                self._component, self._name = folder, fields.get("name", "")
                self._fixed = {name for name, value in given.items() if not value.endswith("@")}
                self.attributes |= _ANTORA | {
                    f"page-component-{key}": fields.get(key, "")
                    for key in ("name", "title", "version")
                }
                for name, value in given.items():
                    if value.lower() not in ("false", "~"):
                        self.attributes[name] = self.fill(value.removesuffix("@"), quietly=True)
                break
        self.initial = dict(self.attributes)

    def why_unpublished(self) -> str:
        if self._component is None:
            return ""
        path = self.files.page.removeprefix(self._component).lstrip("/")
        is_page = re.match("modules/[^/]+/pages/", path) and "/_" not in path
        return "" if is_page or not path.startswith("modules/") else "not a page of the Antora site"

    def define(self, entry: re.Match[str]) -> None:
        name = entry[2].lower()
        if name in self._fixed:
            return
        if entry[1] or entry[3]:
            self.attributes.pop(name, None)
        else:
            value = re.sub(r"^pass:[a-z,]*\[(.*)\]$", r"\1", entry[4] or "")
            self.attributes[name] = self.fill(value, quietly=True)

    def fill(self, text: str, quietly: bool = False) -> str:
        """A reference without a value stays, as it does on the page."""

        def value(found: re.Match[str]) -> str:
            if found[1]:
                return found[0][1:]
            if (name := found[2].lower()) in self.attributes:
                return self.copy(self.attributes[name])
            if not quietly:
                self.leave_out(f"attribute {name}", "its value is not in the source")
            return found[0]

        return _REFERENCE.sub(value, text)

    def path(self, name: str, family: str = "") -> str:
        """The file of a name or an Antora resource ID; empty if another component has it."""
        here = self.files.current
        if (
            self._component is None
            or name.startswith(("./", "../"))
            or not (family or re.search("[$:]", name))
        ):
            return posixpath.normpath(posixpath.join(posixpath.dirname(here), name))
        *places, name = name.rpartition("@")[2].split(":")
        if places[:-1] not in ([], [self._name]):
            return ""
        own = here.removeprefix(self._component).lstrip("/").partition("/")[2].partition("/")[0]
        kind, _, name = name.rpartition("$")
        module = (places[-1] or "ROOT") if places else own
        folder = posixpath.join(self._component, "modules", module, f"{kind or family or 'page'}s")
        return posixpath.normpath(f"{folder}/{name}")

    def lines(self, text: str) -> list[str]:
        lines = list(self._read(text.split("\n"), 0))
        self.attributes = dict(self.initial)  # They are set again in the order of the blocks.
        return lines

    def _read(self, lines: list[str], offset: int) -> Iterator[str]:
        conditions: list[bool] = []
        comment = ""
        remaining = _with_marked_titles(lines)
        for line in remaining:
            if comment:
                comment = "" if line == comment else comment
                continue
            shown = not conditions or conditions[-1]
            if condition := _CONDITION.match(line):
                kind, names, inner = condition.groups()
                if kind == "endif":
                    del conditions[-1:]
                    continue
                holds = shown and self._holds(kind, names, inner)
                if shown and not holds and not ENTRY.match(inner):
                    self.leave_out(f"{kind} {names or inner}", "it is for another build")
                if kind == "ifeval" or not inner:
                    conditions.append(holds)
                    continue
                line, shown = inner, holds
            if not shown:
                continue
            if include := _INCLUDE.match(line):
                yield from self._include(include[1], attributes_in(self.fill(include[2])), offset)
            elif re.match(r"\\(?:include|ifn?def|ifeval|endif)::", line):
                yield line[1:]
            elif self._fence or VERBATIM.match(line):
                opened = "```" if line.startswith("```") else line
                self._fence = "" if line == self._fence else self._fence or opened
                yield line
            elif re.fullmatch("/{4,}", line):
                comment = line
            elif ENTRY.match(line):
                parts = [line]
                while parts[-1].endswith(" \\"):
                    parts[-1:] = [parts[-1][:-2], next(remaining, "").strip()]
                if entry := ENTRY.match(" ".join(parts)):
                    self._note(entry)
                    yield entry[0]
            elif offset and (heading := HEADING.match(line)):
                yield f"{'=' * min(6, max(1, len(heading[1]) + offset))} {heading[2]}"
            elif line.startswith("//") and not line.startswith("///"):
                continue
            else:
                yield line

    def _note(self, entry: re.Match[str]) -> None:
        self.define(entry)
        if self.files.current == self.files.page and not (entry[1] or entry[3]):
            name = entry[2].lower().removeprefix("page-")
            value = self.attributes.get(entry[2].lower()) or "yes"
            name = "unpublished" if name == "unpublish" else name
            # Other attributes are mostly values for the text, such as a sample's password.
            if entry[2].lower().startswith("page-") or is_status(name):
                self.metadata.append((name, value))

    def _holds(self, kind: str, names: str, test: str) -> bool:
        if kind != "ifeval":
            defined = (name in self.attributes for name in re.split("[,+]", names.lower()))
            return (all if "+" in names else any)(defined) == (kind == "ifdef")
        sides = re.split(r"([=!<>]=|[<>])", _REFERENCE.sub("", self.fill(test, quietly=True)))
        if len(sides) != 3:
            return False
        left, right = (side.strip().strip("\"'") for side in sides[::2])
        compare = _COMPARISONS[sides[1]]
        try:
            return bool(compare(float(left), float(right)))
        except ValueError:
            return bool(compare(left, right)) and (sides[1] in ("==", "!=") or bool(left and right))

    def _include(self, name: str, options: dict[str, str], offset: int) -> Iterator[str]:
        name = self.fill(name, quietly=True)
        try:
            if "://" in name or name.startswith("/") or not (path := self.path(name)):
                raise Unreadable("it lies outside the source")
            with self.files.include(path, "") as text:
                lines = _chosen(text.removesuffix("\n").split("\n"), options)
                if "indent" in options:
                    lines = dedent("\n".join(lines)).split("\n")
                shift = options.get("leveloffset", "")
                yield from self._read(
                    lines, offset + (int(shift) if re.fullmatch(r"[+-]?\d", shift) else 0)
                )
        except Unreadable as error:
            self.leave_out(f"include {name}", str(error))


def _with_marked_titles(lines: list[str]) -> Iterator[str]:
    """An underlined title is given its marks, or its underline would open a block."""
    lines = [*map(str.rstrip, lines), ""]
    opened = ""
    for at in range(len(lines) - 1):
        line, under = lines[at : at + 2]
        if re.fullmatch(r"([-.=*_+/])\1{3,}", line):
            opened = "" if line == opened else opened or line
        elif (
            not opened
            and re.fullmatch(r"([=~^+-])\1+", under)
            and abs(len(under) - len(line)) < 2
            and line[:1].isalnum()
            and line[-1] != ":"
            and not (at and lines[at - 1][:1].isalnum())
        ):
            line, lines[at + 1] = f"{'=' * ('=-~^+'.index(under[0]) + 1)} {line}", ""
        yield line


def attributes_in(text: str) -> dict[str, str]:
    """Those without a name go by their place, from "1"."""
    found = {}
    parts = re.findall(r"""(?:"[^"]*"|[^,])+|(?<![^,])(?=,)""", text[:2000])
    for place, part in enumerate(parts, 1):
        named = re.match(r"\s*([\w-]+) *=(.*)", part, re.S)
        name, value = named.groups() if named else (str(place), part)
        found[name] = value.strip().strip("\"'")
    return found


def _chosen(lines: list[str], options: dict[str, str]) -> list[str]:
    if "lines" in options:
        ranges = (part.split("..") for part in re.split("[;,]", options["lines"]))
        return numbered_lines(lines, ((ends[0], ends[-1]) for ends in ranges))
    if not (names := options.get("tag") or options.get("tags")):
        return lines
    wanted = {name.lstrip("!"): name[:1] != "!" for name in re.split("[;,]", names)}
    shown = [wanted.get("**", not any(wanted.values()))]
    missing = {name for name, is_wanted in wanted.items() if is_wanted and "*" not in name}
    kept = []
    for line in lines:
        if not (tag := _TAG.search(line)):
            kept += [line] * shown[-1]
        elif tag[1] == "tag":
            missing.discard(tag[2])
            others = wanted.get("*", shown[-1]) and (shown[-1] or len(shown) == 1)
            shown.append(wanted.get(tag[2], others))
        elif len(shown) > 1:
            shown.pop()
    if missing and not kept:
        raise Unreadable(f"it has no tag {min(missing)}")
    return kept
