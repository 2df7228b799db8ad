from dataclasses import replace

import pytest

from rag.errors import UsageError
from rag.evaluation.limits import read_limit
from rag.evaluation.questions import Case
from rag.evaluation.record import compare, record_of
from rag.evaluation.scoring import Result, fault, summarise
from rag.evaluation.strictness import suggest
from rag.exchange import Citation, Question, Reply
from rag.passage import Passage

COVERED = Case("1", Question("How long?"), True, ("refunds.md",), expect=(("7 days", "a week"),))
UNCOVERED = Case("2", Question("Bicycles?"), False)
DECLINED = Reply("document", "not_found", "No.", retrieved=("faq.md", "refunds.md"), ms=30)
BROKEN = Reply("document", "error", "Sorry.", ms=40)


def answer(text="Within **7**\n DAYS.", doc_id="refunds.md"):
    cited = (Citation(1, Passage("docs", doc_id, "", text), text),)
    return Reply("document", "answered", text, cited, (doc_id,), llm_calls=2, ms=10)


@pytest.mark.parametrize(
    ("case", "reply", "why"),
    [
        (COVERED, answer(), None),
        (COVERED, answer("7 days".ljust(1200, ".")), None),
        (COVERED, answer("7 days".ljust(1201, ".")), "has 1,201 characters, over 1,200"),
        (COVERED, answer("Soon."), 'lacks "7 days" or "a week"'),
        (COVERED, answer(doc_id="faq.md"), "cites faq.md instead of refunds.md"),
        (COVERED, Reply("greeting", "answered", "Hi"), "cites nothing (taken as greeting)"),
        (COVERED, DECLINED, "declined (not_found), though the search ranked refunds.md number 2"),
        (UNCOVERED, DECLINED, None),
        (UNCOVERED, answer(), "answered what the docs don't cover"),
        (UNCOVERED, BROKEN, "the bot could not answer (error)"),
    ],
)
def test_a_failure_says_why(case, reply, why):
    assert fault(case, reply) == why


def test_the_totals_follow_their_definitions():
    replies = (answer(), answer(doc_id="faq.md"), DECLINED, BROKEN)
    results = [*(Result(COVERED, reply) for reply in replies), Result(UNCOVERED, answer())]
    assert summarise(results) == {
        "questions": 5,
        "answerable": 4,
        "hit@1": 0.25,
        "hit@5": 0.5,
        "solved": 0.25,
        "wrong": 0.4,
        "helped": 0.25,
        "declined": 0.2,
        "errors": 1,
        "median_characters": 19,
        "median_ms": 10,
        "p95_ms": 40,
        "llm_calls": 1.2,
    }
    assert summarise([Result(UNCOVERED, DECLINED)])["solved"] is None


def test_a_notice_helps_if_it_offers_a_gold_article():
    gold, other = (Passage("docs", name, "Title", "Text.") for name in ("refunds.md", "faq.md"))
    offers = replace(DECLINED, related=(other, gold))
    from_the_web = replace(offers, intent="web", outcome="answered")
    replies = (offers, replace(DECLINED, related=(other,)), from_the_web, answer())
    assert summarise([Result(COVERED, reply) for reply in replies])["helped"] == 0.5
    article = {"doc_id": "refunds.md", "source": "docs", "title": "Title", "url": ""}
    assert offers.to_json()["related"][1] == article
    assert from_the_web.to_json()["related"] == []


def test_runs_are_compared_by_wording_not_by_row():
    gone, new = Case("3", Question("Gone?"), False), Case("1", Question("New?"), False)
    moved = Case("9", UNCOVERED.question, False)
    saved = record_of([Result(case, DECLINED) for case in (COVERED, UNCOVERED, gone)], {})
    now = record_of([Result(case, answer()) for case in (COVERED, moved, new)], {})
    changes = compare(now, saved)
    assert (changes.fixed, changes.broken, changes.added, changes.removed) == (("1",), ("9",), 1, 1)


@pytest.mark.parametrize(
    ("text", "is_floor", "breach"),
    [
        ("0.3", True, None),
        ("31%", True, "solved is 0.3, under the floor of 0.31"),
        ("Hit@5 = .9", True, "hit@5 has a limit, but none of the questions measures it"),
        ("0.3", False, None),
        ("median_ms=150", False, "median_ms is 200, over the ceiling of 150"),
    ],
)
def test_limits(text, is_floor, breach):
    metrics = {"solved": 0.3, "wrong": 0.1 + 0.2, "hit@5": None, "median_ms": 200}
    assert read_limit(text, is_floor=is_floor).breach(metrics) == breach


@pytest.mark.parametrize("text", ["", "nan", "-1", "80", "speed=1", "solved=", "solved=high"])
def test_a_bad_limit_is_refused(text):
    with pytest.raises(UsageError, match="--floor"):
        read_limit(text, is_floor=True)


def runs_of(answerable=100, **figures):
    same = {"helped": 0, "declined": 0, "questions": 100, "answerable": answerable}
    return {name: {"solved": a, "wrong": b, **same} for name, (a, b) in figures.items()}


@pytest.mark.parametrize(
    ("accepted", "best"), [(0.1, "balanced"), (0.3, "eager"), (0.05, "strict")]
)
def test_the_suggestion_solves_the_most_within_the_accepted_errors(accepted, best):
    runs = runs_of(balanced=(0.5, 0.1), strict=(0.3, 0.02), eager=(0.7, 0.25))
    suggestion = suggest(runs, accepted)
    assert suggestion.strictness == best
    assert "Add questions that the docs don't cover" in suggestion.reason


@pytest.mark.parametrize("accepted", [None, 0.1])
def test_the_suggestion_weighs_right_replies_against_wrong_ones(accepted):
    runs = runs_of(balanced=(0.8, 0.25), strict=(0.2, 0.17), eager=(0.85, 0.4))
    assert suggest(runs, accepted).strictness == "balanced"
    mostly_uncovered = runs_of(20, balanced=(0.8, 0.25), strict=(0.6, 0.12))
    assert suggest(mostly_uncovered, accepted).strictness == "strict"
