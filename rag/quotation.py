"""An excerpt as a reply: Markdown quotations, each with its citation mark."""

import re
from collections.abc import Sequence

from rag.exchange import Citation
from rag.passage import Passage
from rag.text.markdown import blockquote, code_lines
from rag.text.marks import escaped, replace_marks

LONGEST_REPLY = 1200

_UNFINISHED_LINE = re.compile(r"^(?![ >]*[#|]).*[a-z,]$")
_ENDS_A_BLOCK = re.compile(r"^[ >]*(?:[#|]|[-=*_ ]{3,}$)|\|\s*$| \| ")


def quotation(parts: Sequence[tuple[Passage, str]]) -> tuple[str, tuple[Citation, ...]]:
    """Parts of the same passage share a number."""
    grouped: dict[Passage, list[str]] = {}
    for passage, excerpt in parts:
        grouped.setdefault(passage, []).append(excerpt.strip("\n").rstrip())
    citations = tuple(
        Citation(n, passage, "\n\n".join(excerpts))
        for n, (passage, excerpts) in enumerate(grouped.items(), 1)
    )
    return "\n\n".join(_quote(citation) for citation in citations), citations


def _quote(citation: Citation) -> str:
    text = replace_marks(citation.quote, escaped)
    lines = text.split("\n")
    code = code_lines(text)
    quoted: list[str] = []
    for number, line in enumerate(lines):
        prose = not {number - 1, number} & code
        if number and prose and _continues(lines[number - 1], line):
            quoted[-1] += f" {line.strip()}"
        else:
            quoted.append(line)
    # After a fence or a table's row, a mark on the same line would break the block.
    apart = len(lines) - 1 in code or _ENDS_A_BLOCK.search(lines[-1])
    return blockquote("\n".join(quoted)) + ("\n\n" if apart else " ") + f"[{citation.n}]"


def _continues(before: str, line: str) -> bool:
    """A sentence wrapped in the source, which chat would show as two lines."""
    wrapped = len(before) >= 40 and _UNFINISHED_LINE.match(before) and "|" not in line
    return bool(wrapped and re.match(r" *[a-z](?![.)])", line))
