import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.errors import UsageError
from rag.files import archive
from rag.files.grids import TableError
from rag.files.table import ANSWER_HEADERS, QUESTION_HEADERS, parse_table, read_table

COLUMNS = {"question": QUESTION_HEADERS, "answer": ANSWER_HEADERS}


def pairs(data, **options):
    rows = parse_table(
        data.encode() if isinstance(data, str) else data, COLUMNS, COLUMNS, **options
    )
    return [(row.values["question"], row.values["answer"]) for row in rows]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        'question,answer\nCost?,"5,50; or less"',
        'QUESTION ; Answer (public)\r\n;\r\nCost?; "5,50; or less"\r\n;\r\n',
        'sep=;\nAnswer;Notes;Q\n"5,50; or less";;Cost?',
        'Our "FAQ", 2026\n\nQuestion\tAnswer\nCost?\t5,50; or less\nQuestion\tAnswer'.encode(
            "utf-16"
        ),
        '자주 묻는 질문,,\n번호,질문,답변\n1,Cost?,"5,50; or less",,'.encode("cp949"),
        workbook(faq=[["FAQ"], [], [None, "Question", "Answer"], [None, "Cost?", "5,50; or less"]]),
    ],
    ids=["plain", "semicolons", "sep line", "unicode text", "korean", "xlsx"],
)
def test_the_same_table_as_people_save_it(data):
    assert pairs(data) == [("Cost?", "5,50; or less")]


def test_rows_have_their_spreadsheet_number():
    rows = parse_table(b'Title\n\nq,a,Owner\n"two\nlines",x,Kim\n\nb', COLUMNS, COLUMNS)
    assert [row.number for row in rows] == [4, 6]


def test_every_visible_sheet_is_read_as_it_is_shown():
    header = ["q", "a"]
    data = workbook(
        a=[header, [7.0, datetime.date(2026, 3, 1)]],
        b=[header, ["x", 0.1 + 0.2]],
        hidden=[header, ["y", 1]],
    )
    assert pairs(data) == [("7", "2026-03-01"), ("x", "0.3")]


def test_a_row_with_too_many_cells_is_an_error_or_reported():
    data, skipped = "q,a\nCost?,5, or less\nWhen?,Now", []
    with pytest.raises(TableError, match="row 2: more cells"):
        pairs(data)
    assert pairs(data, skip=lambda number, reason: skipped.append(number)) == [("When?", "Now")]
    assert skipped == [2]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"name,price\nTea,3", "no header row with the columns question, answer"),
        (b'q,a\n1,2\n"open,3\n4,5', "row 3: a quotation mark is never closed"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, problem):
    (tmp_path / "faq.csv").write_bytes(data)
    with pytest.raises(UsageError, match=f"faq.csv: {problem}"):
        read_table(tmp_path / "faq.csv", COLUMNS, COLUMNS)


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(TableError, match="over 1 MB unpacked"):
        pairs(packed.getvalue())


CELL = st.text('ab가,;\t"\n ', max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        [("Question", "Answer"), *rows]
    )
    assert pairs(text.getvalue()) == rows
