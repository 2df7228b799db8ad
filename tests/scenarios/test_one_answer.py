"""Repeats, edits, deletions and delivery faults end in one visible reply, or rightly in none."""

import asyncio
import logging
import sqlite3
from contextlib import closing

import pytest

from bots.desk import courier
from tests.bots.desk.office import settled
from tests.scenarios.child import REFUNDS
from tests.standins.chat import until
from tests.standins.openai import HANG


async def test_an_event_that_comes_three_times_across_a_restart_is_answered_once(chat, bot):
    question = await chat.say("refunds?")
    await chat.deliver(question)
    await bot.settled()
    await bot.restart()
    await chat.deliver(question)
    await bot.settled()

    assert (len(bot.answerer.asked), len(chat.posts)) == (1, 1)
    assert chat.replies(question)[0].text.startswith("About: refunds? [1]")


async def test_repeats_during_a_slow_answer_are_taken_in_without_a_second_one(chat, bot):
    bot.answerer.gate.clear()
    question = await chat.say("refunds?")
    await until(lambda: bot.answerer.asked and chat.indicators)
    for _ in range(2):
        await chat.deliver(question)
    await bot.heard_everything()

    bot.answerer.gate.set()
    await bot.settled()

    assert (len(bot.answerer.asked), len(chat.replies(question))) == (1, 1)


@pytest.mark.parametrize("operation", ["post", "thread"])
async def test_a_call_accepted_just_before_the_connection_drops_shows_once(chat, bot, operation):
    chat.fail(operation, "drop")

    question = await chat.say("refunds?")
    await bot.settled()

    assert len(chat.posts) == len(chat.replies(question)) == len(bot.answerer.asked) == 1


