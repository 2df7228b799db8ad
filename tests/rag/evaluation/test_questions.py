import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from rag.errors import UsageError
from rag.evaluation.questions import read_questions
from rag.evaluation.sources import Names, with_document_ids
from rag.exchange import Turn
from rag.index.generation import Entry


def read(text, name="questions.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return read_questions(Path(name))


def test_json_lines_give_every_field():
    row = {
        "id": "a",
        "question": "and on Free?",
        "history": [{"role": "user", "text": "How many seats has Pro?"}],
        "answerable": True,
        "gold_docs": ["plans.md"],
        "answer": "One",
        "expect": [["one seat", "1 seat"], "Free"],
    }
    vague = {"question": "help", "label": "UNDERSPECIFIED"}
    uncovered = {"id": None, "question": "SSO?", "answerable": "false"}
    first, second = read("\n".join(map(json.dumps, (row, vague, uncovered))), "q.jsonl")
    assert (first.id, first.gold_docs, first.answer) == ("a", ("plans.md",), "One")
    assert first.question.history == (Turn("user", "How many seats has Pro?"),)
    assert first.expect == (("one seat", "1 seat"), ("Free",))
    assert (second.id, second.answerable) == ("3", False)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("question,answer,source\n환불 기간?,7일,refunds.md\n", "utf-8"),
        ("Question;Expected answer;Article\r\n환불 기간?;7일;refunds.md\r\n;;\r\n", "utf-8-sig"),
        ("```csv\nquestion,answer,source\n환불 기간?,7일,refunds.md\n```\n", "utf-8"),
        ("질문,정답,출처\n환불 기간?,7일,refunds.md\n", "cp949"),
        (
            "Bot check\n\nNo\tSource\tQuestion\tAnswer\n1\trefunds.md\t환불 기간?\t7일\n2\t\t\t",
            "utf-16",
        ),
    ],
)
def test_a_table_is_read_however_it_was_saved(text, encoding):
    [case] = read(text, encoding=encoding)
    assert (case.question.text, case.answer, case.gold_docs) == (
        "환불 기간?",
        "7일",
        ("refunds.md",),
    )


def test_a_workbook_is_read():
    book = Workbook()
    book.active.append(["Question", "Answer", "Source"])
    book.active.append(["How many days?", 7, "a.md; b.md"])
    book.save("questions.xlsx")
    [case] = read_questions(Path("questions.xlsx"))
    assert (case.answer, case.gold_docs) == ("7", ("a.md", "b.md"))


@pytest.mark.parametrize(
    ("answer", "source", "answerable"),
    [
        ("7 days", "refunds.md", True),
        ("7 days", "", True),
        ("", "", False),
        ("N/A", "", False),
        ("We sell none", "none", False),
        ("This cannot be confirmed.", "", False),
        ("The docs don't cover it", "", False),
        ("문서에서 확인할 수 없습니다", "", False),
        ("Water damage is not covered", "warranty.md", True),
    ],
)
def test_a_row_says_whether_the_docs_cover_it(answer, source, answerable):
    cases = read(f"question,answer,source\nOther?,Yes,other.md\nThis?,{answer},{source}\n")
    assert cases[1].answerable is answerable


def test_a_column_overrides_that_and_a_bare_list_is_all_answerable():
    stated = read("question,source,answerable\nA?,,Y\nB?,b.md,no\n")
    assert [case.answerable for case in stated] == [True, False]
    assert [case.answerable for case in read("question\nA?\nB?\n")] == [True, True]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.jsonl", "", "holds no questions"),
        ("q.jsonl", '{"question": "a"}\n{"question": \n', "line 2: not valid JSON"),
        ("q.jsonl", '{"question": 5}', 'line 1: "question" must be'),
        ("q.jsonl", '{"question": "a", "history": ["b"]}', '"history" must be'),
        ("q.jsonl", '{"question": "a", "answerable": "maybe"}', "true or false"),
        ("q.jsonl", '{"question": "a", "gold_docs": [{}]}', '"gold_docs" must be'),
        ("q.csv", "name,age\nAda,36\n", "no header row with the columns question"),
        ("q.csv", "question,answer\nA?,yes\n,no\n", 'row 3: "question" must be'),
    ],
)
def test_a_bad_file_is_refused_with_its_line(name, text, message):
    with pytest.raises(UsageError, match=message):
        read(text, name)


sentence = st.text('ab 가,;"\n', min_size=1).map(lambda text: f"Why {text}?")


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("question", "answer"), *rows])
    assert [(case.question.text, case.answer) for case in read(file.getvalue())] == rows


def document(doc_id, title, url=""):
    return Entry("docs", doc_id, title, url, "", 0, "", "", False)


DOCUMENTS = [
    document("refunds.md", "Refunds, returns"),
    document("ko/refunds.md", "환불 안내"),
    document("billing/plans.mdx", "Plans"),
    document("42/en-us", "Invoices", "https://help.example/hc/articles/42-invoices"),
]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("refunds.md", ["refunds.md"]),
        ("refunds,  Returns", ["refunds.md"]),
        ("환불 안내", ["ko/refunds.md"]),
        ("C:\\docs\\ko\\refunds.md", ["ko/refunds.md"]),
        ("plans.mdx", ["billing/plans.mdx"]),
        ("https://docs.example/billing/plans/#free", ["billing/plans.mdx"]),
        ("http://www.help.example/hc/articles/42-invoices?utm_source=x", ["42/en-us"]),
        ("Plans, Invoices", ["billing/plans.mdx", "42/en-us"]),
        ("Plans, Gone", []),
        ("#", []),
    ],
)
def test_a_source_is_named_by_id_title_address_or_file(name, ids):
    assert Names(DOCUMENTS).ids_of(name) == ids


def test_an_unknown_source_is_reported_and_still_expected():
    cases, unknown = with_document_ids(read("question,source\nA?,Plans\nB?,gone.md\n"), DOCUMENTS)
    assert [case.gold_docs for case in cases] == [("billing/plans.mdx",), ("gone.md",)]
    assert unknown == ["gone.md"]
