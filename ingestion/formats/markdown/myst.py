"""MyST, the Markdown of Sphinx, rewritten in the dialects that the other passes read."""

import csv
import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent

from ingestion.formats.content import Unreadable
from ingestion.formats.icons import icon_text
from ingestion.formats.looks import NOT_FOR_EVERYONE, keeps_out
from ingestion.formats.markdown.code import END, SPAN, fence_end
from ingestion.formats.markdown.components import callout
from ingestion.formats.markdown.page import Page
from ingestion.formats.site import front_matter
from ingestion.formats.sphinx import vocabulary
from ingestion.formats.sphinx.project import Project, holds_for_html
from rag.text.markdown import FENCE_LINE, MARGIN, escape, fenced, one_line, pipe_table, unmarked

MAX_DEPTH = 20

_DIRECTIVE = re.compile(rf"({MARGIN})" + r"(`{3,}+|~{3,}+|:{3,}+) *+\{([\w:-]++)\}(.*)")
_OPTION = re.compile(r":([\w-]++):(?: ++(.*))?$")
_SIGN = re.compile(
    r"^[ \t]*+[`~:]{3,}+\{(?:toctree|note|tip|warning|admonition|include|code-block|tab-set)\}"
    r"|(?<![^\s(])\{(?:ref|doc|term)\}`[^\s`]",
    re.M,
)
_ROLE = re.compile(rf"\{{([a-z][\w:-]*+)\}}({SPAN}\d++{END})")
_UNSEEN_LINE = re.compile(rf"^{MARGIN}(?:%(?!\}}).*+|\([^()\n]++\)=|\+\+\+.*+)$\n?", re.M)
_BARE_LINK = re.compile(r"(?<!!)\[\]\((?:project:)?([^\s()]++)\)|<project:([^\s<>]++)>")
_TITLE = re.compile(r"^# ++(.++)", re.M)
_ROW, _CELL = re.compile(r"^[*-](?!\S)", re.M), re.compile(r"^ {0,4}[*-](?!\S)", re.M)
_SELECTING = frozenset({"start-at", "end-at", "start-line", "end-line", "pyobject", "diff"})


def is_used_in(text: str) -> bool:
    """A page that only shows MyST in a block of code does not use it."""
    if not _SIGN.search(text):
        return False
    return any(_SIGN.search(lines[0]) for lines in _pieces(text.split("\n")))


def rewrite_directives(text: str, page: Page, depth: int = 0) -> str:
    """Before code is set aside, since a directive is written as a block of it."""
    if depth > MAX_DEPTH:
        raise Unreadable("nested too deeply")
    kept = []
    for lines in _pieces(text.split("\n")):
        found = _DIRECTIVE.match(lines[0])
        kept += (_in_place(found, lines[1:-1], page, depth) if found else []) or lines
    return "\n".join(kept)


def _in_place(opening: re.Match[str], lines: list[str], page: Page, depth: int) -> list[str]:
    """What it shows, inside the quotation or list item that it stands in."""
    start = opening[1][:40]
    margin = re.sub(r"[^\s>]", " ", start)
    lines = [re.sub(r"^[ \t]*+>", "", line) for line in lines] if ">" in margin else lines
    name = vocabulary.without_domain(opening[3])
    if (shown := _directive(name, opening[4].strip(), lines, page, depth)) is None:
        return []
    return [margin, start + shown.lstrip("\n").replace("\n", f"\n{margin}"), margin]


def rewrite_lines(text: str, page: Page) -> str:
    """Comments, targets and roles, once code is set aside."""

    def role(found: re.Match[str]) -> str:
        written = page.hidden.restore(found[2])
        return _role(found[1], one_line(written.strip("`")), page) if "`" in written else found[0]

    def link(found: re.Match[str]) -> str:
        target = found[1] or found[2]
        return f"[{_title_of(target, page)}](<{target}>)"

    return _ROLE.sub(role, _BARE_LINK.sub(link, _UNSEEN_LINE.sub("", text)))


def _title_of(target: str, page: Page) -> str:
    """A link without words shows the title of what it leads to, or here at least its name."""
    path, _, label = target.partition("#")
    files = page.files
    whole = posixpath.normpath(posixpath.join(posixpath.dirname(files.current), path))
    text = None if label or not path or Project(files).excludes(whole) else files.text(whole)
    fields, body = front_matter.split(text or "")
    title = None if files.site.why_hidden(fields) else _TITLE.search(body)
    name = title[1] if title else label or posixpath.splitext(posixpath.basename(path))[0]
    return page.hidden.hide(page.added(escape(unmarked(name))))


