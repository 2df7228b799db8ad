"""Markdown, rewritten in a platform's own dialect.

Neither platform has tables or nested quotations, and both garble code inside a list or a
quotation. So code moves to the left margin, and a table becomes aligned text or a list.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from bots.chat.splitting import FENCE, split
from bots.contract import Post, SourceLink
from bots.desk.markup import shorten

INVISIBLE = "\u200b"
LONGEST_URL = 800
LONGEST_TITLE = 200
WIDEST_GRID = 56
"""Columns of a code block that fit a thread's side panel."""
DEEPEST_INDENT = 24
SOURCES_HEADING = {"en": "Sources", "ko": "출처"}

_MASS_MENTION = re.compile(r"@(?=everyone|here|channel)", re.IGNORECASE)
_BARE_URL = re.compile(r"(https?://[^\s<>`]+)")
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LANGUAGE = re.compile(r"[A-Za-z0-9+#-]{1,20}")
_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Dialect:
    limit: int
    """The size of one message."""
    bullet: str
    highlights_code: bool
    escape: Callable[[str], str]
    """Keeps prose from being read as markup or as a mention."""
    verbatim: Callable[[str], str]
    """The same for code and addresses."""
    style: Callable[[str, str], str]
    """Given "strong", "em" or "s", and one line of text."""
    link: Callable[[str, str], str]
    """Given the label and the address."""
    code_span: Callable[[str], str]


class _Line(NamedTuple):
    text: str
    is_code: bool = False
    quoted: bool = False


def render(post: Post, dialect: Dialect) -> list[str]:
    """The post's messages: never none, each within the limit, and the sources last."""
    # Without the rule for references, a line such as "[1]: see above" is not swallowed.
    parser = MarkdownIt("js-default").disable("reference")
    parser.inline.ruler.before("emphasis", "underscore_in_url", _underscore_in_url)
    tree = SyntaxTreeNode(parser.parse(_CONTROL.sub("", post.text)))
    writer = _Writer(dialect)
    lines = [*writer.blocks(tree.children), _Line(""), *writer.sources(post)]
    text = "\n".join(f"> {line.text}" if line.quoted else line.text for line in lines)
    return split(text, dialect.limit) or ["…"]


def disarm(text: str) -> str:
    return _MASS_MENTION.sub("@" + INVISIBLE, text)


def _underscore_in_url(state: StateInline, silent: bool) -> bool:
    """An address that holds `__init__` is not emphasis."""
    word = state.pending[-LONGEST_URL:].rpartition(" ")[2]
    if silent or state.src[state.pos] != "_" or "://" not in word:
        return False
    state.pending += "_"
    state.pos += 1
    return True


def _without_fences(text: str) -> str:
    return re.sub("``(?=`)", "``" + INVISIBLE, text)


