import pytest

from bots.contract import REPLY_ACTION
from tests.scenarios.bot import answer

WORDS = {
    "en": ("I want to talk to a human", "I've asked the team", "Claimed by", "Resolved"),
    "ko": ("상담원 연결해 주세요", "담당자에게 전달했습니다", "담당:", "해결됨"),
}
NO_ACCESS = {"slack": "not_in_channel", "discord": 50001}


@pytest.mark.parametrize("language", WORDS)
async def test_a_card_is_claimed_and_resolved(chat, bot, language):
    request, told, claimed, resolved = WORDS[language]
    bot.answerer.script = lambda question: answer("> Within **7 days**. [1]")
    question = await chat.say("How long do refunds take?")
    await chat.reply(question)
    await chat.say(request, thread=question)
    assert told in (await chat.reply(question, 2)).text

    (card,) = chat.posts_in(chat.STAFF_CHANNEL)
    for part in ("refunds take?", "Within 7 days.", f"<#{chat.CHANNEL}>", "https://"):
        assert part in card.text
    assert card.pings == [chat.GROUP]
    assert "staff" in (await chat.private(await chat.click(card, "claim"))).text

    await chat.private(await chat.click(card, "claim", user=chat.STAFF))
    await bot.settled()
    assert f"{claimed} {chat.name_of(chat.STAFF)}" in card.text
    assert list(card.buttons) == ["resolve"]
    listed = await chat.private(await chat.command("waiting", user=chat.STAFF))
    assert "refunds take?" in listed.text

    await chat.private(await chat.click(card, "resolve", user=chat.STAFF))
    await bot.settled()
    assert resolved in card.text and not card.buttons


async def test_a_closed_staff_channel_moves_the_ping_into_the_thread(chat, bot):
    chat.fail("post", "error", NO_ACCESS[chat.name])
    question = await chat.say(WORDS["en"][0])
    await chat.reply(question, 2)
    ping, told = chat.replies(question)
    assert ping.pings == [chat.GROUP] and "I've asked" in told.text
    assert not chat.posts_in(chat.STAFF_CHANNEL)


async def test_staff_talk_with_a_direct_message_through_the_card(chat, bot):
    question = await chat.say(WORDS["en"][0], direct=True)
    await chat.reply(question)
    (card,) = chat.posts_in(chat.STAFF_CHANNEL)
    await chat.private(await chat.send_form(card, REPLY_ACTION, "Hi", user=chat.OTHER_USER))
    await chat.private(await chat.send_form(card, REPLY_ACTION, "Which order? @everyone"))
    await bot.settled()
    assert ["Which order?" in post.text for post in chat.replies(question)] == [False, True]

    await chat.say("It is order 5, can you check?", direct=True)
    await bot.settled()
    assert "order 5" in chat.posts_in(chat.STAFF_CHANNEL)[-1].text
    assert bot.answerer.asked == []

    await chat.private(await chat.click(card, "resolve", user=chat.STAFF))
    assert "About" in (await chat.reply(await chat.say("How do refunds work?", direct=True))).text
