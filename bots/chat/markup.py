"""Markdown, rewritten in a platform's own dialect.

Neither platform has tables or nested quotations, and both garble code inside a list or a
quotation. So code moves to the left margin, and a table becomes aligned text or a list.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from bots.chat.splitting import FENCE, LONGEST_SPAN, split
from bots.contract import Post, SourceLink
from rag.text.catalogue import phrases, say
from rag.text.markdown import CONTROL, shorten
from rag.text.rendering import LONGEST_URL, parse, target_of, text_of

INVISIBLE = "\u200b"
LONGEST_TITLE = 200
WIDEST_GRID = 56
"""Columns of a code block that fit a thread's side panel."""
DEEPEST_INDENT = 24

_LIVE = re.compile(
    r"@(?=everyone|here|channel)|(?:https?|steam):(?=//)|discord(?:app)?(?=\.\w+/|://)",
    re.IGNORECASE,
)
_SEAM = re.compile(r"(?:[^\W_]|[:/.@<])(?:[^\W_]|[:/.@])|\]\(")
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LANGUAGE = re.compile(r"[A-Za-z0-9+#-]{1,20}")


@dataclass(frozen=True, slots=True)
class Dialect:
    limit: int
    """The size of one message."""
    bullet: str
    highlights_code: bool
    escape: Callable[[str], str]
    """Keeps prose from being read as markup, a mention or a link."""
    verbatim: Callable[[str], str]
    """The same for code and addresses."""
    style: Callable[[str, str], str]
    """Given "strong", "em" or "s", and one line of text."""
    link: Callable[[str, str], str]
    """Given the label, unescaped and empty for none, and the address."""
    code_span: Callable[[str], str]


class _Line(NamedTuple):
    text: str
    is_code: bool = False
    quoted: bool = False


def render(post: Post, dialect: Dialect) -> list[str]:
    """The post's messages: never none, each within the limit, and the sources last."""
    writer = _Writer(dialect)
    lines = [*writer.blocks(parse(post.text).children), _Line(""), *writer.sources(post)]
    text = "\n".join(f"> {line.text}" if line.quoted else line.text for line in lines)
    # Both platforms write a person and a channel alike.
    named = {"@": post.names_user, "#": post.names_channel}
    names = " · ".join(f"<{mark}{id_}>" for mark, id_ in named.items() if id_.isalnum())
    first, *rest = split(text, dialect.limit - len(names)) or ["…"]
    return [f"{names}\n{first}" if names else first, *rest]


def disarm(text: str) -> str:
    """Text from which a platform makes neither a mass mention nor a link."""
    return _LIVE.sub(rf"\g<0>{INVISIBLE}", text)


def _without_fences(text: str) -> str:
    return re.sub("``(?=`)", "``" + INVISIBLE, text)


class _Writer:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def sources(self, post: Post) -> Iterator[_Line]:
        if post.sources and post.language in phrases("sources"):
            yield _Line(self._dialect.style("strong", say("sources", post.language)))
        marks: dict[str, str] = {}
        for source in post.sources:
            line = self._source(source)
            marks[line] = f"{marks.get(line, '')}[{source.n}]"
        for line, numbers in marks.items():
            yield from self._prose(f"{numbers} {line}")

    def _source(self, source: SourceLink) -> str:
        title = shorten(CONTROL.sub(" ", source.title or source.url), LONGEST_TITLE)
        return self._link(title, source.url)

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
        plain = [[text_of(cell) for cell in row] for row in rows]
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
            label = self._dialect.escape(text_of(name)) if row is not header else ""
            if value:
                fields.append((f"{label}: {value}" if label else value).replace("\n", " "))
        return f"{self._dialect.bullet} {' · '.join(fields)}"

    def _inlines(self, node: SyntaxTreeNode) -> str:
        """Pieces that are harmless apart must not join into an address or a mention."""
        pieces = ["", *filter(None, map(self._inline, node.children))]
        return "".join(
            INVISIBLE + piece if _SEAM.fullmatch(before[-1:] + piece[0]) else piece
            for before, piece in pairwise(pieces)
        )

    def _inline(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text" | "text_special":
                return self._dialect.escape(node.content)
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":
                code = self._dialect.verbatim(node.content)
                # A span that may be cut between two messages stops being code.
                is_whole = len(code) <= LONGEST_SPAN and "`" not in code
                return self._dialect.code_span(code if is_whole else disarm(code))
            case "strong" | "em" | "s":
                styled = self._styled(node.type, node)
                # A mark that touches a letter, as Korean particles do, is not read as a mark.
                before, after = node.previous_sibling, node.next_sibling
                opening = INVISIBLE if before and before.content[-1:].isalnum() else ""
                closing = INVISIBLE if after and after.content[:1].isalnum() else ""
                return opening + styled + closing
            case "link" | "image":
                return self._link(text_of(node), target_of(node))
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
            return self._dialect.escape(label)
        return self._dialect.link("" if label == url else label, self._dialect.verbatim(address))
