import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill

from ingestion.sources.base import Document
from rag.files.number_formats import formatted
from tests.ingestion.formats.test_documents import read

FAQ = [["Question", "Answer", "Status"], ["Parking?", "Free."], ["Code?", "It is 12."]]
FEES = [["Item", "Fee", "Cost"], ["Towel", 3, 1], ["Robe", 5, 2]]


def book(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def content(workbook):
    workbook.save(saved := io.BytesIO())
    return read(".xlsx", saved.getvalue())


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (12000, "[$₩-412]#,##0", "₩12,000"),
        (731, "00000", "00731"),
        (1012345678, r"000\-0000\-0000", "010-1234-5678"),
        (2125550123, "[<=9999999]###-####;(###) ###-####", "(212) 555-0123"),
        (2.675, "0.00", "2.68"),
        (0.125, "0.0%", "12.5%"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.0E+00", "1.2E+04"),
        (2500000, '0.0,,"M"', "2.5M"),
        (-3.5, r"_($* 0.00_);_($* \(0.00\)", "$(3.50)"),
        (-4, "0;[Red]0", "-4"),
        (0, '0;-0;"Free"', "Free"),
        ("secret", ";;;", ""),
        (datetime.date(2026, 3, 1), 'yyyy"년" m"월" d"일" aaaa', "2026년 3월 1일 일요일"),
        (datetime.date(2026, 3, 1), "d-mmm-yy", "1-Mar-26"),
        (datetime.date(2026, 3, 1), "mm-dd-yy", "2026-03-01"),
        (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (datetime.timedelta(hours=30), "[h]:mm", "30:00"),
    ],
)
def test_a_value_reads_as_the_sheet_shows_it(value, code, text):
    assert formatted(value, code) == text


@given(st.integers(-(10**12), 10**12))
def test_an_amount_keeps_its_value(cents):
    assert formatted(cents / 100, "#,##0.00") == f"{cents / 100:,.2f}"


def test_a_merged_answer_or_status_counts_for_each_row():
    workbook = book(FAQ=[*FAQ, ["Key?", "Under the mat."], ["Bikes?", "Yes."], ["Prams?"]])
    workbook.active["C3"] = "직원용"
    for cells in ("C3:C4", "B5:B6"):
        workbook.active.merge_cells(cells)
    found = content(workbook)
    assert found.text.split("\n\n")[1::2] == ["Free.", "Yes.", "Yes."]
    assert found.left_out == tuple((f"row {n}", "marked Status: 직원용") for n in (3, 4))


def test_a_table_keeps_formats_links_and_struck_text_under_a_merged_header():
    rows = [["Price list"], [], ["Item", "Fee"], [None, "Day", "Week"], ["A|B", 3], ["C", "=1+1"]]
    sheet = (workbook := book(Fees=rows)).active
    for cells in ("A3:A4", "B3:C3"):
        sheet.merge_cells(cells)
    sheet["A5"].hyperlink, sheet["B5"].number_format = "https://example.com/a", '"$"0.00'
    sheet["C5"] = CellRichText(TextBlock(InlineFont(strike=True), "$20"), " $15")
    found = content(workbook)
    assert found.text == (
        "Price list\n\n| Item | Fee Day | Fee Week |\n| --- | --- | --- |\n"
        "| [A\\|B](https://example.com/a) | $3.00 | ~~$20~~ $15 |"
    )
    assert found.left_out == (("row 6", "a formula has no result"),)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Fees, 2026\n\nitem;fee\nTea;1,50", ["Tea | 1,50"]),
        ("code,fix,Published,Internal notes\nE1,Wait,yes,Ask Ops\nE2,Pay,No,", ["E1 | Wait"]),
        ("status,meaning\n404,Not found", ["404 | Not found"]),
        ("city,state\nAustin,Texas", ["Austin | Texas"]),
        ("city,state\nAustin,live\nReno,planned", ["Austin"]),
        ("code,fix,status\nE1,Wait,Partners", []),
    ],
)
def test_only_the_public_rows_of_a_table_are_read(text, rows):
    lines = read(".csv", text.encode()).text.partition("--- |\n")[2].splitlines()
    assert lines == [f"| {row} |" for row in rows]


