"""Faults that only Discord has."""

import sqlite3
from contextlib import closing

import pytest

from bots.discord.client import Client
from bots.ledger.database import LedgerError
from tests.standins.chat import until


@pytest.fixture
def chat(discord):
    return discord


async def test_the_thread_is_made_from_the_question_and_named_after_it(chat, bot):
    questions = [await chat.say(text) for text in ("refunds?", "", "😀" * 300, "@everyone why?")]
    await bot.settled()

    assert [len(chat.replies(question)) for question in questions] == [1] * 4
    assert [chat.threads[question.id]["name"] for question in questions] == [
        "refunds?",
        "Question",
        "😀" * 47 + "…",
        "@\u200beveryone why?",
    ]


async def test_a_blocked_title_gives_way_to_a_neutral_one(chat, bot):
    chat.fail("thread", "error", 200001)

    question = await chat.say("refunds?")
    await chat.reply(question)

    assert chat.threads[question.id]["name"] == "Question"


async def test_a_thread_that_someone_has_just_made_is_used(chat, bot):
    question = await chat.say("refunds?", deliver=False)
    chat._new_thread(question.id, question.channel, "Theirs")

    await chat.deliver(question)

    assert (await chat.reply(question)).thread == question.id


@pytest.mark.parametrize("code", [160006, 50013, 50024])
async def test_where_no_thread_can_be_made_the_answer_is_a_reply_in_the_channel(chat, bot, code):
    chat.fail("thread", "error", code, times=1000)
    chat.fail("post", "drop")

    question = await chat.say("refunds?")
    await bot.settled()

    [reply] = chat.posts
    assert (reply.channel, reply.thread, reply.pings) == (chat.CHANNEL, "", [])
    assert str(reply.raw["message_reference"]["message_id"]) == question.id


async def test_an_answer_left_in_the_channel_is_not_repeated_in_a_later_thread(chat, bot):
    chat.fail("thread", "error", 160006)
    chat.fail("post", "drop")
    chat.rate_limit = lambda operation: chat.nonces.clear()

    await chat.say("refunds?")
    await bot.settled()

    assert len(chat.posts) == 1


async def test_a_forum_post_with_its_question_in_the_title_gets_one_answer(chat, idle_bot):
    idle_bot.config.write_text(f'[channels.{chat.FORUM}]\nmode = "auto"\n')
    bot = await idle_bot.start()
    thread = await chat.open_forum_post("How do refunds work?")
    await chat.dispatch("THREAD_CREATE", thread)
    await bot.settled()
    too_early = chat.fail("post", "error", 40058)

    starter = await chat.start_forum_post(thread, "see title")
    await chat.dispatch("THREAD_CREATE", thread)
    await bot.settled()

    assert [question.text for question in bot.answerer.asked] == ["How do refunds work?\nsee title"]
    assert (len(chat.replies(starter)), len(too_early.hits), chat.calls["thread"]) == (1, 1, 0)


async def test_without_the_intent_mentions_are_answered_and_staff_are_still_noticed(chat, idle_bot):
    idle_bot.options["discord"] = {}
    chat.content_intent_allowed = False
    bot = await idle_bot.start()
    first = await chat.say("refunds?")
    await bot.settled()
    await chat.say("and exchanges?", mention=False, thread=first)
    bot.answerer.gate.clear()
    await chat.say("and gift cards?", thread=first)
    await until(lambda: len(bot.answerer.asked) == 2)

    await chat.say("I'll take this.", mention=False, thread=first, user=chat.STAFF)
    await bot.heard_everything()
    bot.answerer.gate.set()
    await bot.settled()

    assert (bot.answerer.asked[1].text, len(chat.posts)) == ("and gift cards?", 1)


async def test_without_the_intent_a_mention_of_the_bots_role_gets_a_hint(chat, idle_bot):
    idle_bot.options["discord"] = {}
    await idle_bot.start()

    bare = await chat.say("")  # First, or it would point at the other.
    await chat.reply(bare)
    by_role = await chat.say(f"<@&{chat.BOT_ROLE}> refunds?", mention=False)

    assert "my role" in (await chat.reply(by_role)).text
    assert "Ask me a question" in (await chat.reply(bare)).text


