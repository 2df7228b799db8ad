import json
from pathlib import Path

import pytest

from citedesk.commands.verify import LONGEST_PASSAGES, LONGEST_RESPONSE

PASSAGE = "Refunds are possible within 7 days."
GOOD = {"id": 1, "question": "When?", "passages": [PASSAGE], "response": "Within seven days."}


def verify(cli, *rows):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    Path("answers.jsonl").write_text("\n".join(lines))
    ran = cli("verify", "--batch", "answers.jsonl")
    return ran, [json.loads(line) for line in ran.out.splitlines()]


def test_each_line_gets_its_verdict_in_order(cli):
    ran, results = verify(cli, GOOD, {**GOOD, "id": "b", "response": "1. Refunds take 7 hours [1]"})
    assert ran.status == 0
    good = {"text": "Within seven days.", "supported": True, "evidence": PASSAGE, "missing": []}
    bad = {**good, "text": "Refunds take 7 hours", "supported": False, "missing": ["7 hours"]}
    assert results == [
        {"id": 1, "supported": True, "claims": [good]},
        {"id": "b", "supported": False, "claims": [bad]},
    ]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"response": None}, '"response" must be a text'),
        ({"passages": [5]}, '"passages" must be a list of texts'),
        ({"question": ["a"]}, '"question" must be a text'),
        ({"response": "a" * (LONGEST_RESPONSE + 1)}, "at most 50,000 characters"),
        ({"passages": ["a" * LONGEST_PASSAGES, "a"]}, "characters together"),
    ],
)
def test_a_bad_line_is_named_and_loses_no_other(cli, change, error):
    ran, results = verify(cli, {**GOOD, **change}, "{oops", GOOD)
    assert [result["supported"] for result in results] == [False, False, True]
    assert ran.status == 2
    assert "line 1" in ran.err
    assert error in results[0]["error"]


def test_an_answer_that_is_false_in_the_passages_own_words_is_not_supported(cli):
    _, [result] = verify(cli, {**GOOD, "response": "Refunds are possible only after 7 days."})
    assert not result["supported"] and result["claims"][0]["missing"] == []
