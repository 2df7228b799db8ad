"""Bursts."""

from datetime import UTC, datetime

import pytest

from tests.standins.chat import until


@pytest.mark.full
async def test_a_burst_in_one_channel_is_bounded_and_starves_no_other(chat, idle_bot):
    idle_bot.settings |= {"CITEDESK_WORKERS": "4", "CITEDESK_QUEUE_LIMIT": "300"}
    idle_bot.options["slack"]["post_interval"] = 0.005
    idle_bot.hurry(long_job=600)
    bot = await idle_bot.start()
    bot.answerer.gate.clear()
    chat.resend_after = 600
    burst = [await chat.say(f"question {n}?", user=chat.user(n)) for n in range(200)]
    await bot.heard_everything()  # While no answer can be written.
    await until(lambda: bot.answerer.at_once == 4)
    elsewhere = await chat.say("refunds?", channel=chat.OTHER_CHANNEL)
    await bot.heard_everything()

    bot.answerer.gate.set()
    bot.answerer.gate.clear()  # Lets only those in hand through.
    await until(lambda: len(bot.answerer.asked) == 8)
    assert "refunds?" in [question.text for question in bot.answerer.asked]
    bot.answerer.gate.set()
    await bot.settled()

    replies = [[reply.text for reply in chat.replies(question)] for question in burst]
    turned_away = [texts for texts in replies if "too busy" in texts[0]]
    assert {len(texts) for texts in replies} == {1}
    assert len(turned_away) == 50
    assert bot.answerer.most_at_once == 4
    assert len(chat.replies(elsewhere)) == 1


async def test_one_person_with_fifty_questions_gets_one_notice(chat, idle_bot):
    began = datetime.now(UTC)  # However slow the machine, the minute does not run out.
    idle_bot.parts["clock"] = lambda: began + (datetime.now(UTC) - began) / 10
    bot = await idle_bot.start()
    for number in range(50):
        await chat.say(f"question {number}?")
    await bot.settled()

    assert len(bot.answerer.asked) == 20
    assert sum("faster than I can" in post.text for post in chat.posts) == 1
    assert len(chat.posts) == 21
    await chat.say("refunds?", user=chat.OTHER_USER)
    await until(lambda: len(chat.posts) == 22)
