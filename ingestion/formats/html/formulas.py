"""MathML on one line."""

import re

from lxml.html import HtmlElement

from ingestion.formats.html.tree import words
from rag.text.markdown import lowered, one_line, raised

_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")


def write_formulas(main: HtmlElement) -> None:
    """The author's TeX is the most exact form, where the page has it."""
    for formula in main.xpath(".//math[not(ancestor::math)]"):
        sources = map(words, formula.xpath(".//annotation[contains(@encoding, 'tex')]"))
        source = next(sources, "") or one_line(formula.get("alttext", ""))
        formula.text = source or one_line(_INVISIBLE_OPERATORS.sub("", _written(formula)))
        formula.tag = "code" if source else "span"
        del formula[:]


def _written(element: HtmlElement) -> str:
    parts = [_written(child) for child in element if child.tag not in _UNSEEN]
    match element.tag, parts:
        case _, []:
            return words(element)
        case "mfrac", [above, below]:
            return f" {_grouped(above)}/{_grouped(below)} "  # Or 1½ would read as 11/2.
        case (("msup" | "mover"), [base, above]):
            return _grouped(base) + raised(above)
        case (("msub" | "munder"), [base, below]):
            return _grouped(base) + lowered(below)
        case (("msubsup" | "munderover"), [base, below, above]):
            return _grouped(base) + lowered(below) + raised(above)
        case "mroot", [base, degree]:
            return f" {raised(degree)}√{_grouped(base)} "
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))} "
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case (("mtable" | "mtr"), _):
            return ("; " if element.tag == "mtable" else ", ").join(parts)
    return "".join(parts)


def _grouped(text: str) -> str:
    text = one_line(text)
    return text if re.fullmatch(r"[\d.]+|[^\W\d]+|.|\([^()]*\)", text) else f"({text})"