async def test_an_invalid_session_is_replaced_and_what_it_missed_is_read(chat, bot, monkeypatch):
    async def no_pause(*_, **__):
        """In place of the five seconds that the SDK waits."""

    monkeypatch.setattr(Client, "before_identify_hook", no_pause)
    await chat.reply(await chat.say("refunds?"))

    await chat.invalidate_sessions()
    await chat.reply(await chat.say("shipping?"))
    await bot.settled()

    assert (len(chat.posts), chat.calls["connect"], chat.calls["commands"]) == (2, 2, 1)


async def test_catching_up_looks_up_only_the_authors_of_what_is_new(chat, idle_bot):
    bot = await idle_bot.start()
    for number in range(3):
        await chat.reply(await chat.say("refunds?", user=chat.user(number)))
    await bot.settled()
    await bot.stop()
    missed, before = await chat.say("shipping?"), chat.calls["member"]

    await bot.start()
    await chat.reply(missed)

    assert chat.calls["member"] == before + 1


async def test_catching_up_outlasts_a_ledger_that_is_away(chat, idle_bot, caplog):
    bot = await idle_bot.start()
    await bot.stop()
    missed = [await chat.say(text) for text in ("refunds?", "shipping?", "exchanges?")]
    reading = chat.fail("history", "hang")
    await bot.start(busy_seconds=0.05)
    await until(lambda: reading.hits)

    with closing(sqlite3.connect(bot.ledger_path, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        reading.release.set()
        await until(lambda: caplog.text.count("is not stored yet") == len(missed))

    for question in missed:
        assert "About" in (await chat.reply(question)).text


async def test_a_brief_outage_of_the_ledger_brings_no_notice(chat, idle_bot):
    idle_bot.options["discord"]["store_seconds"] = 1
    bot = await idle_bot.start()
    receive, outage = bot.desk.receive, [LedgerError("The server is restarting.")]

    async def fail_once(message):
        if outage:
            raise outage.pop()
        await receive(message)

    bot.desk.receive = fail_once

    assert "About" in (await chat.reply(await chat.say("refunds?"))).text


async def test_a_question_in_an_unknown_thread_outlasts_a_failed_look_up(chat, bot):
    opening = await chat.say("hello all", mention=False)
    chat._new_thread(opening.id, opening.channel, "Not announced")
    await until(lambda: chat.calls["info"] >= 3, "the checks at start")
    outage = chat.fail("info", "http", 503)

    question = await chat.say("refunds?", thread=opening)

    assert "About" in (await chat.reply(question)).text
    assert len(outage.hits) == 1


async def test_a_webhook_that_mentions_the_bot_is_ignored(chat, bot):
    said = await chat.say("refunds?", deliver=False)
    said.raw["webhook_id"] = "77"

    await chat.deliver(said)
    await bot.settled()

    assert chat.posts == []


async def test_system_messages_and_malformed_events_do_no_harm(chat, bot):
    pinned = await chat.say("pinned a message", deliver=False)
    pinned.raw["type"] = 6
    await chat.deliver(pinned)

    await chat.dispatch("MESSAGE_CREATE", {"id": "5", "channel_id": chat.CHANNEL})
    question = await chat.say("refunds?")

    assert [await chat.reply(question)] == chat.posts


async def test_heartbeats_go_on_while_an_answer_is_slow(chat, idle_bot):
    chat.heartbeat_seconds = 0.05
    bot = await idle_bot.start()
    bot.answerer.gate.clear()
    await chat.say("refunds?")
    await until(lambda: bot.answerer.asked)

    beats = len(chat.heartbeat_gaps)
    await until(lambda: len(chat.heartbeat_gaps) > beats + 5, "heartbeats")

    assert (chat.calls["connect"], chat.calls["resume"], chat.posts) == (1, 0, [])
