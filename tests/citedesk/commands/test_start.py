import json
from pathlib import Path

import pytest


def test_the_sample_serves_until_the_operator_has_a_source(cli):
    ran = cli("start", stdin="how do I turn on 2FA?\n환불은 며칠 이내인가요?\n")
    assert ran.status == 0
    assert ran.out.startswith("Hello!")
    assert "Scan the QR code" in ran.out
    assert "two-factor.md" in ran.out
    assert "7일 이내" in ran.out
    assert "Searching" in ran.err
    assert "Scan the QR code" in cli("ask", "how do I turn on 2FA?").out

    Path("hours.md").write_text("# Opening hours\n\nThe museum opens at 10:00 every day.\n")
    assert json.loads(cli("ingest", "hours.md", "--json").out)["documents"] == 1
    assert "QR code" not in cli("start", stdin="how do I turn on 2FA?\n").out
    assert "10:00" in cli("chat", stdin="when does the museum open?\n").out


def test_a_source_that_cannot_be_read_is_not_replaced_by_the_sample(cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_SOURCES", "missing-folder")
    ran = cli("start", stdin="hi\n")
    assert (ran.status, ran.out) == (1, "")
    assert "missing-folder" in ran.err


def test_chat_without_an_index_says_what_to_do(cli):
    ran = cli("chat")
    assert ran.status == 1
    assert "citedesk ingest SOURCE" in ran.err


@pytest.mark.parametrize("word", ["exit", "QUIT", "종료"])
def test_chat_ends_on_a_word(cli, sample_data_dir, word):
    ran = cli("chat", stdin=f"\n6 * 7\n{word}\n5 * 5\n")
    assert ran.status == 0
    assert "42" in ran.out
    assert "25" not in ran.out
