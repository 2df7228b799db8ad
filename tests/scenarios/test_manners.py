"""When the bot speaks, and when it keeps quiet."""

import pytest

from tests.scenarios.bot import Bot
from tests.standins.chat import Upload, until

MANAGE_THREADS = 1 << 34


async def test_a_follow_up_needs_no_mention_and_keeps_its_context_after_a_restart(chat, bot):
    first = await chat.say("What does the Pro plan cost?")
    await bot.settled()
    await bot.restart()

    follow_up = await chat.say("and on Free?", mention=False, thread=first)

    assert "and on Free?" in (await chat.reply(follow_up)).text
    assert [(turn.role, "Pro plan" in turn.text) for turn in bot.answerer.asked[1].history] == [
        ("user", True),
        ("assistant", True),
    ]


async def test_a_direct_message_is_answered_and_remembered(chat, bot):
    await chat.reply(await chat.say("What does the Pro plan cost?", direct=True))

    await chat.reply(await chat.say("and on Free?", direct=True))

    assert len(bot.answerer.asked[1].history) == 2


async def test_quick_follow_ups_are_answered_in_order_with_context(chat, bot):
    first = await chat.say("refunds?")
    await bot.settled()

    for text in ("and exchanges?", "and gift cards?"):
        await chat.say(text, mention=False, thread=first)
    await bot.settled()

    assert [reply.text.split(" [1]")[0] for reply in chat.replies(first)] == [
        "About: refunds?",
        "About: and exchanges?",
        "About: and gift cards?",
    ]
    assert [len(question.history) for question in bot.answerer.asked] == [0, 2, 4]


async def test_talk_between_people_is_left_alone(chat, bot):
    first = await chat.say("refunds?")
    await bot.settled()

    await chat.say(f"<@{chat.OTHER_USER}> can you take a look?", mention=False, thread=first)
    await chat.say("did you try the form?", mention=False, thread=first, user=chat.OTHER_USER)
    await chat.say("how do I get a refund?", mention=False)
    await chat.say("@everyone <!channel> v2 is out", mention=False)
    await bot.settled()

    assert len(chat.posts) == 1


async def test_once_staff_reply_the_bot_is_quiet_until_it_is_mentioned(chat, bot):
    bot.answerer.gate.clear()
    first = await chat.say("refunds?")
    await until(lambda: bot.answerer.asked)
    await chat.say("I'll take this.", mention=False, thread=first, user=chat.STAFF)
    await bot.heard_everything()
    bot.answerer.gate.set()
    await chat.say("how long will it take?", mention=False, thread=first)
    await bot.settled()
    assert chat.posts == []

    assert "shipping?" in (await chat.reply(await chat.say("shipping?", thread=first))).text


async def test_other_bots_and_its_own_echo_are_ignored(chat, bot):
    first = await chat.say("refunds?")
    await bot.settled()

    await chat.say("was that helpful?", thread=first, user=chat.OTHER_USER, bot=True)
    await bot.settled()

    assert len(chat.posts) == 1


async def test_a_thread_has_a_cap_for_a_bot_that_passes_as_a_person(chat, idle_bot):
    idle_bot.settings["CITEDESK_THREAD_LIMIT"] = "3"
    bot = await idle_bot.start()
    first = await chat.say("refunds?")

    for _ in range(8):
        await chat.say("and again?", thread=first)
        await bot.heard_everything()
    await bot.settled()

    assert len(bot.answerer.asked) == 4
    assert sum("limit" in post.text for post in chat.posts) == len(chat.posts) - 4 == 1


async def test_odd_messages_get_a_hint_or_are_cut(chat, bot):
    bare = await chat.say("")
    file_only = await chat.say("", files=[Upload("clip.mp4", b"x", "video/mp4")])
    paste = await chat.say("why? " + "log line " * 4000)
    await bot.settled()

    assert "Ask me a question" in chat.replies(bare)[0].text
    assert "clip.mp4" in chat.replies(file_only)[0].text
    assert "first 4,000 characters" in chat.replies(paste)[-1].text
    assert [len(question.text) for question in bot.answerer.asked] == [4000]


async def test_auto_and_shadow_channels_take_questions_without_a_mention(chat, idle_bot):
    modes = {chat.CHANNEL: "auto", chat.OTHER_CHANNEL: "shadow"}
    idle_bot.config.write_text("".join(f'[channels.{c}]\nmode = "{m}"\n' for c, m in modes.items()))
    bot = await idle_bot.start()

    overheard = await chat.say("how do I get a refund", mention=False)
    await chat.say("good morning all", mention=False)
    await chat.say("how do I pay by invoice?", mention=False, channel=chat.OTHER_CHANNEL)
    await bot.settled()

    [draft] = chat.posts_in(chat.STAFF_CHANNEL)
    assert "pay by invoice" in draft.text
    assert set(chat.posts) == {draft, *chat.replies(overheard)}
    assert len(chat.posts) == 2
    assert chat.indicators == []


@pytest.mark.parametrize("by_staff", [False, True])
async def test_a_helpful_vote_or_resolve_tags_a_forum_post_as_solved(discord, tmp_path, by_staff):
    await discord.add_tags(discord.FORUM, "Bug", "Solved")
    discord.permissions |= MANAGE_THREADS
    bot = await Bot(tmp_path, discord).start()
    try:
        post = await discord.open_forum_post("Refunds")
        asked = await discord.start_forum_post(post, "How long do they take?", mention=True)
        answer = await discord.reply(asked)
        await bot.settled()
        await discord.private(await discord.click(answer, "human" if by_staff else "helpful"))
        if by_staff:
            await bot.settled()
            [card] = discord.posts_in(discord.STAFF_CHANNEL)
            await discord.private(await discord.click(card, "resolve", user=discord.STAFF))
        assert list(await until(lambda: discord.tags_of(asked), "the tag")) == ["Solved"]
    finally:
        await bot.stop()
