import io
import zipfile

import docx
import pytest
from PIL import Image

from ingestion.attachments import MAX_PAGES, TEXT_CHARACTERS, read_attachment
from tests.fixtures.screenshots import screenshot
from tests.ingestion.formats.test_documents import pdf

ERROR = "Error E1042: the card was declined"
NOISE = "2026-03-01 10:00:01 \x1b[32mINFO\x1b[0m served a page\n" * 2000


def word(text):
    document = docx.Document()
    document.add_paragraph(text)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(name, data):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, data)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("app.log.1", ERROR.encode()),
        ("powershell.txt", ERROR.encode("utf-16")),
        ("crashed.log", b"\x00" * 4096 + ERROR.encode()),
        ("BMW", f"BMW\n{ERROR}".encode()),
        ("Report.PDF", pdf(f"Failed payments cost nothing.\n{ERROR}")),
        ("report.docx", word(ERROR)),
        ("file", word(ERROR)),
        ("pasted", screenshot("Checkout", ERROR)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_file_gives_its_error(name, data):
    reading = read_attachment(name, data)
    assert ERROR in reading.text
    assert (reading.errors, reading.shortfall, reading.jpeg) == (ERROR, None, b"")


def test_of_a_long_log_only_the_errors_are_kept():
    reading = read_attachment("a.log", f"{NOISE}{ERROR}\n  at pay (a.js:1)\n{NOISE}".encode())
    assert (reading.text, reading.errors) == (f"{ERROR}\n  at pay (a.js:1)", ERROR)
    assert reading.shortfall == "errors_only"


def test_of_a_long_text_without_errors_the_start_is_kept():
    reading = read_attachment("a.log", NOISE.encode())
    assert reading.text.startswith("2026-03-01 10:00:01 INFO served a page\n")
    assert len(reading.text) <= TEXT_CHARACTERS
    assert (reading.errors, reading.shortfall) == ("", "start_only")


def test_an_image_for_the_model_has_no_metadata():
    data = screenshot(ERROR, kind="JPEG", comment="taken at home")
    jpeg = read_attachment("a.jpg", data, keep_image=True).jpeg
    assert Image.open(io.BytesIO(jpeg)).format == "JPEG"
    assert b"at home" in data and b"at home" not in jpeg


@pytest.mark.parametrize(
    ("name", "make", "shortfall"),
    [
        ("a.txt", lambda: b"", "empty"),
        ("a.txt", lambda: b" \n", "empty"),
        ("blank.png", screenshot, "empty"),
        ("cut.png", lambda: screenshot(ERROR)[:200], "damaged"),
        ("cut.pdf", lambda: b"%PDF-1.7 cut short", "damaged"),
        ("locked.pdf", lambda: pdf("Fact.", user_password="secret"), "damaged"),
        ("old.docx", lambda: b"\xd0\xcf\x11\xe0 old Word", "damaged"),
        ("logs.zip", lambda: zipped("a.log", NOISE), "unsupported"),
        ("book.pdf", lambda: pdf(*[""] * (MAX_PAGES + 1)), "too_many_pages"),
        ("bomb.docx", lambda: zipped("word/document.xml", b" " * 31 * 2**20), "too_large"),
    ],
)
def test_what_is_not_read_has_a_reason(name, make, shortfall):
    reading = read_attachment(name, make())
    assert (reading.text, reading.shortfall) == ("", shortfall)