@pytest.mark.parametrize(
    ("hide", "gone", "part"),
    [
        (lambda b: setattr(b["FAQ"].row_dimensions[3], "hidden", True), "is 12", "FAQ, row 3"),
        (lambda b: setattr(b["Fees"].row_dimensions[3], "hidden", True), "Robe", "Fees, row 3"),
        (
            lambda b: b["Fees"].column_dimensions.group("C", hidden=True),
            "Cost",
            "Fees, column Cost",
        ),
        (lambda b: setattr(b["Fees"], "sheet_state", "hidden"), "Towel", "Fees"),
    ],
)
def test_what_turns_hidden_is_withdrawn_even_if_the_sync_is_held(bench, hide, gone, part):
    def document():
        found = content(workbook)
        return Document("a", "A", found.text, withheld=found.withheld)

    workbook = book(FAQ=FAQ, Fees=FEES)
    bench.sync([document(), *bench.pages(7)])
    assert gone in bench.text("a")
    hide(workbook)
    assert content(workbook).left_out == ((f"sheet {part}", "hidden"),)
    assert bench.sync([document()]).status == "held"
    assert gone not in bench.text("a") and "Free." in bench.text("a")


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("question,answer,Who can see\nA?,a,Everyone\nB?,otter,Employees only", False),
        ("question,answer,Whatever\nA?,a,x\nB?,otter,Internal", False),
        ("질문,답변,구분\n가?,a,배송\n나?,otter,임직원 전용", False),
        ('code,fix,Tags\nE1,a,billing\nE2,otter,"billing, internal"', False),
        ("code,fix,Whatever\nE1,a,\nE2,otter,내부용", False),
        ("code,fix,Whatever\nE1,a,x\nE2,otter,STAFF ONLY", False),
        ("model,antenna\nseal,External\notter,Internal", True),
        ("제품,용도\nseal,외부용\notter,내부용", True),
        ("question,answer\nWho may feed the otter?,Staff only", True),
        ("code,notes\notter,Internal server error", True),
    ],
)
def test_a_mark_for_insiders_keeps_its_row_out_under_any_header(text, is_kept):
    found = read(".csv", text.encode())
    assert ("otter" in found.text, "otter" in found.withheld) == (is_kept, not is_kept)
    assert [part for part, _ in found.left_out] == ["row 3"] * (not is_kept)


def test_white_text_is_read_only_on_a_fill_and_a_symbol_font_as_it_is_drawn():
    workbook = book(Fees=[["Item", "Fee"], ["Towel", "ü"], ["Robe", "û"], ["Code", "otter"]])
    sheet = workbook["Fees"]
    sheet["A2"].font = sheet["B4"].font = Font(color="FFFFFF")
    sheet["A2"].fill = PatternFill("solid", fgColor="000080")
    sheet["B2"].font = sheet["B3"].font = Font(name="Wingdings")
    found = content(workbook)
    assert found.text.endswith("| Towel | ✓ |\n| Robe | ✗ |")
    assert found.left_out == (("row 4", "white text on white"),)


@pytest.mark.parametrize(
    ("text", "bodies"),
    [
        ("plan\nSeats?,5,Free\nSSO?,Yes,Pro", ["**plan:** Free\n\n5", "**plan:** Pro\n\nYes"]),
        (
            "size,owner\nFee?,5,S,ops\nFee?,9,L,hr\nTax?,No,S,hr",
            ["**size:** S\n\n5", "**size:** L\n\n9", "No"],
        ),
        ("Internal notes\nFee?,5,old\nFee?,9,new", ["5", "9"]),
    ],
)
def test_an_answer_keeps_the_columns_that_say_what_it_holds_for(text, bodies):
    sections = read(".csv", f"question,answer,{text}".encode()).text.split("### ")[1:]
    assert [section.partition("\n")[2].strip() for section in sections] == bodies
