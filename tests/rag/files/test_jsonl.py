import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.errors import UsageError
from rag.files.jsonl import parse_records, read_records

ROWS = [{"id": "a", "text": "one\u2028two"}, {"id": 2, "text": "환불"}]


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        '{"ID": "a", " Text": "one\\u2028two"},\n{"id": 2, "text": "\\u1112\\u116a\\u11ab불"}\n',
    ],
)
def test_the_same_records_however_they_are_laid_out(text):
    assert [record.values for record in parse_records(text)] == ROWS


def test_a_bad_line_is_numbered_and_stops_nothing():
    text = '{"id": 1}\n\n{"id": \n[1]\n' + '{"a":' * 5000 + '\n{"id": 6}'
    found = [(record.line, bool(record.problem)) for record in parse_records(text)]
    assert found == [(1, False), (3, True), (4, True), (5, True), (6, False)]


def test_reading_a_whole_file_names_the_bad_line(tmp_path):
    (tmp_path / "q.jsonl").write_text('{"id": 1}\n{id: 2}\n')
    with pytest.raises(UsageError, match=r"q\.jsonl, line 2: not valid JSON"):
        read_records(tmp_path / "q.jsonl")


@given(st.text('{}[]",: 1a\\', max_size=30))
def test_no_line_can_swallow_the_next(junk):
    records = list(parse_records(f'{{"id": 0}}\n{junk}\n{{"id": 1}}'))
    assert (records[-1].line, records[-1].values) == (3, {"id": 1})
