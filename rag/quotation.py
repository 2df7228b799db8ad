"""An excerpt as a reply: Markdown quotations, each with its citation mark."""

import re
from collections import Counter
from collections.abc import Sequence

from rag.exchange import Citation
from rag.passage import Passage
from rag.text.markdown import blockquote, code_lines, literal, plain
from rag.text.marks import escaped, replace_marks

LONGEST_REPLY = 1200
SHORT_ANSWER = 30
"""Up to this many characters, an answer makes no sense without its question."""

_QUESTION = re.compile(r"(?:[?？]|나요|까요|가요|니까)$")
_YES_OR_NO = re.compile(
    r"(?:\*\*.+\n\n)?[*_]*(?:yes|no|nope|not yet|sure|of course|네|예|아니요|아니오|아뇨|아닙니다)"
    r"[*_]*(?:[,.!:;—]| [-–—]|$)",
    re.I | re.M,
)
"""Also below a label, such as the plan that it holds for."""
_UNFINISHED_LINE = re.compile(r"^(?![ >]*[#|]).*[a-z,]$")
_ENDS_A_BLOCK = re.compile(r"^[ >]*(?:[#|]|[-=*_ ]{3,}$)|\|\s*$| \| ")


def quotation(
    parts: Sequence[tuple[Passage, str]], *, with_questions: bool = True
) -> tuple[str, tuple[Citation, ...]]:
    """Parts of the same passage share a number. Sections of one article make one quotation,
    each under its heading, which is no part of its `quote`."""
    grouped: dict[Passage, list[str]] = {}
    for passage, excerpt in parts:
        grouped.setdefault(passage, []).append(excerpt.strip("\n").rstrip())
    citations = tuple(
        Citation(n, passage, "\n\n".join(excerpts))
        for n, (passage, excerpts) in enumerate(grouped.items(), 1)
    )
    text, before = "", None
    sections = Counter((passage.source, passage.doc_id) for passage in grouped)
    for citation in citations:
        passage = citation.passage
        article = passage.source, passage.doc_id
        goes_on = before is not None and (before.source, before.doc_id) == article
        heading = _question(citation)
        if passage.is_step or (sections[article] > 1 and passage.headings):
            is_same = before is not None and goes_on and before.headings == passage.headings
            heading = "" if is_same else passage.headings[-1]
        if before is not None:
            text += "\n>\n" if goes_on and text.rpartition("\n")[2].startswith(">") else "\n\n"
        text += _quote(citation, heading if with_questions else "")
        before = passage
    return text, citations


def _question(citation: Citation) -> str:
    """The heading that the excerpt answers, if it leans on it."""
    passage, quote = citation.passage, citation.quote
    heading = (passage.title, *passage.headings)[-1]
    if not (_QUESTION.search(heading) and passage.text.lstrip().startswith(quote.split("\n")[0])):
        return ""
    return heading if _YES_OR_NO.match(quote) or len(plain(quote)) <= SHORT_ANSWER else ""


def _quote(citation: Citation, heading: str) -> str:
    text = replace_marks(citation.quote, escaped)
    lines = text.split("\n")
    code = code_lines(text)
    quoted = [f"**{literal(heading)}**", ""] if heading else []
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
