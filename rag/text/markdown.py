"""Markdown: reading it, reducing it to its words, and putting other people's words into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

MARGIN = r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?"
"""The indentation, quotation marks and list marker before a block."""
FENCE_LINE = re.compile(f"({MARGIN})" + r"(`{3,}(?!.*`)|~{3,})(.*)")
"""What stands before the fence, its marks, and its language."""
LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]")
INLINE_CODE = re.compile(r"(?<![`\\])(`{1,3})(?!`)([^\n]{1,1000}?)(?<!`)\1(?!`)")
LINK_TARGET = re.compile(r"(?<=\])\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"\n]{0,300}\")?\)")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
"""Characters that no post shows."""

_LINK = re.compile(rf"(?<!\\)(!?)\[((?:[^\[\]\\]|\\.){{0,500}})\]{LINK_TARGET.pattern}")
_MARKUP = re.compile(
    r"^ *(?:```|~~~).*$"
    r"|^[ |:-]{4,}$"
    r"|^[ >]*(?:[-*+]|#{1,6}) "
    r"|\\(?=[^\w\s]|_)"
    r"|\*\*|`|!?\[|\]",
    re.MULTILINE,
)
_INLINE_MARK = re.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"^[ \t]*(?:(\d+(?=[.)](?!\S)))|(?=(>|[#+=:-](?![^\W_]))))?", re.MULTILINE)
_STRIKABLE = re.compile(r"\A([\s>]*+(?:(?:[-*+]|#{1,6}|\d{1,9}[.)]) +)?+)(.*\S)")


def new_parser(*without: str) -> MarkdownIt:
    """With no HTML, and no references, which would swallow a line such as "[1]: see above"."""
    parser = MarkdownIt("js-default").disable(["reference", *without])
    parser.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph", "blockquote", "list"]})
    return parser


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it looks to the end of the text for each of a run of quotations, which takes
    quadratic time. Here one ends where its marks begin again after a line without."""

    def marked(line: int) -> bool:
        return state.src.startswith(">", state.bMarks[line] + state.tShift[line])

    if marked(start) and not silent:
        again = (n for n in range(start + 1, end) if marked(n) and not marked(n - 1))
        end = next(again, end)
    return rules_block.blockquote(state, start, end, silent)


