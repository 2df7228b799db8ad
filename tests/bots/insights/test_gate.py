"""Through `citedesk ingest`, since the gate is only of use where it is plugged in."""

import json

import pytest

from tests.bots.insights.shop import PAGES, PASSWORD, REFUND, SHIPPING, SHORTER_REFUNDS, record

BROKEN = {
    "refunds.md": "# Maintenance\n\nThis website is being moved.\n",
    "shipping.md": "# Cookies\n\nAccept cookies to continue.\n",
}


@pytest.fixture
def ingest(cli, index_pages, tmp_path):
    index_pages(PAGES)

    def run(pages, *options):
        for name, text in pages.items():
            (tmp_path / "docs" / name).write_text(text)
        ran = cli("ingest", *options)
        return ran.status, ran.out + ran.err

    return run


@pytest.fixture
def listed(tmp_path, monkeypatch):
    lines = [{"question": text} for text in (REFUND, SHIPPING, PASSWORD, "Can I rent a tent?")]
    (path := tmp_path / "gate.jsonl").write_text("\n".join(map(json.dumps, lines)))
    monkeypatch.setenv("CITEDESK_GATE_QUESTIONS", str(path))
    return path


def test_a_sync_that_loses_answers_is_held_until_it_is_forced(cli, ingest, listed):
    status, said = ingest(BROKEN)
    assert (status, "held" in said) == (1, True)
    assert "2 of 3 questions" in said
    assert REFUND in said and SHIPPING in said and PASSWORD not in said
    assert "30 days" in cli("ask", REFUND).out
    assert json.loads(cli("report", "--json").out)["syncs"][0]["status"] == "held"
    assert ingest({}, "--force")[0] == 0
    assert "30 days" not in cli("ask", REFUND).out


def test_changed_facts_are_no_regression(cli, ingest, listed):
    free = {"shipping.md": "# Shipping\n\nStandard shipping costs nothing for each order.\n"}
    assert ingest(SHORTER_REFUNDS | free)[0] == 0
    assert "14 days" in cli("ask", REFUND).out


def test_the_tolerance_is_a_setting(ingest, listed, monkeypatch):
    monkeypatch.setenv("CITEDESK_GATE_TOLERANCE", "0.7")
    assert ingest(BROKEN)[0] == 0


def test_a_bad_question_file_is_named_and_nothing_goes_live(cli, ingest, listed):
    listed.write_text('{"question": 7}')
    status, said = ingest(SHORTER_REFUNDS)
    assert status != 0
    assert "CITEDESK_GATE_QUESTIONS" in said and "line 1" in said
    assert "30 days" in cli("ask", REFUND).out


def test_a_bounded_sample_of_helpful_answers_is_asked_too(ingest, monkeypatch):
    record(PASSWORD, helpful=False)
    record(REFUND, REFUND.upper(), SHIPPING, helpful=True)
    status, said = ingest(BROKEN)
    assert (status, "2 of 2 questions" in said) == (1, True)
    # One lost answer alone holds nothing: its article may have been removed on purpose.
    monkeypatch.setenv("CITEDESK_GATE_SAMPLE", "1")
    assert ingest({})[0] == 0


def test_the_alert_names_public_articles_and_quotes_no_asker(ingest):
    record(REFUND, helpful=True)
    record(SHIPPING, helpful=True, internal_sources=["wiki"])
    _, said = ingest(BROKEN)
    assert "refunds.md" in said and "and 1 more" in said and "shipping.md" not in said
    assert REFUND not in said and SHIPPING not in said
