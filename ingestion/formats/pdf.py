"""PDF: a section for each page, so that a citation names the page and links to it."""

import io
import logging
import re
from collections import Counter

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from ingestion.formats.content import MAX_TEXT_CHARACTERS, Content, Unreadable, real_title
from rag.text.decoding import normalize

MAX_PAGES = 3000

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})


def read_pdf(data: bytes) -> Content:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of every quirk it mends.
    try:
        reader = PdfReader(io.BytesIO(data))
        pages = _page_texts(reader)
        title = real_title(str(reader.metadata.title or "")) if reader.metadata else ""
    except (FileNotDecryptedError, DependencyError):
        raise Unreadable("encrypted PDF; save a copy without protection") from None
    if not any(pages):
        raise Unreadable("no text layer (a scanned PDF); run OCR on it first")
    sections = [
        f"## Page {number} {{#page={number}}}\n\n{text}"
        for number, text in enumerate(_without_running_lines(pages), 1)
        if text
    ]
    return Content(
        title=title,
        text="\n\n".join(sections),
        left_out=tuple(
            (f"page {n}", "no text layer") for n, text in enumerate(pages, 1) if not text
        ),
    )


def _page_texts(reader: PdfReader) -> list[str]:
    if len(reader.pages) > MAX_PAGES:
        raise Unreadable(f"too large (over {MAX_PAGES:,} pages)")
    texts, size = [], 0
    for page in reader.pages:
        text = normalize(page.extract_text()).translate(_LIGATURES)
        text = "\n".join(line.strip() for line in text.strip().split("\n"))
        texts.append(
            re.sub(
                r"^[•●▪◦\uf0b7] *", "- ", re.sub(r"(?m)^(?=#+ |```|~~~)", r"\\", text), flags=re.M
            )
        )
        size += len(text)
        if size > MAX_TEXT_CHARACTERS:
            break  # The caller refuses it for its size.
    return texts


def _without_running_lines(pages: list[str]) -> list[str]:
    """Drops a first or last line that most pages share, apart from the page's number."""

    def shape(line: str, number: int) -> str:
        return re.sub(rf"\b{number}\b", "#", line, count=1)

    split = [page.split("\n") for page in pages]
    edges = Counter(
        edge
        for n, lines in enumerate(split, 1)
        for edge in {shape(lines[0], n), shape(lines[-1], n)}
    )
    running = {edge for edge, count in edges.items() if count >= max(3, len(pages) * 0.6)}
    for number, lines in enumerate(split, 1):
        for end in (0, -1):
            if len(lines) > 1 and shape(lines[end], number) in running:
                del lines[end]
    return ["\n".join(lines).strip() for lines in split]
