"""PDF: a section for each page, so that a citation names the page and links to it."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium

from ingestion.formats.content import MAX_TEXT_CHARACTERS, Content, Resolver, Unreadable, real_title
from ingestion.formats.pdf.layout import Layout
from ingestion.formats.pdf.page import Page, Row, read_page
from rag.text.line_ends import vocabulary
from rag.text.markdown import escape

MAX_PAGES = 3000
MAX_SCANNED_PAGES = 100
MARGIN = 0.1
"""The share of a page's height, at its top and at its foot, where running lines mostly stand."""

_PDFIUM = threading.Lock()
"""It is not thread-safe, and a crawl reads in threads."""


def read_pdf(data: bytes, resolve: Resolver) -> Content:
    with _PDFIUM, closing(_open(data)) as document:
        pages = list(_pages(document, resolve))
        scans = [number for number, page in enumerate(pages, 1) if page.needs_ocr]
        recognised = {n: _recognise(document, n) for n in scans[:MAX_SCANNED_PAGES]}
        title = real_title(document.get_metadata_value("Title"))
    _drop_running_lines(pages)
    pieces = [piece for page in pages for row in page.rows for piece in row]
    sizes = Counter[int]()
    for piece in pieces:
        sizes[round(piece.size)] += len(piece.text)
    words, body_size = (
        vocabulary(p.text for p in pieces),
        max(sizes, key=sizes.__getitem__, default=0),
    )
    sections, left_out = [], []
    for number, page in enumerate(pages, 1):
        name = f"page {number}"
        if scan := recognised.get(number):
            text = escape(scan.text)
            left_out += [(f"{name}, {line}", reason) for line, reason in scan.left_out]
        elif page.needs_ocr:
            left_out.append((name, f"over {MAX_SCANNED_PAGES} scanned pages; run OCR on the file"))
            continue
        else:
            text = Layout(page.rules, words, body_size).markdown(page.rows)
            left_out += [(name, reason) for reason in sorted(page.left_out)]
        if text:
            mark = " (scanned)" * page.is_scanned
            sections.append(f"## Page {number}{mark} {{#page={number}}}\n\n{text}")
        else:
            left_out.append((name, "no text layer"))
    if not sections:
        raise Unreadable("no text layer, and no text that OCR could make out")
    return Content(title, "\n\n".join(sections), left_out=tuple(left_out))


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted PDF; save a copy without a password") from None
        raise


def _pages(document: Any, resolve: Resolver) -> Iterator[Page]:
    if len(document) > MAX_PAGES:
        raise Unreadable(f"too large (over {MAX_PAGES:,} pages)")
    size = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            if (size := size + text.count_chars()) > MAX_TEXT_CHARACTERS:
                raise Unreadable(f"too large (over {MAX_TEXT_CHARACTERS:,} characters)")
            yield read_page(page, text, resolve)


def _recognise(document: Any, number: int) -> Content:
    from ingestion.formats.ocr import WORKING_PIXELS, read_image

    with closing(document[number - 1]) as page:
        scale = math.sqrt(WORKING_PIXELS / math.prod(page.get_size()))
        with closing(page.render(scale=scale)) as bitmap:
            return read_image(bitmap.to_pil())


def _drop_running_lines(pages: list[Page]) -> None:
    """Those at a page's edge that others repeat at that height, apart from the page's number."""
    edges = [
        (page, row, _shapes(row, number))
        for number, page in enumerate(pages, 1)
        for row in _edge_rows(page)
    ]
    counts = Counter(shape for _, _, shapes in edges for shape in shapes)
    for page, row, shapes in edges:
        # Left and right pages may each have their own.
        least = (
            max(2, 0.3 * len(pages)) if page.in_margin(row, MARGIN) else max(3, 0.6 * len(pages))
        )
        if len(page.rows) > 1 and max(map(counts.__getitem__, shapes)) >= least:
            page.rows.remove(row)


def _edge_rows(page: Page) -> list[Row]:
    """Not a table's header, which each page of the table needs."""
    rows = page.rows
    return [
        row
        for at, row in enumerate(rows)
        if (at in (0, len(rows) - 1) or page.in_margin(row, MARGIN * 0.7))
        and min(at, len(rows) - 1 - at) < 3
        and not any(len(row) == len(other) > 1 for other in rows[at + 1 : at + 2])
    ]


def _shapes(row: Row, page: int) -> set[tuple[int, str, int | None]]:
    text, height = " ".join(piece.text for piece in row)[:300], round(row[0].base / 4)
    return {(height, text, None)} | {
        (height, text[: found.start()] + text[found.end() :], int(found[0]) - page)
        for found in re.finditer(r"(?<![\w$€£₩.,])\d{1,4}(?![\d%.,])", text)
    }
