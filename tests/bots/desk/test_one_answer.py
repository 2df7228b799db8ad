import asyncio
import logging
from dataclasses import replace
from datetime import timedelta

import pytest

from bots.contract import DeliveryError
from bots.desk import courier
from bots.desk.answering import MAX_ATTEMPTS
from bots.ledger import leases, queue, records, tables
from bots.ledger.database import LedgerError
from bots.ledger.tables import Kind
from rag.errors import UsageError
from tests.bots.desk.office import ANSWER, QUESTION, MemoryPlatform, until


async def test_a_mention_gets_one_cited_reply_and_a_full_row(office, caplog):
    caplog.set_level(logging.INFO, "bots")
    await office.start()
    question = await office.say()
    (sent,) = office.replies(question)
    assert sent.post.text == ANSWER.text
    assert [(link.n, link.title, link.url) for link in sent.post.sources] == [
        (1, "Refunds", "https://h.test/r")
    ]
    assert [b.action for b in sent.post.buttons] == ["helpful", "unhelpful", "why", "human"]
    assert office.platform.steps == ["Searching"]
    (row,) = office.rows()
    assert (row.state, row.outcome, row.link) == ("posted", "answered", question.link)
    assert (row.posted, row.tried_queries) == ([f"ref:{row.key}"], ["refund time"])
    steps = [r.message for r in caplog.records if getattr(r, "question_id", "") == row.key]
    assert sorted(steps) == ["Posted", "Stored a question", "Wrote a reply"]
    assert QUESTION not in caplog.text


async def test_copies_at_once_on_several_replicas_get_one_answer(office):
    desks = [await office.start() for _ in range(3)]
    messages = [office.message(user=f"U{n}") for n in range(12)]
    await asyncio.gather(*(desk.receive(m) for m in messages for desk in desks * 2))
    await office.settled()
    assert [len(office.replies(message)) for message in messages] == [1] * 12
    assert len(office.answerer.asked) == 12
    assert len(office.rows(tables.passages)) == 1


async def test_a_failed_post_is_resumed_and_not_written_again(office):
    await office.start()
    office.platform.faults = [DeliveryError("503", "retry"), RuntimeError("a bug")]
    (sent,) = office.replies(await office.say())
    assert sent.resume
    assert (office.platform.tries, len(office.answerer.asked)) == (3, 1)


@pytest.mark.parametrize("kind", ["final", "retry"])
async def test_a_post_that_cannot_arrive_is_recorded(office, monkeypatch, kind):
    monkeypatch.setattr(courier, "MAX_ATTEMPTS", 3)
    await office.start()
    office.platform.faults = [DeliveryError("no", kind)] * 10
    await office.say()
    assert office.platform.tries == (1 if kind == "final" else 3)
    assert office.rows()[0].state == "failed"


async def test_a_question_that_the_platform_has_lost_is_erased(office):
    await office.start()
    office.platform.faults = [DeliveryError("deleted", "gone")]
    await office.say()
    assert office.rows() == []


def crash_with_claim(office, message):
    with office.ledger.write() as db:
        records.add(db, message, Kind.DIRECT)
        term = leases.Term(office.now(), office.now() + timedelta(seconds=60))
        return queue.claim(db, term, ["slack"])


async def test_a_dead_replicas_question_is_taken_over_when_its_lease_ends(office):
    message = office.message()
    stale = crash_with_claim(office, message)
    await office.start()
    other = await office.send(user="UBOB")
    await until(lambda: office.replies(other))
    assert not office.replies(message)
    office.skew = timedelta(seconds=61)
    await office.settled()
    assert len(office.replies(message)) == 1
    with office.ledger.write() as db:
        assert not leases.release(db, tables.questions, stale, state="queued")


async def test_a_question_that_keeps_killing_the_bot_ends_with_a_notice(office):
    message = office.message()
    for _ in range(MAX_ATTEMPTS):
        assert crash_with_claim(office, message)
        office.skew += timedelta(seconds=61)
    await office.start()
    await office.settled()
    assert office.texts(message)[0].startswith("I can't answer right now")
    assert (office.answerer.asked, office.rows()[0].outcome) == ([], "error")


@pytest.mark.parametrize("reply", [lambda _: 1 / 0, replace(ANSWER, memory={"x": object()})])
async def test_a_fault_in_answering_becomes_a_notice(office, reply):
    await office.start()
    office.answerer.reply = reply
    (sent,) = office.replies(await office.say("환불은 며칠 걸리나요?"))
    assert sent.post.text.startswith("지금은 답변을 드릴 수 없어요")
    assert [button.action for button in sent.post.buttons] == ["human"]


async def test_staff_are_told_once_of_a_fault_in_the_set_up(office):
    office.skew = office.now().replace(minute=0) - office.now()
    await office.start()
    office.answerer.reply = replace(ANSWER, outcome="error", fault="Nothing is indexed yet.")
    for _ in range(2):
        assert "indexed" not in office.texts(await office.say())[0]
    (alert,) = office.staff_posts
    assert "Nothing is indexed yet." in alert.post.text


async def test_text_that_a_database_would_refuse_is_stored(office):
    await office.start()
    office.answerer.reply = replace(ANSWER, text="a\0b \ud83d", log=("\0",))
    assert office.replies(await office.say("nul \0 and half \ud83d?"))
    assert office.rows()[0].text == "nul  and half \ufffd?"


async def test_a_deleted_question_gets_no_answer_and_stays_deleted(office):
    await office.start()
    office.answerer.hold()
    question = await office.send()
    await until(lambda: office.answerer.asked)
    early = office.message()
    for message in (question, early):
        await office.desk.deleted(message.place, message.id)
        await office.desk.receive(message)
        await office.desk.edited(message)
    await office.settled()
    assert (office.platform.sent, office.rows()) == ([], [])


