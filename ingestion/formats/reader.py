"""Choosing the reader for a file. Each is imported when first needed: most syncs need one."""

import logging
from collections.abc import Callable
from dataclasses import replace

from ingestion.formats.content import MAX_TEXT_CHARACTERS, Content, Resolver, Unreadable
from ingestion.formats.files import Files
from ingestion.formats.markdown import fill_html, read_markdown, read_page
from ingestion.formats.site import front_matter
from rag.text.decoding import decode

log = logging.getLogger(__name__)

MARKDOWN = (".md", ".mdx", ".markdown", ".mdown")
ASCIIDOC = (".adoc", ".asciidoc")
TYPESET = (".rst", *ASCIIDOC)
TEXT = (".txt", ".text")
HTML = (".html", ".htm", ".xhtml")
SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")
FORMATS = frozenset((*MARKDOWN, *TYPESET, *TEXT, *HTML, *SHEETS, ".pdf", ".docx"))

_SAVE_AS = {".doc": "DOCX", ".odt": "DOCX", ".rtf": "DOCX", ".xls": "XLSX", ".ods": "XLSX"}


def unsupported(suffix: str) -> str:
    better = _SAVE_AS.get(suffix) or ("PDF" if suffix in (".ppt", ".pptx", ".hwp", ".hwpx") else "")
    return "not a supported format" + (f"; save it as {better}" if better else "")


def read_file(
    suffix: str, data: bytes, resolve: Resolver, charset: str = "", files: Files | None = None
) -> Content:
    """`suffix` is one of FORMATS. Raises only Unreadable."""
    return guarded(lambda: _read(suffix, data, resolve, charset, files or Files()))


def guarded(read: Callable[[], Content]) -> Content:
    """The boundary of one document: whatever a parser raises, the rest are still read."""
    try:
        content = read()
    except (Unreadable, MemoryError):
        raise
    except UnicodeError:
        raise Unreadable("not text; save it as UTF-8") from None
    except Exception as error:
        log.debug("A document could not be parsed", exc_info=True)
        raise Unreadable(
            f"damaged, or not in the format it claims ({type(error).__name__})"
        ) from error
    _check_size(content.text)
    return content


def _check_size(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Unreadable(f"too large (over {MAX_TEXT_CHARACTERS:,} characters)")
    return text


def read_markdown_text(text: str, resolve: Resolver) -> Content:
    return guarded(lambda: read_markdown(_check_size(text), resolve))


def _read_html(data: bytes, resolve: Resolver, charset: str, files: Files) -> Content:
    from ingestion.formats.html.page import Page

    def content(page: Page) -> Content:
        # Only a folder's files have a path. A website has its own rule.
        hidden = front_matter.why_hidden({"robots": page.robots}) if files.page else ""
        return replace(page.content(resolve), hidden=hidden)

    if not front_matter.OPENING.match(data):
        return content(Page(data, charset=charset))
    return read_page(
        _check_size(decode(data, charset)),
        files,
        lambda body, page: content(Page(fill_html(body, page).encode(), charset="utf-8")),
    )


def _read(suffix: str, data: bytes, resolve: Resolver, charset: str, files: Files) -> Content:
    if suffix in MARKDOWN:
        return read_markdown(_check_size(decode(data, charset)), resolve, files)
    if suffix == ".rst":
        from ingestion.formats.rst import read_rst

        return read_rst(_check_size(decode(data, charset)), resolve, files)
    if suffix in ASCIIDOC:
        from ingestion.formats.asciidoc import read_asciidoc

        return read_asciidoc(_check_size(decode(data, charset)), resolve, files)
    if suffix in HTML:
        return _read_html(data, resolve, charset, files)
    if suffix in SHEETS:
        from ingestion.formats.sheets import read_sheets

        return read_sheets(data, resolve)
    if suffix == ".pdf":
        from ingestion.formats.pdf import read_pdf

        return read_pdf(data, resolve)
    if suffix == ".docx":
        from ingestion.formats.word import read_docx

        return read_docx(data, resolve)
    return Content("", decode(data, charset).strip())
