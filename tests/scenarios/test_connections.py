"""Sockets that end, fall silent or are refused."""

import asyncio
from datetime import timedelta

import pytest

from bots.desk.connections import DOUBT
from rag.errors import CitedeskError
from tests.bots.desk.office import settled
from tests.standins.chat import until


@pytest.mark.parametrize("fault", ["refresh", "drop"])
async def test_a_socket_that_ends_is_replaced_and_nothing_is_lost_or_doubled(chat, bot, fault):
    before = await chat.say("refunds?")
    await bot.heard_everything()

    await chat.refresh_sockets() if fault == "refresh" else chat.drop_sockets()
    meanwhile = await chat.say("shipping?")
    await chat.reply(meanwhile)
    await bot.settled()

    assert [len(chat.replies(question)) for question in (before, meanwhile)] == [1, 1]
    assert (len(bot.answerer.asked), chat.open_sockets) == (2, 1)
    assert chat.calls["commands"] <= 1


async def test_a_silent_socket_shows_as_down_and_is_replaced(chat, idle_bot):
    idle_bot.options = {"slack": {"ping_interval": 0.3}, "discord": {"silence_seconds": 1}}
    chat.heartbeat_seconds = 0.2
    bot = await idle_bot.start()
    [platform] = bot.platforms

    chat.silence_sockets()
    question = await chat.say("refunds?")
    while platform.connected:  # The gap may be a single turn of the loop.
        await asyncio.sleep(0)
    await chat.reply(question)
    await settled(bot.desk)

    assert len(chat.posts) == 1


async def test_after_an_outage_recent_questions_are_answered_and_stale_ones_are_not(chat, idle_bot):
    idle_bot.settings["CITEDESK_MAX_AGE_HOURS"] = "0.5"
    bot = await idle_bot.start()
    answered = await chat.say("refunds?")
    await bot.settled()
    await bot.stop()
    missed = await chat.say("shipping?")
    missed_in_thread = await chat.say("exchanges?", thread=answered)

    await bot.start()
    await chat.reply(missed)
    await chat.reply(missed_in_thread)
    await chat.say("an hour ago?", age=3600)
    await bot.settled()

    assert len(chat.posts) == len(bot.answerer.asked) == 3


async def test_a_long_catch_up_that_is_cut_off_begins_again(chat, idle_bot, monkeypatch):
    bot = await idle_bot.start()
    await bot.stop()
    missed, reading = await chat.say("shipping?"), chat.fail("history", "hang")
    await bot.start()
    await until(lambda: reading.hits)
    monkeypatch.setattr("bots.desk.connections.DOUBT", timedelta())

    pulses = set()
    query = "SELECT position FROM bookmarks WHERE name = 'pulse'"
    await until(lambda: pulses.update(bot.rows(query)) or len(pulses) > 3)
    await bot.stop()
    monkeypatch.setattr("bots.desk.connections.DOUBT", DOUBT)
    reading.release.set()
    await bot.start()

    assert "About: shipping?" in (await chat.reply(missed)).text


@pytest.mark.parametrize(
    ("broken", "options", "fix"),
    [
        ("slack", {"bot_token": "xoxb-wrong"}, "SLACK_BOT_TOKEN"),
        ("slack", {"app_token": "xapp-wrong"}, "SLACK_APP_TOKEN"),
        ("discord", {"token": "wrong"}, "DISCORD_TOKEN"),
        ("discord", {"message_content": True}, "Message Content Intent"),
    ],
)
async def test_a_refused_platform_names_the_fix_and_leaves_the_other_running(
    slack, discord, idle_bot_on_both, caplog, broken, options, fix
):
    bot = idle_bot_on_both
    discord.content_intent_allowed = False
    bot.options = {"slack": {}, "discord": {}, broken: options}
    refusing, working = (slack, discord) if broken == "slack" else (discord, slack)

    await bot.start(connect=False)
    await until(lambda: fix in caplog.text, "the fix in the log")
    await working.connected()
    await working.reply(await working.say("refunds?"))

    assert refusing.calls["identify"] == 1
    assert refusing.calls["connect"] <= 1


async def test_a_token_revoked_meanwhile_stops_the_bot_and_its_question_is_kept(chat, bot):
    bot.answerer.gate.clear()
    question = await chat.say("refunds?")
    await until(lambda: bot.answerer.asked)
    if chat.name == "slack":
        chat.bot_token = "xoxb-the-next-token"
    else:
        chat.token += "-next"
        await chat.close_sockets(4004)
    bot.answerer.gate.set()

    await until(bot.task.done)
    with pytest.raises(CitedeskError, match=r"SLACK_BOT_TOKEN|DISCORD_TOKEN"):
        await bot.stop()

    await bot.start()
    await bot.settled()
    assert len(chat.replies(question)) == 1
