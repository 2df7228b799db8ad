"""The report's count of cases, from a ledger that is written as the desk writes it."""

from datetime import timedelta

import pytest

from bots.contract import Person
from bots.insights.report import counting
from bots.insights.report.gather import gather
from bots.ledger import cases, feedback, pairs, records
from bots.ledger.tables import Kind, State
from rag.exchange import Citation, Reply
from rag.passage import Passage

REFUNDS = Passage("docs", "refunds.md", "Refunds", "Within 30 days.", url="https://h.example/r#a")
REPLIES = {
    "ask": Reply("document", "answered", "**30 days** [1]", (Citation(1, REFUNDS, ""),)),
    "miss": Reply("document", "not_found", "I found nothing."),
    "fail": Reply("document", "error", "Something broke."),
    "hello": Reply("greeting", "answered", "Hello!", act="chats"),
    "solved": Reply("greeting", "answered", "Glad to hear it.", act="closes"),
    "never_mind": Reply("greeting", "answered", "All right.", act="drops"),
}
DIRECT = {"channel_id": "D1", "thread_id": "", "direct": True}


def play(office, steps, state=State.POSTED, **options):
    """One conversation, a minute for each step."""
    first = record = None
    with office.ledger.write() as db:
        for step in steps.split():
            office.skew += timedelta(days=2) if step == "later" else timedelta(minutes=1)
            now = office.now()
            if reply := REPLIES.get(step):
                message = office.message(f"{step}?", thread=first, **options)
                first, record = first or message, records.add(db, message, Kind.DIRECT)
                records.store_reply(db, record.id, reply, now, state=state)
            if step in ("solved", "never_mind"):
                cases.resolve(db, record.place, record.user_id, now, dropped=step != "solved")
            elif step in ("up", "down", "others_up"):
                voter = "UBOB" if step == "others_up" else record.user_id
                feedback.vote(db, record.id, voter, step != "down", now)
            elif step == "call":
                cases.add_handoff(db, record, record.user_id, now)
            elif step == "staff":
                cases.staff_replied(db, record.place, Person("USTAFF"), now)
            elif step == "retract":
                records.set_columns(db, record.id, answer="")
                records.replace_citations(db, record.id, ())
    return first


def report_of(office, **options):
    with office.ledger.read() as db:
        return gather(db, office.now(), **options)


STORIES = {
    "ask": "no_feedback",
    "ask up": "resolved",
    "ask others_up": "no_feedback",
    "hello ask ask solved hello": "resolved",
    "ask up ask": "no_feedback",
    "ask solved miss": "not_found",
    "miss up": "resolved",
    "ask down": "unhelpful",
    "ask down ask up": "resolved",
    "ask never_mind": "dropped",
    "ask up retract": "retracted",
    "fail": "error",
    "miss call": "handed_off",
    "miss call staff solved": "handed_off",
    "ask call solved": "resolved",
}


def test_a_thread_is_one_case_with_one_ending(office):
    links = {play(office, steps).link: steps for steps in STORIES}
    play(office, "hello")
    play(office, "miss", State.SILENT)
    play(office, "ask", State.DRAFTED)
    report = report_of(office)
    assert {links[one.link]: one.verdict for one in report.conversations} == STORIES
    assert report.totals.cases == len(STORIES) == sum(day.totals.cases for day in report.days)
    endings = {"resolved": 5, "unconfirmed": 3, "handed_off": 2, "unresolved": 5}
    assert report.totals.endings() == endings


def test_a_retracted_answer_is_not_answered(office):
    play(office, "ask up retract")
    totals = report_of(office).totals
    assert (totals.questions, totals.retracted, totals.answered, totals.helpful) == (1, 1, 0, 0)


def test_a_direct_message_holds_a_case_for_each_visit(office):
    play(office, "ask ask solved ask later ask up", place=DIRECT)
    play(office, "miss", user="UBOB", place=DIRECT | {"channel_id": "D2"})
    [channel] = report_of(office).channels
    assert channel.name == "Slack direct messages"
    assert list(channel.totals.endings().values()) == [2, 1, 0, 1]


def test_time_to_a_person_by_channel_and_the_top_topics(office):
    play(office, "ask call staff")
    play(office, "ask call hello hello staff")
    play(office, "miss call")
    play(office, "ask call later staff", place={"channel_id": "COTHER"})
    report = report_of(office)
    assert (report.time_to_person.cases, report.time_to_person.median) == (3, "3 min")
    rows = [(c.channel_id, c.totals.handed_off, c.time_to_person.median) for c in report.channels]
    assert rows == [("CHELP", 3, "3 min"), ("COTHER", 1, "48 h")]
    [topic] = report.topics
    assert (topic.title, topic.url, topic.totals.cases) == ("Refunds", "https://h.example/r", 3)
    office.skew += timedelta(days=2)
    assert report_of(office, days=1).totals.cases == 0


@pytest.mark.parametrize(("recent", "worst"), [(9, "unhelpful"), (3, "not_found")])
def test_recent_conversations_come_worst_first(office, monkeypatch, recent, worst):
    monkeypatch.setattr(counting, "RECENT_CASES", recent)
    for steps in ("ask down", "ask up", "ask miss", "ask"):
        play(office, steps)
    listed = report_of(office).conversations
    assert (listed[0].verdict, listed[-1].verdict) == (worst, "resolved")
    said = [(one.question, one.reply) for one in listed[-3].exchanges]
    assert said == [("ask?", "30 days"), ("miss?", "I found nothing.")]


def test_resolved_cases_that_staff_answered_are_told_apart(office):
    play(office, "ask solved")
    asked = play(office, "miss up")
    with office.ledger.write() as db:
        pairs.note_answer(db, office.message("It is $3.", thread=asked, user="USTAFF"), ())
    totals = report_of(office).totals
    assert (totals.resolved, totals.resolved_by_staff) == (2, 1)


def test_a_channels_report_counts_the_hand_offs_that_it_hides(office):
    here = play(office, "ask")
    play(office, "miss call", place=DIRECT)
    report = report_of(office, only_from=here.place)
    assert (report.handoffs, report.hidden_handoffs) == ((), 1)
    assert report_of(office).hidden_handoffs == 0
