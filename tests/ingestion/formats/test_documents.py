"""PDF, DOCX and FAQ sheets."""

import io

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from ingestion.chunking import split
from ingestion.formats.content import Unreadable, links_from
from ingestion.formats.reader import read_file
from ingestion.sources.base import Private, Skipped


def pdf(*pages, **encryption):
    """A page is its lines, or its drawing operators."""
    writer = PdfWriter()
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(name) for key, name in names.items()})
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        lines = "".join(f"({line}) Tj 0 -20 Td " for line in text.splitlines())
        operators = text if " Tj " in text else f"BT /F 12 Tf 50 750 Td {lines}ET"
        stream.set_data(operators.encode())
        page.replace_contents(stream)
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    if encryption:
        writer.encrypt(**encryption)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def read(suffix, data):
    return read_file(suffix, data, links_from(""))


def test_a_pdf_passage_names_and_links_to_its_page(tmp_path, read_source):
    pages = [f"Acme manual\nFact {word}.\nPage {n}" for n, word in enumerate("abc", 1)]
    (tmp_path / "User_Guide.PDF").write_bytes(pdf(*pages, ""))
    reading = read_source(tmp_path, base_url="https://example.com/files")
    second = split("docs", reading.documents["User_Guide.PDF"])[1]
    assert (second.heading_path, second.text) == ("User Guide > Page 2", "Fact b.")
    assert second.cited_as == "User Guide, page 2"
    assert second.url == "https://example.com/files/User_Guide.PDF#page=2"
    assert reading.reasons(Skipped) == {"User_Guide.PDF, page 4": "no text layer"}


def test_a_pdf_that_only_forbids_editing_is_read():
    assert "Fact." in read(".pdf", pdf("Fact.", user_password="", owner_password="owner")).text


@pytest.mark.parametrize(
    ("suffix", "data", "reason"),
    [
        (".pdf", pdf("", ""), "no text layer"),
        (".pdf", pdf("Fact.", user_password="secret"), "encrypted"),
        (".pdf", b"%PDF-1.7 cut short", "damaged"),
        (".docx", b"\xd0\xcf\x11\xe0 old Word", "old Office format"),
        (".csv", b'name,price\nTea,3\n"open,4', "row 3: a quotation mark"),
        (".md", bytes(range(256)), "not text"),
        (".md", b"x" * 5_000_001, "too large"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_has_a_reason(suffix, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read(suffix, data)


def test_docx_keeps_headings_steps_and_merged_cells_in_order():
    document = docx.Document()
    document.add_heading("Returns", 0)
    document.add_heading("Steps", 2)
    step = document.add_paragraph("Click ", "List Number")
    step.add_run("Re").bold = step.add_run("turn").bold = True
    step.add_run(" internal remark").font.hidden = True
    document.add_paragraph("Then wait <1 minute.")
    document.add_paragraph("Print the label.", "List Number")
    document.add_paragraph("Keep it dry.", "List Bullet")
    table = document.add_table(3, 2)
    for at, text in enumerate(["Zone", "Fee", "EU", "€5", "", "€9"]):
        table.cell(*divmod(at, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(saved := io.BytesIO())
    content = read(".docx", saved.getvalue())
    assert content.title == "Returns"
    assert content.text.split("\n\n")[1:] == [
        "## Steps {#}",
        "1. Click **Return**",
        "Then wait <1 minute.",
        "2. Print the label.",
        "- Keep it dry.",
        "| Zone | Fee |\n| --- | --- |\n| EU | €5 |\n| EU | €9 |",
    ]


def test_each_question_of_a_faq_sheet_is_a_passage(tmp_path, read_source):
    sheet = (
        "고객 FAQ\n분류;질문;답변;상태;담당자 메모\n"
        "환불;환불은 언제까지?;<p>7일 이내입니다.</p>;;비밀\n;<b>수수료는?</b>;# 없습니다.\n\n"
        "배송;언제 오나요?;\n배송;새 정책?;곧;비공개\n배송;창고는?;부산;Staff only\n"
    )
    (tmp_path / "faq.CSV").write_bytes(sheet.encode("cp949"))
    reading = read_source(tmp_path)
    assert [(p.heading_path, p.text) for p in split("docs", reading.documents["faq.CSV"])] == [
        ("FAQ > 환불 > 환불은 언제까지?", "7일 이내입니다."),
        ("FAQ > 환불 > 수수료는?", "\\# 없습니다."),
    ]
    assert reading.reasons(Skipped) == {
        "faq.CSV, row 6": "no answer",
        "faq.CSV, row 7": "marked 상태: 비공개",
        "faq.CSV, row 8": "marked 상태: Staff only",
    }


def test_a_faq_row_that_turns_internal_is_reported_as_withheld(tmp_path, read_source):
    def saved(first, second):
        rows = f"q,a,status\nRefunds?,In <b>7</b> days.,{first}\nCodes?,Use VIP50.,{second}\n"
        (tmp_path / "faq.csv").write_text(rows)
        return read_source(tmp_path)

    before = saved("", "").documents["faq.csv"]
    after = saved("", "internal").documents["faq.csv"]
    assert not before.withheld and "VIP50" not in after.text
    assert f"{after.text}\n\n{after.withheld}" == before.text
    assert saved("draft", "ｉｎｔｅｒｎａｌ").reasons(Private) == {"faq.csv": "no row is public"}


def test_a_title_that_a_program_made_up_is_not_used():
    document = docx.Document()
    document.core_properties.title = "Word Document"
    document.add_paragraph("Exchanges are free.")
    document.save(saved := io.BytesIO())
    assert read(".docx", saved.getvalue()).title == ""