class _Writer:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def sources(self, post: Post) -> Iterator[_Line]:
        if post.sources and (heading := SOURCES_HEADING.get(post.language)):
            yield _Line(self._dialect.style("strong", heading))
        marks: dict[str, str] = {}
        for source in post.sources:
            line = self._source(source)
            marks[line] = f"{marks.get(line, '')}[{source.n}]"
        for line, numbers in marks.items():
            yield from self._prose(f"{numbers} {line}")

    def _source(self, source: SourceLink) -> str:
        title = shorten(_CONTROL.sub(" ", source.title or source.url), LONGEST_TITLE)
        return self._link(self._text(title), source.url)

    def blocks(self, nodes: Sequence[SyntaxTreeNode], *, tight: bool = False) -> list[_Line]:
        lines: list[_Line] = []
        for node in nodes:
            block = self._block(node)
            if lines and block and not (tight or lines[-1].is_code or block[0].is_code):
                lines.append(_Line(""))
            lines += block
        return lines

    def _block(self, node: SyntaxTreeNode) -> list[_Line]:
        match node.type:
            case "fence" | "code_block":
                return self._code(node.content, node.info)
            case "blockquote":
                inner = self.blocks(node.children)
                return [line._replace(quoted=not line.is_code) for line in inner]
            case "bullet_list" | "ordered_list":
                return list(self._list(node))
            case "table":
                return self._table(node)
            case "heading":
                return self._prose(self._styled("strong", node))
            case "hr":
                return [_Line("───")]
        return self._prose(self._inlines(node))

    def _prose(self, text: str) -> list[_Line]:
        return [_Line(line) for line in _without_fences(text).split("\n")]

    def _code(self, code: str, info: str = "") -> list[_Line]:
        if not code.strip():
            return []
        language = _LANGUAGE.match(info.strip()) if self._dialect.highlights_code else None
        body = self._dialect.verbatim(_without_fences(code.strip("\n")))
        return [_Line(f"{FENCE}{language[0] if language else ''}\n{body}\n{FENCE}", is_code=True)]

    def _list(self, node: SyntaxTreeNode) -> Iterator[_Line]:
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            marker = f"{number}. " if node.type == "ordered_list" else f"{self._dialect.bullet} "
            lines = self.blocks(item.children, tight=True)
            if not lines or lines[0].is_code:
                lines.insert(0, _Line(""))
            yield lines[0]._replace(text=marker + lines[0].text)
            for line in lines[1:]:
                stays = line.is_code or line.text.startswith(" " * DEEPEST_INDENT)
                yield line if stays else line._replace(text=" " * len(marker) + line.text)

    def _table(self, node: SyntaxTreeNode) -> list[_Line]:
        rows = [row.children for section in node.children for row in section.children]
        plain = [[_plain(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*plain, strict=True)]
        # Other scripts don't line up in a monospaced font, and links are dead in a code block.
        aligns = all(
            char < "\u1100" or "‐" <= char <= "₿" for row in plain for char in "".join(row)
        )
        has_links = any(child.type == "link" for child in node.walk())
        if aligns and not has_links and sum(widths) + 2 * (len(widths) - 1) <= WIDEST_GRID:
            plain.insert(1, ["-" * width for width in widths])
            grid = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in plain)
            return self._code("\n".join(grid))
        return self._prose("\n".join(self._record(rows[0], row) for row in rows[1:] or rows))

    def _record(self, header: Sequence[SyntaxTreeNode], row: Sequence[SyntaxTreeNode]) -> str:
        fields = []
        for position, (name, cell) in enumerate(zip(header, row, strict=True)):
            value = self._inlines(cell) if position else self._styled("strong", cell)
            label = self._text(_plain(name)) if row is not header else ""
            if value:
                fields.append((f"{label}: {value}" if label else value).replace("\n", " "))
        return f"{self._dialect.bullet} {' · '.join(fields)}"

    def _inlines(self, node: SyntaxTreeNode) -> str:
        return "".join(map(self._inline, node.children))

    def _inline(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text" | "text_special":
                return self._text(_BREAK_TAG.sub("\n", node.content))
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":
                return self._dialect.code_span(self._dialect.verbatim(node.content))
            case "strong" | "em" | "s":
                styled = self._styled(node.type, node)
                # A mark that touches a letter, as Korean particles do, is not read as a mark.
                before, after = node.previous_sibling, node.next_sibling
                opening = INVISIBLE if before and before.content[-1:].isalnum() else ""
                closing = INVISIBLE if after and after.content[:1].isalnum() else ""
                return opening + styled + closing
            case "link" | "image":
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                return self._link(self._text(_plain(node)), address)
        return self._inlines(node)

    def _styled(self, kind: str, node: SyntaxTreeNode) -> str:
        """A mark neither spans lines nor nests in itself."""
        style = self._dialect.style
        inner = replace(self._dialect, style=lambda k, text: text if k == kind else style(k, text))
        lines = _Writer(inner)._inlines(node).split("\n")
        return "\n".join(style(kind, line.strip()) if line.strip() else "" for line in lines)

    def _link(self, label: str, url: str) -> str:
        address = quote(url, safe="%/:?#&=+,;@!$'*~", errors="ignore")
        if not _LINKABLE.match(address) or len(address) > LONGEST_URL:
            return label
        return self._dialect.link(label, self._dialect.verbatim(address))

    def _text(self, text: str) -> str:
        return "".join(
            self._dialect.verbatim(piece) if position % 2 else disarm(self._dialect.escape(piece))
            for position, piece in enumerate(_BARE_URL.split(text))
        )


def _plain(node: SyntaxTreeNode) -> str:
    leaves = (child for child in node.walk() if child.token and not child.children)
    text = "".join(" " if "break" in leaf.type else leaf.content for leaf in leaves)
    return _BREAK_TAG.sub(" ", text).strip()
