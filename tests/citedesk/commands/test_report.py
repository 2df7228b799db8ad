import csv
import json
from datetime import UTC, datetime

import pytest

from bots.contract import Message, Person
from bots.insights import approved
from bots.insights.report.gather import gather
from bots.ledger import pairs, records
from citedesk.settings import load_settings
from citedesk.wiring.ledger import has_ledger, open_ledger
from tests.bots.insights.shop import (
    PAGES,
    PASSWORD,
    REFUND,
    SHIPPING,
    SHORTER_REFUNDS,
    WRAP,
    WRAP_PAGE,
    record,
)


@pytest.fixture
def asked(index_pages):
    index_pages(PAGES)
    record(REFUND, helpful=True)
    record(SHIPPING, days_ago=10)
    record(PASSWORD, helpful=False)
    record(WRAP, WRAP, unanswered=True)


def report(cli, *options):
    return json.loads(cli("report", "--json", *options).out)


def test_an_empty_installation_has_a_report_and_gains_no_ledger(cli):
    assert "0 questions" in cli("report").out
    assert (report(cli)["totals"]["questions"], report(cli)["gaps"]) == (0, [])
    exported = cli("report", "--questions", "real.jsonl")
    assert (exported.status, "No question to export" in exported.err) == (1, True)
    assert "No answer is approved" in cli("approved").out
    assert not has_ledger(load_settings())


def test_every_form_holds_the_ledgers_figures(cli, asked, tmp_path):
    figures = report(cli, "--html", "r.html", "--csv", "r.csv")
    counts = [figures["totals"][name] for name in ("helpful", "no_feedback", "unhelpful")]
    assert (counts, figures["totals"]["not_found"]) == ([1, 1, 1], 2)
    assert [figures["totals"][name] for name in ("cases", "resolved", "handed_off")] == [5, 1, 0]
    assert [(gap["topic"], gap["askers"]) for gap in figures["gaps"]] == [(WRAP, 2), (PASSWORD, 1)]
    assert [one["article"]["doc_id"] for one in figures["downvoted"]] == ["password.md"]
    assert [sync["added"] for sync in figures["syncs"]] == [len(PAGES)]
    assert WRAP in (tmp_path / "r.html").read_text("utf-8")
    rows = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    assert ("gap", WRAP, "2") in [(row["section"], row["item"], row["count"]) for row in rows]
    assert "5 questions" in cli("report").out
    assert report(cli, "--days", "7")["totals"]["questions"] == 4


def test_a_gap_with_staffs_answer_is_printed_as_a_draft(cli, asked):
    gap = report(cli)["gaps"][0]["id"]
    assert "No answer by staff" in cli("report", "--draft", gap).err
    with open_ledger(load_settings()) as ledger, ledger.write() as db:
        place, now = records.by_key(db, gap).place, datetime.now(UTC)
        pairs.note_answer(db, Message(place, "s", Person("USTAFF"), "Yes, for $3.", now), ())
    assert gap[:8] in cli("report").out
    assert cli("report", "--draft", gap[:8]).out == f"# {WRAP}\n\nYes, for $3.\n"


def test_ingest_closes_gaps_and_flags_answers_and_rollback_undoes_both(cli, asked, tmp_path):
    for name, text in (SHORTER_REFUNDS | WRAP_PAGE).items():
        (tmp_path / "docs" / name).write_text(text)
    assert cli("ingest").status == 0
    with open_ledger(load_settings()) as ledger, ledger.read() as db:
        done_by_ingest = gather(db, datetime.now(UTC))
    assert [gap.topic for gap in done_by_ingest.closed_gaps] == [WRAP]
    [stale] = report(cli)["outdated"]
    assert (stale["question"], stale["doc_id"]) == (REFUND, "refunds.md")
    assert stale["link"].startswith("https://chat.test/")
    assert cli("rollback").status == 0
    figures = report(cli)
    assert (figures["outdated"], figures["gaps"][0]["topic"]) == ([], WRAP)


def test_exported_questions_replay_with_eval(cli, asked, tmp_path):
    record(SHIPPING.upper(), internal_sources=["wiki"])
    assert cli("report", "--questions", "real.jsonl").out == ""
    cases = map(json.loads, (tmp_path / "real.jsonl").read_text().splitlines())
    gold = {case["question"]: case["gold_docs"] for case in cases}
    assert gold == {REFUND: ["refunds.md"], SHIPPING: ["shipping.md"], WRAP: []}
    replay = cli("eval", "real.jsonl", "--floor", "1", "--ceiling", "0")
    assert replay.status == 0, replay.err
    cli("report", "--questions", "real.jsonl", "--limit", "1")
    assert len((tmp_path / "real.jsonl").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--html", "nowhere/r.html"), "folder that exists"),
        (("--csv", "."), "folder that exists"),
        (("--csv", "r", "--html", "./r"), "of its own"),
        (("--draft", "a", "--json"), "no form of the report"),
        (("--days", "0"), "--days"),
    ],
)
def test_wrong_usage_is_named(cli, options, cause):
    ran = cli("report", *options)
    assert (ran.status, cause in ran.err) == (2, True)


def test_approved_answers_are_listed_and_removed(cli):
    with open_ledger(load_settings()) as ledger, ledger.write() as db:
        texts = {"message_key": "m", "user_id": "U", "question": "Down?", "text": "Yes.\x1b[2J"}
        scope = {"link": "", "internal_sources": [], "only_in": "C1"}
        approved.add(db, **texts, **scope, approved_at=datetime.now(UTC))
    listing = cli("approved").out
    assert "#1 only in channel C1" in listing and "\x1b" not in listing
    assert json.loads(cli("approved", "list", "--json").out)[0]["question"] == "Down?"
    assert cli("approved", "remove", "2").status == 2
    assert cli("approved", "remove", "#1").status == 0
    assert json.loads(cli("approved", "--json").out) == []