def _pieces(lines: list[str]) -> Iterator[list[str]]:
    """Each directive or block of code with its closing line, and each other line alone."""
    at = 0
    while at < len(lines):
        opening = _DIRECTIVE.match(lines[at]) or FENCE_LINE.match(lines[at])
        end = fence_end(lines, at, opening[2]) if opening else at
        yield lines[at : end + 1] + [""] * (end == len(lines))
        at = end + 1


def _directive(name: str, argument: str, lines: list[str], page: Page, depth: int) -> str | None:
    """None for an unknown one, which may be a block of code in another dialect."""
    options, body = _options(dedent("\n".join(lines)))
    if vocabulary.is_kept_out(name, argument, options):
        return page.leave_out(name, NOT_FOR_EVERYONE)
    if name == "eval-rst":
        return page.leave_out(name, "reStructuredText is read only in .rst files")
    if name == "only" and not holds_for_html(argument):
        return page.leave_out(f"only {argument}", "it is for another build")
    if reason := vocabulary.why_unread(name):
        return page.leave_out(name, reason)
    if name in vocabulary.SHOW_NO_TEXT or name == "image" or "hide" in options:
        return ""
    if name in ("include", "literalinclude"):
        return _include(name, argument, options, page)
    if name in vocabulary.CODE:
        return f"{callout('', options.get('caption', ''))}\n{fenced(body, argument.split(' ')[0])}"
    if name == "list-table":
        return _table(argument, [_CELL.split(row)[1:] for row in _ROW.split(body)[1:]])
    if name == "csv-table" and not options.keys() & {"file", "url", "delim"}:
        rows = filter(None, [options.get("header"), *body.split("\n")])
        return _table(argument, list(csv.reader(rows, skipinitialspace=True)))
    if name in vocabulary.ADMONITIONS:
        title, body = f"{vocabulary.ADMONITIONS[name]}:", f"{argument}\n{body}".strip()
    elif name in vocabulary.LABELS or name == "only":
        title = vocabulary.LABELS.get(name, "").format(argument)
    else:
        return None
    return f"{callout('', title)}\n{rewrite_directives(body, page, depth + 1)}"


def _options(text: str) -> tuple[dict[str, str], str]:
    """They open a directive as `:name: value` lines, or between two `---`."""
    lines = text.split("\n")
    if lines[0] == "---" and "---" in lines[1:]:
        end = lines.index("---", 1)
        lines[: end + 1] = [f":{line}" for line in lines[1:end] if _OPTION.match(f":{line}")]
    found = [option for option in takewhile(bool, map(_OPTION.match, lines)) if option]
    options = {
        option[1]: re.sub(r"""^(["'])([^"']*)\1$""", r"\2", option[2] or "") for option in found
    }
    return options, "\n".join(lines[len(found) :]).strip("\n")


def _include(name: str, path: str, options: dict[str, str], page: Page) -> str:
    lines = re.fullmatch(r"(?:(\d+)-(\d*))?", options.get("lines", ""))
    marks = {
        side: options.get(key) for side, key in (("start", "start-after"), ("end", "end-before"))
    }
    if not lines or options.keys() & _SELECTING or re.search('["{}]', f"{path}{marks.values()}"):
        return page.leave_out(f"{name} {path}", "its options are not supported")
    props = "".join(f' {side}="{mark}"' for side, mark in marks.items() if mark)
    props += ' code="true"' * (name == "literalinclude")
    path += f":{lines[1]}:{lines[2]}" if lines[0] else ""
    return f'{{% include "{path}"{props} %}}'


def _table(title: str, rows: list[list[str]]) -> str:
    table = [[one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
    return f"{callout('', title)}\n\n{pipe_table(table)}"


def _role(name: str, text: str, page: Page) -> str:
    if keeps_out(name):
        return page.leave_out(f"role {name}", NOT_FOR_EVERYONE)
    if name.startswith(vocabulary.ICON_ROLES):
        return icon_text(text.partition(";")[0])
    title, target = vocabulary.title_and_target(text)
    tag = vocabulary.ROLE_TAGS.get(name)
    if tag == "code" or vocabulary.NAMES_CODE.fullmatch(name):
        return page.hidden.hide(f"`{text if tag else title or vocabulary.code_name(target)}`")
    if tag:
        return f"<{tag}>{escape(vocabulary.menu_path(text))}</{tag}>"
    if name in vocabulary.STANDARDS:
        title = title or vocabulary.STANDARDS[name][1] % target
    words = page.hidden.hide(escape(title or target))
    return f"[{words}](<{target}.md>)" if name == "doc" and ":" not in target else words
