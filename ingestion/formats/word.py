"""DOCX, by way of HTML, so that lists and tables are written in one place."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

import docx
from docx.oxml.ns import qn

from ingestion.formats.content import Content, Resolver, Unreadable, real_title
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.markdown import leading_title
from rag.files.archive import archive_problem

_VALUE = qn("w:val")


def read_docx(data: bytes, resolve: Resolver) -> Content:
    if problem := archive_problem(data):
        raise Unreadable(problem)
    document = docx.Document(io.BytesIO(data))
    text = fragment_to_markdown(_Writer(document).blocks(document.element.body), resolve)
    return Content(leading_title(text) or real_title(document.core_properties.title), text)


def _children(parent: Any, *names: str) -> Iterator[Any]:
    """Also those inside content controls, which python-docx's own iterators pass over."""
    for child in parent:
        if child.tag in map(qn, names):
            yield child
        elif child.tag in (qn("w:sdt"), qn("w:sdtContent")):
            yield from _children(child, *names)


class _Writer:
    def __init__(self, document: Any) -> None:
        self._links = document.part.rels
        self._styles = {style.style_id: style for style in document.styles}
        parts = (
            rel.target_part for rel in self._links.values() if rel.reltype.endswith("/numbering")
        )
        self._numbering = next((part.element for part in parts), None)
        self._counts: Counter[tuple[str, int]] = Counter()

    def blocks(self, parent: Any) -> str:
        html: list[str] = []
        open_lists: list[str] = []
        for block in _children(parent, "w:p", "w:tbl"):
            is_table = block.tag == qn("w:tbl")
            item = None if is_table else self._list_item(block)
            tag, depth, number = item or ("", 0, 0)
            while len(open_lists) > depth or (
                len(open_lists) == depth > 0 and open_lists[-1] != tag
            ):
                html.append(f"</li></{open_lists.pop()}>")
            if not item:
                html.append(self._table(block) if is_table else self._paragraph(block))
                continue
            html.append("</li>" if len(open_lists) == depth else f'<{tag} start="{number}">')
            open_lists += [tag] * (depth - len(open_lists))
            html.append(f"<li>{self._inline(block)}")
        return "".join(html) + "".join(f"</li></{tag}>" for tag in reversed(open_lists))

    def _style_name(self, paragraph: Any) -> str:
        style = self._styles.get(paragraph.style)
        return (style.name or "").lower() if style else ""

    def _paragraph(self, paragraph: Any) -> str:
        style = self._style_name(paragraph)
        if style.startswith("toc "):
            return ""
        level = re.fullmatch(r"heading (\d)", style)
        tag = "h1" if style == "title" else f"h{min(int(level[1]), 6)}" if level else "p"
        return f"<{tag}>{self._inline(paragraph)}</{tag}>"

    def _list_item(self, paragraph: Any) -> tuple[str, int, int] | None:
        """Its list's tag, its depth from 1, and its number."""
        style = self._styles.get(paragraph.style)
        marks = paragraph.xpath("w:pPr/w:numPr") or (style and style.element.xpath("w:pPr/w:numPr"))
        if (
            not marks
            or self._numbering is None
            or self._style_name(paragraph).startswith("heading")
        ):
            return None
        values = {child.tag: child.get(_VALUE) for child in marks[0]}
        list_id, level = int(values.get(qn("w:numId"), 0)), min(int(values.get(qn("w:ilvl"), 0)), 8)
        if not list_id:
            return None
        kind = self._numbering.xpath(
            f"w:abstractNum[@w:abstractNumId=../w:num[@w:numId={list_id}]/w:abstractNumId/@w:val]"
            f"/w:lvl[@w:ilvl={level}]/w:numFmt/@w:val"
        )
        self._counts[str(list_id), level] += 1
        for deeper in range(level + 1, 9):
            del self._counts[str(list_id), deeper]
        return (
            "ul" if kind in ([], ["bullet"]) else "ol",
            level + 1,
            self._counts[str(list_id), level],
        )

    def _inline(self, paragraph: Any) -> str:
        """Tracked insertions count; tracked deletions and hidden text do not."""
        runs = paragraph.xpath(
            ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or w:rPr/w:vanish"
            " or ancestor::*[local-name()='Fallback'])]"
        )
        html = ""
        for (link, is_bold), group in groupby(runs, self._run_format):
            text = escape("".join(run.text for run in group)).replace("\n", "<br>")
            text = f"<b>{text}</b>" if is_bold else text
            html += f'<a href="{escape(link)}">{text}</a>' if link else text
        return html

    def _run_format(self, run: Any) -> tuple[str, bool]:
        link = self._links.get(run.getparent().get(qn("r:id")))
        is_bold = bool(run.xpath("w:rPr/w:b[not(@w:val='0' or @w:val='false')]"))
        return link.target_ref if link else "", is_bold

    def _table(self, table: Any) -> str:
        rows, above = [], {}
        for row in _children(table, "w:tr"):
            cells = [""] * min(row.grid_before, 100)
            for cell in _children(row, "w:tc"):
                if cell.vMerge != "continue":
                    above[len(cells)] = self.blocks(cell)
                cells += [above.get(len(cells), "")] * min(cell.grid_span, 100)
            rows.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
        return f"<table>{''.join(rows)}</table>"
