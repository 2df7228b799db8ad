"""What staff do about gaps and outdated answers, through the real SDKs, index and graph."""

import asyncio
from datetime import timedelta
from functools import partial

import pytest

from bots.contract import APPROVE_ACTION
from bots.insights.chat import plugin
from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.insights import build_plugin
from citedesk.wiring.ledger import open_ledger
from tests.bots.insights.shop import PAGES, REFUND, SHORTER_REFUNDS
from tests.standins.chat import until

UNCOVERED = "Is there a discount for students on my order?"
DISCOUNT = {"students.md": "# Student discount\n\nThere is a 15% discount for students on orders."}
OUTAGE = "Why does checkout fail with error 502?"


@pytest.fixture
async def bot(idle_bot, index_pages, monkeypatch):
    monkeypatch.setattr(plugin, "REVIEW_EVERY", timedelta(seconds=0.2))
    index = index_pages(PAGES, base_url="https://help.example/")
    settings = load_settings(idle_bot.settings)
    with open_ledger(settings) as ledger:
        idle_bot.answerer = build_answerer(settings, index)
        idle_bot.parts["plugin"] = partial(build_plugin, settings, ledger, index)
        yield await idle_bot.start()
        await idle_bot.stop()


async def card(chat, action):
    def cards():
        return [post for post in chat.posts_in(chat.STAFF_CHANNEL) if action in post.buttons]

    return (await until(cards, f"a card with {action}"))[0]


async def staff_clicks(chat, post, action):
    return await chat.private(await chat.click(post, action, user=chat.STAFF))


async def test_a_gap_is_listed_closed_and_sent_once(chat, bot, index_pages):
    question = await chat.say(UNCOVERED)
    assert "helpful" not in (await chat.reply(question)).buttons
    await bot.settled()
    assert UNCOVERED in (await chat.private(await chat.command("gaps", user=chat.ADMIN))).text
    await chat.private(await chat.command("report", user=chat.ADMIN, channel=chat.STAFF_CHANNEL))
    [page] = (file for post in chat.posts_in(chat.STAFF_CHANNEL) for file in post.files.values())
    assert UNCOVERED in page.decode()

    await asyncio.to_thread(index_pages, DISCOUNT)
    closed = await card(chat, "send_answer")
    assert "1 thread" in (await staff_clicks(chat, closed, "send_answer")).text
    assert "Nothing" in (await staff_clicks(chat, closed, "send_answer")).text
    await bot.settled()

    _, answer = chat.replies(question)
    assert "15% discount" in answer.text and "https://help.example/students" in answer.text


async def test_an_outdated_answer_is_corrected_in_place_and_then_retracted(chat, bot, index_pages):
    question = await chat.say(REFUND)
    answer = await chat.reply(question)
    await bot.settled()

    await asyncio.to_thread(index_pages, SHORTER_REFUNDS)
    outdated = await card(chat, "correct")
    assert "30 days" in outdated.text and "14 days" in outdated.text
    await chat.private(await chat.click(outdated, "correct"))
    assert answer.edits == 0
    assert "Corrected 1 answer" in (await staff_clicks(chat, outdated, "correct")).text
    assert "Corrected on 20" in answer.text
    assert "14 days" in answer.text and "30 days" not in answer.text

    why = await staff_clicks(chat, answer, "why")
    assert "Retracted" in (await staff_clicks(chat, why, "retract")).text
    assert "Retracted on 20" in answer.text and "14 days" not in answer.text
    assert chat.replies(question) == [answer]


async def test_staff_approve_their_reply_and_remove_it_again(chat, bot):
    question = await chat.say(OUTAGE)
    await chat.reply(question)
    text = "Checkout fails with error 502 because our payment provider is down."
    reply = await chat.say(text, user=chat.STAFF, thread=question, mention=False)

    assert "staff" in (await chat.private(await chat.approve(reply, user=chat.USER))).text
    confirmation = await chat.private(await chat.approve(reply, expires_in="4h"))
    assert "Approved as #1" in confirmation.text and "until 20" in confirmation.text
    answer = await chat.reply(await chat.say(OUTAGE, user=chat.OTHER_USER))
    assert "provider is down" in answer.text and "Approved by staff" in answer.text

    await staff_clicks(chat, confirmation, "remove_approved")
    assert "provider is down" not in (await chat.reply(await chat.say(OUTAGE))).text


async def test_a_past_thread_is_offered_and_approved_with_an_edit(chat, bot):
    question = await chat.say(OUTAGE, mention=False)
    text = "Hi Dana, checkout fails with error 502 because our payment provider is down."
    await chat.say(text, user=chat.STAFF, thread=question, mention=False)

    await chat.command("learn", user=chat.ADMIN)
    offer = await card(chat, "approve_pair")
    assert "Dana" not in offer.text
    await chat.private(await chat.send_form(offer, APPROVE_ACTION, text="It is fixed at noon."))

    assert "fixed at noon" in (await chat.reply(await chat.say(OUTAGE))).text


async def test_an_answer_approved_in_a_private_channel_stays_there(chat, bot):
    private = chat.PRIVATE_CHANNEL
    text = "Checkout fails with error 502 because our payment provider is down."
    reply = await chat.say(text, user=chat.STAFF, channel=private, mention=False)

    confirmation = await chat.private(await chat.approve(reply, question=OUTAGE))

    assert "only in channel" in confirmation.text
    assert "provider is down" in (await chat.reply(await chat.say(OUTAGE, channel=private))).text
    assert "provider is down" not in (await chat.reply(await chat.say(OUTAGE))).text
