"""Faults that only Slack has."""

import pytest

from tests.standins.chat import until


@pytest.fixture
def chat(slack):
    return slack


@pytest.mark.parametrize("order", [("message", "app_mention"), ("app_mention", "message")])
@pytest.mark.parametrize("at_once", [False, True])
async def test_the_two_events_of_a_mention_give_one_answer(chat, bot, order, at_once):
    question = await chat.say("refunds?", deliver=False)

    for kind in order:
        await chat.event(question.channel, question.raw | {"type": kind})
        if not at_once:
            await bot.settled()
    await bot.settled()

    assert len(chat.posts) == len(bot.answerer.asked) == 1


async def test_a_copy_marked_as_a_retry_is_answered_if_it_is_the_only_one(chat, bot):
    question = await chat.say("refunds?", deliver=False)

    await chat.deliver(question, attempt=2)

    assert "About" in (await chat.reply(question)).text


async def test_a_question_is_in_the_ledger_by_the_time_it_is_acknowledged(chat, bot, monkeypatch):
    stored, acknowledged = [], chat._acknowledged

    def note_what_is_stored(envelope_id):
        stored.append(bot.rows("SELECT text FROM questions"))
        acknowledged(envelope_id)

    monkeypatch.setattr(chat, "_acknowledged", note_what_is_stored)
    await chat.say("refunds?")

    assert (await until(lambda: stored))[0] == [("refunds?",)]


@pytest.mark.parametrize("code", ["invalid_blocks", "msg_blocks_too_long"])
async def test_refused_blocks_fall_back_to_plain_text_once(chat, bot, code):
    chat.fail("post", "error", code)

    question = await chat.say("refunds?")
    await bot.settled()

    [reply] = chat.replies(question)
    assert "blocks" not in reply.raw
    assert "About: refunds?" in reply.text and "help.example/refunds" in reply.text


@pytest.mark.parametrize(
    "event",
    [
        {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1.0", "text": "joined"},
        {"type": "message", "subtype": "message_changed"},
        {"type": "message", "subtype": "message_changed", "message": {"text": "no ts"}},
        {"type": "message", "subtype": "message_deleted"},
        {"type": "message", "ts": "1.0"},
        {"type": "app_mention", "user": "U1", "ts": "soon", "text": None},
        {"type": "reaction_added"},
    ],
)
async def test_odd_events_are_acknowledged_and_left_alone(chat, bot, event):
    await chat.event(chat.CHANNEL, event)
    await bot.settled()

    assert (len(chat.ack_seconds), chat.posts) == (1, [])


async def test_a_long_thread_is_remembered_without_reading_it(chat, bot):
    first = await chat.say("What does the Pro plan cost?")
    await bot.settled()
    for _ in range(500):
        await chat.say("chatter", mention=False, thread=first, deliver=False)
    chat.page_size = 15
    chat.fail("post", "drop")

    follow_up = await chat.say("and on Free?", thread=first, mention=False)
    await bot.settled()

    assert len(bot.answerer.asked[1].history) == 2
    assert (len(chat.replies(follow_up)), chat.calls["history"]) == (1, 1)


async def test_without_the_history_scope_a_retried_answer_still_arrives(chat, bot):
    chat.scopes.remove("channels:history")
    chat.fail("post", "http", 503)

    question = await chat.say("refunds?")
    await bot.settled()

    assert len(chat.replies(question)) == 1


async def test_mentions_that_slack_gave_up_on_are_answered_once_after_a_restart(chat, bot):
    answered = await chat.say("refunds?")
    await bot.settled()
    await bot.stop()
    missed = [
        await chat.say("and exchanges?", thread=answered, deliver=False),
        await chat.say("shipping?", deliver=False),
    ]

    await bot.start()
    for question in missed:
        await chat.reply(question)
    await chat.deliver(missed[1], attempt=3)
    await bot.settled()

    assert len(chat.posts) == 3
