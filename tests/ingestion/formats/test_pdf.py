import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from pypdf.annotations import Link
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject

from ingestion.chunking import split
from ingestion.formats import pdf as reader
from ingestion.formats.content import Unreadable
from rag.text.line_ends import continued
from tests.ingestion.formats.test_documents import pdf, read


def at(x, y, text, size=12):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def rows(*lines, xs=(50, 320), top=600):
    cells = (
        (x, top - 14 * n, c)
        for n, line in enumerate(lines)
        for x, c in zip(xs, line.split("|"), strict=False)
    )
    return "".join(at(*cell) for cell in cells if cell[2])


def blocks(*pages):
    return read(".pdf", pdf(*pages)).text.split("\n\n")[1:]


def test_columns_are_read_in_turn_below_their_title():
    title = at(150, 630, "Everything about hiring a boat", 18)
    page = rows(
        "A canoe takes two people and|A punt takes six people and",
        "its deposit is re-|has no deposit at all, as",
        "funded on return.|it cannot sink.",
    )
    assert blocks(title + page) == [
        "**Everything about hiring a boat**",
        "A canoe takes two people and its deposit is refunded on return.",
        "A punt takes six people and has no deposit at all, as it cannot sink.",
    ]


def test_a_table_keeps_its_rows_and_its_empty_cells():
    page = rows(
        "Plan|Seats|Help",
        "Free||Forum posts, read by",
        "||other members",
        "Team|10|Mail",
        xs=(50, 200, 320),
    )
    assert blocks(page) == [
        "| Plan | Seats | Help |\n| --- | --- | --- |\n"
        "| Free |  | Forum posts, read by other members |\n| Team | 10 | Mail |"
    ]


def test_a_justified_line_is_no_table():
    page = "BT /F 12 Tf 20 Tw 50 600 Td (Refunds are paid) Tj 0 Tw 0 -14 Td (within a week.) Tj ET"
    assert blocks(page) == ["Refunds are paid within a week."]


def test_raised_lowered_and_struck_text_keep_their_meaning():
    shifted = "BT /F 12 Tf 50 600 Td ($40) Tj /F 8 Tf 4 Ts (1) Tj "
    shifted += "/F 12 Tf 0 Ts ( for CO) Tj /F 8 Tf -2 Ts (2) Tj 0 Ts ET "
    lines = "50 504 m 63 504 l S 66 498 m 86 498 l S"
    assert blocks(shifted + at(50, 500, "$9 $15") + lines) == ["$40¹ for CO₂", "~~$9~~ $15"]


@pytest.mark.parametrize(
    "unseen",
    [f"3 Tr {at(50, 500, 'Secret')}", f"1 g {at(50, 500, 'Secret')}", at(700, 500, "Secret")],
)
def test_text_that_no_reader_sees_is_left_out_and_listed(unseen):
    on_a_fill = f"q 40 690 200 30 re f 1 g {at(50, 700, 'Banner')}Q "
    content = read(".pdf", pdf(on_a_fill + at(50, 600, "Fact.") + unseen))
    assert content.text.split("\n\n")[1:] == ["Banner", "Fact."]
    assert content.left_out == (("page 1", "invisible text"),)


def test_running_lines_go_and_a_tables_header_stays():
    pages = [
        at(50, 780, ("Guide", "Acme")[n % 2])
        + rows("Code|Fee", f"E{n}|${n}", top=700)
        + at(300, 20, f"- {n + 6} -")
        for n in range(4)
    ]
    assert blocks(*pages)[::2] == [
        f"| Code | Fee |\n| --- | --- |\n| E{n} | ${n} |" for n in range(4)
    ]


def saved(writer):
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_a_link_keeps_its_address():
    writer = PdfWriter(io.BytesIO(pdf("Form")))
    writer.add_annotation(0, Link(rect=(48, 745, 90, 762), url="https://example.com/form"))
    assert read(".pdf", saved(writer)).text.endswith("[Form](https://example.com/form)")


@pytest.mark.parametrize(
    ("cmap", "codec"), [("KSCms-UHC-H", "cp949"), ("UniKS-UTF16-H", "utf-16-be")]
)
def test_korean_in_a_font_with_a_named_cmap(cmap, codec):
    def entries(**values):
        named = {k: NameObject(f"/{v}") if type(v) is str else v for k, v in values.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    text = "우산은 3일 안에 돌려주세요."
    writer = PdfWriter(io.BytesIO(pdf(f"BT /F 12 Tf 50 600 Td <{text.encode(codec).hex()}> Tj ET")))
    system = entries(
        Registry=TextStringObject("Adobe"),
        Ordering=TextStringObject("Korea1"),
        Supplement=NumberObject(1),
    )
    font = entries(
        Type="Font", Subtype="CIDFontType0", BaseFont="HYSMyeongJo-Medium", CIDSystemInfo=system
    )
    writer.pages[0]["/Resources"]["/Font"]["/F"].update(
        entries(
            Subtype="Type0",
            BaseFont="HYSMyeongJo-Medium",
            Encoding=cmap,
            DescendantFonts=ArrayObject([font]),
        )
    )
    assert read(".pdf", saved(writer)).text.endswith(text)


def test_a_scan_is_read_by_ocr_and_cited_as_one(tmp_path, read_source, monkeypatch):
    image = Image.new("RGB", (900, 90), "white")
    ImageDraw.Draw(image).text(
        (30, 25), "Lockers close at 9 pm.", "black", ImageFont.load_default(30)
    )
    image.save(tmp_path / "Notice.pdf")
    (passage,) = split("docs", read_source(tmp_path).documents["Notice.pdf"])
    assert (passage.text, passage.cited_as) == (
        "Lockers close at 9 pm.",
        "Notice, page 1 (scanned)",
    )
    monkeypatch.setattr(reader, "MAX_SCANNED_PAGES", 0)
    with pytest.raises(Unreadable, match="no text layer"):
        read(".pdf", (tmp_path / "Notice.pdf").read_bytes())


@pytest.mark.parametrize(
    "case",
    [
        "reim-|bursed|reimbursed", "third-|party|third-party", "sign-|in|sign-in", "AB-|12|AB-12",
        "pre-|and post|pre- and post", "wi-|fi|wi-fi", "can\xad|cel|cancel", "있습|니다|있습니다",
        "상품|수령|상품 수령", "返金|です|返金です", "5 -|6|5 - 6",
    ],
)  # fmt: skip
def test_a_word_that_is_split_at_a_lines_end(case):
    line, following, whole = case.split("|")
    assert continued(line, following, {"wi-fi"}) + following == whole


BAR = "48 495 200 18 re "
OTTER = at(50, 500, "otter")


@pytest.mark.parametrize(
    ("drawn", "is_read"),
    [
        (f"{OTTER}{BAR}f", False),
        (f"{BAR}f {OTTER}", False),
        (f"1 0 0 rg {OTTER}0 g {BAR}f", False),
        (f"{BAR}f 1 g {OTTER}", True),
        (f"{BAR}f 1 g 49 496 198 16 re f 0 g {OTTER}", True),
        (f"{OTTER}{BAR}S", True),
        (f"{OTTER}200 495 20 18 re W n {BAR}f", True),
    ],
)
def test_text_that_a_black_rectangle_hides_is_left_out(drawn, is_read):
    found = read(".pdf", pdf(at(50, 600, "The code:") + drawn))
    assert ("otter" in found.text) == is_read
    assert found.left_out == (("page 1", "invisible text"),) * (not is_read)
