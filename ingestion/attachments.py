"""Reads a file from a chat, in memory. A parser cannot be interrupted, so call it in a child."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from PIL import Image
from pypdfium2 import PdfDocument, PdfiumError

from ingestion.formats import ocr
from ingestion.formats.content import Unreadable, links_from
from ingestion.formats.reader import read_file
from rag.files.reading import Reading
from rag.text.decoding import decode
from rag.text.logs import ANSI, Severity, cut, errors_in, without_colours
from rag.text.sentences import cut_sentences

MAX_PAGES = 300
MAX_XML_MEGABYTES = 30
"""Of a DOCX, unpacked. Parsed, it takes many times that."""
TEXT_CHARACTERS = 6000
LINE_CHARACTERS = 500
SEARCHED_ERRORS = 3

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


def read_attachment(
    name: str, data: bytes, *, ocr_model: Path | None = None, keep_image: bool = False
) -> Reading:
    suffix = PurePosixPath(name).suffix.lower()
    if not data:
        return Reading(shortfall="empty")
    if suffix == ".docx" or (data.startswith(b"PK\x03\x04") and b"word/document.xml" in data):
        return _document(".docx", data)
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        return _document(".pdf", data)
    try:
        image = ocr.open_image(data)
    except ocr.TooManyPixels:
        return Reading(shortfall="too_many_pixels", limit=ocr.MAX_MEGAPIXELS)
    except (OSError, ValueError, SyntaxError):
        return Reading(shortfall="damaged") if suffix in _PICTURES else _text(data)
    return _picture(image, ocr_model, keep_image)


def _text(data: bytes) -> Reading:
    try:
        # Colour codes, and the NULs that a crash leaves in a log, would pass for binary data.
        return _excerpt(decode(re.sub(ANSI.encode() + rb"|(?:\x00{4}){2,}", b"", data)))
    except UnicodeError:
        return Reading(shortfall="unsupported")


def _picture(image: Image.Image, model: Path | None, keep_image: bool) -> Reading:
    content = ocr.read_image(image, model)
    reading = _excerpt(content.text)
    if keep_image:
        image.save(saved := io.BytesIO(), "JPEG", quality=90)
        reading = replace(reading, jpeg=saved.getvalue())
    if content.left_out:
        return replace(reading, shortfall="illegible" if model else "no_hangul")
    return reading


def _document(suffix: str, data: bytes) -> Reading:
    try:
        if suffix == ".pdf" and len(PdfDocument(data)) > MAX_PAGES:
            return Reading(shortfall="too_many_pages", limit=MAX_PAGES)
        if suffix == ".docx" and _xml_bytes(data) > MAX_XML_MEGABYTES * 2**20:
            return Reading(shortfall="too_large", limit=MAX_XML_MEGABYTES)
        content = read_file(suffix, data, links_from(""))
    except (Unreadable, PdfiumError, zipfile.BadZipFile):
        return Reading(shortfall="damaged")
    # A PDF's lines are joined into paragraphs, in which an error no longer opens a line.
    lines = (part.strip() for line in content.text.split("\n") for part in cut_sentences(line))
    reading = _excerpt("\n".join(lines), least=Severity.ERROR)
    if content.left_out and not reading.shortfall:
        return replace(reading, shortfall="pages_left_out")
    return reading


def _xml_bytes(data: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)


def _excerpt(text: str, least: Severity = Severity.WARNING) -> Reading:
    text = without_colours(text).strip()
    errors = [error for error in errors_in(text) if error.severity >= least]
    gravest = [error for error in errors[:SEARCHED_ERRORS] if error.severity == errors[0].severity]
    chief = "\n".join(cut(error.message, LINE_CHARACTERS) for error in gravest)
    if len(text) <= TEXT_CHARACTERS:
        return Reading(text, chief, shortfall=None if text else "empty")
    if not errors:
        return Reading(cut(text, TEXT_CHARACTERS), shortfall="start_only")
    lines = (
        cut(line, LINE_CHARACTERS) for error in errors for line in (error.message, *error.frames)
    )
    return Reading(cut("\n".join(lines), TEXT_CHARACTERS), chief, shortfall="errors_only")