async def test_a_locked_ledger_is_told_and_loses_nothing(chat, idle_bot):
    idle_bot.options["discord"]["store_seconds"] = 0
    bot = await idle_bot.start(busy_seconds=0.05)
    with closing(sqlite3.connect(bot.ledger_path, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        question = await chat.say("refunds?")
        await until(lambda: not bot.desk.context.ledger_works)
        if chat.name == "discord":
            assert "can't take questions" in (await chat.reply(question)).text
        else:
            chat.resend_after = 0.2
            await until(lambda: any(e.attempt for e in chat.unacknowledged.values()), "a resend")
            assert chat.ack_seconds == []

    await until(lambda: any("About" in post.text for post in chat.posts))
    await until(lambda: bot.desk.context.ledger_works)
    await settled(bot.desk)
    assert sum("About" in post.text for post in chat.replies(question)) == 1


async def test_a_429_is_waited_out_while_other_questions_are_taken(chat, bot, monkeypatch):
    waits, time_is_up, sleep = [], asyncio.Event(), asyncio.sleep

    async def long_sleeps_end_on_cue(seconds, *rest):
        if seconds < 25:
            return await sleep(seconds, *rest)
        waits.append(seconds)
        return await time_is_up.wait()

    monkeypatch.setattr(asyncio, "sleep", long_sleeps_end_on_cue)
    chat.fail("post", "ratelimit", 30)
    limited = await chat.say("refunds?")
    await until(lambda: any(25 < wait <= 31 for wait in waits), "the wait")

    await chat.reply(await chat.say("shipping?", channel=chat.OTHER_CHANNEL))
    assert chat.replies(limited) == []
    time_is_up.set()
    await bot.settled()

    assert (len(chat.replies(limited)), len(bot.answerer.asked)) == (1, 2)


async def test_429s_on_both_the_look_up_and_the_post_still_give_one_answer(chat, bot):
    chat.fail("post", "ratelimit", 0.01)
    chat.fail("post", "drop")
    looked = chat.fail("history", "ratelimit", 0.01)

    question = await chat.say("refunds?")
    await bot.settled()

    assert len(chat.replies(question)) == len(looked.hits) == 1


@pytest.mark.parametrize(("status", "times"), [(500, 1), (503, 5)])
async def test_error_pages_are_retried_until_the_answer_arrives(chat, bot, status, times):
    outage = chat.fail("post", "http", status, times=times)

    question = await chat.say("refunds?")
    await bot.settled()

    assert (len(outage.hits), len(chat.replies(question)), len(bot.answerer.asked)) == (times, 1, 1)


async def test_an_outage_that_never_ends_is_a_recorded_failure(chat, bot, monkeypatch):
    monkeypatch.setattr(courier, "MAX_ATTEMPTS", 3)
    chat.fail("post", "http", 503, times=1000)

    await chat.say("refunds?")
    await bot.settled()

    assert (chat.calls["post"], bot.rows("SELECT state FROM questions")) == (3, [("failed",)])


@pytest.mark.parametrize("cause", [0, 1, 2], ids=["removed", "no permission", "locked"])
async def test_a_refusal_is_final_and_logged_once(chat, bot, caplog, cause):
    codes = {
        "slack": ["not_in_channel", "is_archived", "restricted_action_thread_locked"],
        "discord": [50001, 50013, 160005],
    }[chat.name]
    chat.fail("post", "error", codes[cause], times=1000)

    await chat.say("refunds?")
    await bot.settled()

    errors = [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]
    assert [str(codes[cause]) in error for error in errors] == [True]
    assert (chat.calls["post"], bot.rows("SELECT state FROM questions")) == (1, [("failed",)])


@pytest.mark.parametrize("has_replies", [False, True])
async def test_a_question_deleted_while_it_is_answered_leaves_nothing(chat, bot, has_replies):
    bot.answerer.gate.clear()
    question = await chat.say("my secret plan?")
    await until(lambda: bot.answerer.asked)
    if has_replies:
        await chat.say("same here", mention=False, thread=question, user=chat.OTHER_USER)
    await chat.delete(question)
    await bot.heard_everything()

    bot.answerer.gate.set()
    await bot.settled()

    assert (chat.calls["post"], bot.stores("secret plan")) == (0, False)


async def test_a_deletion_that_overtakes_its_question_wins(chat, bot):
    question = await chat.say("my secret plan?", deliver=False)
    await chat.delete(question)
    await bot.heard_everything()
    await chat.deliver(question)
    await bot.settled()

    assert (bot.answerer.asked, chat.posts, bot.stores("secret plan")) == ([], [], False)


async def test_a_deletion_that_no_event_tells_of_is_noticed(chat, bot):
    bot.answerer.gate.clear()
    question = await chat.say("my secret plan?")
    await chat.delete(question, deliver=False)

    bot.answerer.gate.set()
    await bot.settled()

    assert (chat.posts, bot.stores("secret plan")) == ([], False)


async def test_deleting_an_answered_question_takes_it_out_of_the_memory(chat, bot):
    first = await chat.say("refunds?")
    second = await chat.say("my secret plan?", thread=first)
    await bot.settled()
    await chat.delete(second)
    await bot.heard_everything()

    await chat.say("shipping?", thread=first)
    await bot.settled()

    assert "secret plan" not in str(bot.answerer.asked[-1].history)
    assert not bot.stores("secret plan")


async def test_an_edit_counts_before_the_answer_and_never_brings_a_second(chat, idle_bot):
    idle_bot.settings["CITEDESK_WORKERS"] = "1"
    idle_bot.hurry(long_job=600)
    bot = await idle_bot.start()
    bot.answerer.gate.clear()
    await chat.say("keeps the only worker busy?", channel=chat.OTHER_CHANNEL)
    await until(lambda: bot.answerer.asked)
    question = await chat.say("refnuds?")
    await bot.heard_everything()
    await chat.edit(question, "refunds?")
    await bot.heard_everything()

    bot.answerer.gate.set()
    await bot.settled()
    await chat.edit(question, "refunds, please?")
    await chat.edit(question)
    await chat.edit(chat.replies(question)[0])
    await bot.settled()

    assert [reply.text[:16] for reply in chat.replies(question)] == ["About: refunds? "]


async def test_an_edit_that_adds_the_mention_asks_the_question(chat, bot):
    said = await chat.say("refunds?", mention=False)
    await bot.settled()

    await chat.edit(said, "refunds?")
    await bot.settled()

    assert len(chat.replies(said)) == 1


async def test_a_broken_answerer_gives_one_honest_notice(chat, bot):
    bot.answerer.script = lambda question: 1 / 0

    question = await chat.say("refunds?")
    await bot.settled()

    [notice] = chat.replies(question)
    assert notice.text.startswith("I can't answer right now")
    assert list(notice.buttons) == ["human"]


async def test_a_hanging_model_ends_in_one_reply_from_the_docs(
    chat, idle_bot, converse, openai_server
):
    openai_server.default = HANG
    hurried = {"CITEDESK_MODEL_TIMEOUT_SECONDS": "1"}
    idle_bot.answerer = converse(openai_server.environment, hurried).answerer
    bot = await idle_bot.start()

    question = await chat.say(REFUNDS)
    await bot.settled()

    [reply] = chat.replies(question)
    assert openai_server.requests and "7 days" in reply.text and "excerpt" in reply.text