async def test_deleting_stops_a_post_that_waits_for_a_rate_limit(office):
    await office.start()
    office.platform.blocked["CHELP"] = asyncio.Event()
    question = await office.send()
    await until(lambda: office.platform.tries)
    await office.desk.deleted(question.place, question.id)
    await office.settled()
    assert office.platform.sent == []


async def test_a_deleted_questions_words_leave_the_follow_ups_and_the_disk(office, tmp_path):
    await office.start()
    first = await office.say("Where is my zebracorn?")
    office.answerer.reply = replace(ANSWER, tried_queries=("zebracorn price",))
    await office.say("and the price?", thread=first)
    await office.desk.deleted(first.place, first.id)
    office.answerer.reply = ANSWER
    await office.say("and abroad?", thread=first)
    assert "zebracorn" not in f"{office.rows()} {office.answerer.asked[-1]}"
    await office.stop()
    office.ledger.drop_deleted_text()
    assert not any(b"zebracorn" in file.read_bytes() for file in tmp_path.glob("data/*"))


async def test_an_edit_counts_until_work_starts_and_never_answers_twice(office):
    await office.start(settings={"workers": 1})
    gate = office.answerer.hold("first")
    first, second = await office.send("first?"), await office.send("secnod?")
    await until(lambda: office.answerer.asked)
    await office.desk.edited(replace(second, text="second?"))
    gate.set()
    await office.settled()
    await office.desk.edited(replace(first, text="changed?"))
    await office.settled()
    assert [question.text for question in office.answerer.asked] == ["first?", "second?"]


@pytest.mark.parametrize("mode", ["mention", "auto"])
async def test_an_edit_that_adds_the_mention_asks_the_question(office, mode):
    await office.start(f"channels.default.mode = '{mode}'")
    office.answerer.reply = replace(ANSWER, sure=False)
    message = await office.say(mention=False)
    for _ in range(2):
        await office.desk.edited(replace(message, mentions_bot=True))
        await office.settled()
    assert office.texts(message) == [ANSWER.text]


async def test_stale_messages_are_ignored_and_catch_up_is_bounded(office):
    started = office.now()
    await office.start()
    await office.say(sent_at=office.now() - timedelta(hours=25))
    assert office.rows() == []
    assert await office.desk.catch_up_since("discord") is None
    await until(lambda: any(row.name == "heard:slack" for row in office.rows(tables.bookmarks)))
    await office.stop()
    office.skew = timedelta(hours=1)
    await office.start()
    assert abs(await office.desk.catch_up_since("slack") - started) < timedelta(minutes=5)
    office.skew = timedelta(days=3)
    oldest = office.now() - timedelta(hours=24)
    assert await office.desk.catch_up_since("slack") >= oldest


async def test_stopping_finishes_the_work_in_hand(office):
    await office.start()
    gate = office.answerer.hold()
    question = await office.send()
    await until(lambda: office.answerer.asked)
    stopping = asyncio.create_task(office.stop())
    await until(lambda: office.desk.stopping)
    late = await office.send()
    gate.set()
    await stopping
    assert (len(office.replies(question)), office.replies(late)) == (1, [])
    await office.start()
    await office.settled()
    assert len(office.replies(late)) == 1


async def test_what_outlasts_the_drain_is_free_for_the_next_start(office):
    await office.start(timings={"drain": 0.01})
    gate = office.answerer.hold()
    question = await office.send()
    await until(lambda: office.answerer.asked)
    await office.stop()
    assert (office.rows()[0].lease, office.rows()[0].attempts) == (None, 0)
    gate.set()
    await office.start()
    await office.settled()
    assert len(office.replies(question)) == 1


def break_ledger(desk, monkeypatch):
    def refuse():
        raise LedgerError("Cannot use the ledger: disk full.")

    monkeypatch.setattr(desk.context.ledger, "write", refuse)


async def test_nothing_is_lost_while_the_ledger_is_down(office, monkeypatch):
    desk = await office.start()
    gate = office.answerer.hold()
    before, during = await office.send(), office.message(user="UBOB")
    await until(lambda: office.answerer.asked)
    with monkeypatch.context() as outage:
        break_ledger(desk, outage)
        gate.set()
        with pytest.raises(LedgerError):
            await desk.receive(during)
        await until(lambda: not desk.context.ledger_works)
        assert "try again" in (await office.command("help", user="UANN"))[0].text
    await until(lambda: office.replies(before) and office.replies(during))
    await until(lambda: desk.context.ledger_works)
    assert len(office.answerer.asked) == 2


async def test_a_post_stops_before_its_lease_can_pass_to_another_replica(office, monkeypatch):
    cut_off = await office.start(timings={"lease": 1})
    office.platform.blocked["CHELP"] = gate = asyncio.Event()
    question = await office.send()
    await until(lambda: office.platform.tries)
    break_ledger(cut_off, monkeypatch)
    tries = office.platform.tries
    await office.start()
    await until(lambda: office.platform.tries > tries)
    gate.set()
    await office.settled()
    assert [sent.resume for sent in office.replies(question)] == [True]


async def test_one_platform_may_fail_but_not_all(office):
    discord = MemoryPlatform("discord")
    discord.run_error = UsageError("Discord refused the token. Reset it.")
    await office.start(platforms=[office.platform, discord])
    assert office.replies(await office.say())
    (alert,) = await until(lambda: office.staff_posts)
    assert "Discord refused the token" in alert.post.text
    with pytest.raises(UsageError, match="Reset it"):
        await office.start(platforms=[discord])