def _starts_item(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """Step 4 is a step even straight below a line of text, where CommonMark allows only step 1."""
    return silent and bool(LIST_ITEM.match(state.src, state.bMarks[line], state.eMarks[line]))


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One token for all its rows: markdown-it makes three a cell, and fills up short rows."""
    found = rules_block.table(state, start, end, silent=True)
    if found and not silent:
        rows = takewhile(lambda n: "|" in state.getLines(n, n + 1, 0, False), range(start + 2, end))
        state.line = max(rows, default=start + 1) + 1
        state.push("table", "table", 0).map = [start, state.line]
    return found


_BLOCKS = new_parser("normalize", "inline")
# In a document that has been read, code is fenced and a heading has its #. What is still indented
# or underlined there is only layout.
_DOCUMENT = new_parser("normalize", "inline", "code", "lheading")
_DOCUMENT.block.ruler.before("list", "any_item", _starts_item, {"alt": ["paragraph"]})
for _parser in (_BLOCKS, _DOCUMENT):
    _parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph"]})


@dataclass(slots=True)
class Block:
    kind: str
    """As markdown-it names it: heading, paragraph, fence, table, blockquote, bullet_list,
    ordered_list, list_item, hr."""
    lines: range
    text: str
    """Its whole lines, so with the markers and the indentation of the blocks around it."""
    children: list["Block"] = field(default_factory=list)
    """A list's items, and the blocks of an item or a quotation."""


def blocks(document: str) -> list[Block]:
    lines = document.split("\n")
    around = [Block("", range(0), "")]
    for token in _DOCUMENT.parse(document):
        if token.map and token.type != "inline":
            text = "\n".join(lines[slice(*token.map)]).rstrip()
            block = Block(token.type.removesuffix("_open"), range(*token.map), text)
            around[token.level].children.append(block)
            around[token.level + 1 :] = [block]
    return around[0].children


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def code_blocks(markdown: str) -> list[range]:
    """The numbers of the lines that each code block takes, fences included."""
    if not re.search(r"```|~~~|^(?: {4}|\t)", markdown, re.MULTILINE):
        return []
    tokens = _BLOCKS.parse(markdown.replace("\r", " "))
    return [range(*t.map) for t in tokens if t.type in ("fence", "code_block") and t.map]


def code_lines(markdown: str) -> set[int]:
    return {number for block in code_blocks(markdown) for number in block}


def mask_code(markdown: str, mask: str = "x") -> str:
    """With the mask in place of each character of code, in blocks and in lines."""
    code, lines = code_lines(markdown), enumerate(markdown.split("\n"))
    masked = "\n".join(mask * len(line) if number in code else line for number, line in lines)
    return INLINE_CODE.sub(lambda match: mask * len(match[0]), masked)


def prose(markdown: str) -> str:
    """Without code and addresses, whose words belong to no language."""
    return re.sub(r"```.*?(?:```|$)|`[^`\n]*`|https?://\S+", " ", markdown, flags=re.DOTALL)


def unlinked(markdown: str) -> str:
    """With labels in place of links, and without images."""
    return _LINK.sub(lambda found: "" if found[1] else found[2], markdown)


def unmarked(line: str) -> str:
    """Unlinked, and without bold, code marks and escapes. Unlike `plain`, it keeps brackets."""
    return re.sub(r"\\([^\w\s]|_)|\*\*|`", r"\1", unlinked(line))


def unwrapped(markdown: str) -> str:
    """Each paragraph, item and row on one line, unlinked, and out of its list or quotation."""
    lines, found = markdown.split("\n"), []
    for token in _BLOCKS.parse(markdown):
        if token.type in ("fence", "code_block"):
            found.append(fenced(token.content))
        elif token.type == "table" and token.map:
            header, _, *rows = lines[slice(*token.map)]
            found += [unlinked(row.lstrip("> \t")) for row in (header, *rows)]
        elif token.type == "inline":
            found.append(unlinked(one_line(token.content)))
    return "\n".join(found)


def plain(markdown: str) -> str:
    """Its words, on one line. Marks and link targets would take up a third of a model's time.

    Stored vectors were made from this text, so a change here needs every passage embedded again.
    """
    return one_line(_MARKUP.sub("", LINK_TARGET.sub("", markdown)))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """On one line."""
    line = one_line(text)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def escape(text: str) -> str:
    """Markdown that shows the text as it is. Mentions are disarmed by the platform's adapter."""
    escaped = _INLINE_MARK.sub(r"\\\g<0>", CONTROL.sub("", text))
    return _BLOCK_MARK.sub(lambda mark: f"{mark[1] or ''}\\" if mark.lastindex else "", escaped)


def literal(value: object) -> str:
    """Escaped, and on one line."""
    return escape(one_line(str(value)))


def link(label: str, url: str) -> str:
    """Only the label, unless the address is one for a browser."""
    if not url.startswith(("http://", "https://")):
        return literal(label)
    target = re.sub(r"[\s()<>\\]", lambda match: "%" + match[0].encode().hex("%").upper(), url)
    return f"[{literal(label)}]({target})"


def quote(text: str) -> str:
    """Someone's words, escaped."""
    return blockquote(escape("\n".join(text.strip().splitlines())))


def blockquote(markdown: str) -> str:
    return "\n".join(f"> {line}" if line.strip() else ">" for line in markdown.split("\n"))


def fenced(code: str, language: str = "") -> str:
    if not code.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return "\n".join((fence + language, code.strip("\n"), fence))


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. The cells are Markdown already."""
    lines = [rows[0], ["---"] * max(map(len, rows)), *rows[1:]] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def raised(text: str) -> str:
    """`10⁶` and `$40¹`; `^(note)` where Unicode has no raised form. `1st` and `®` lose nothing."""
    if re.fullmatch(r"st|nd|rd|th|[*\\†‡§®™©°\s]*", text):
        return text
    return "™" if text == "TM" else _shifted(text, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", "^")


def lowered(text: str) -> str:
    """`H₂O`; `_(max)` where Unicode has no lowered form."""
    return _shifted(text, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ", "_")


def _shifted(text: str, forms: str, mark: str) -> str:
    words, level = one_line(text), "0123456789+-−=()n"
    if set(words) <= set(level):
        return words.translate(str.maketrans(level, forms))
    return f"{mark}({words})"


def struck(markdown: str) -> str:
    """Each sentence and line has its own marks, so that no excerpt shows one as current."""
    parts = re.split(r"((?<=[^\d\s][.!?。]) +|\n)", markdown.replace("~~", ""))
    return "".join(_STRIKABLE.sub(r"\1~~\2~~", part, count=1) for part in parts)


def unstruck(markdown: str) -> str:
    """Without what is struck out, which the page no longer claims."""
    return re.sub(r"(?<![\\~])~~(?=[^\s~])[^\n]{1,2000}?(?<=\S)~~", "", markdown)
