"""Each adapter posts each part of a post once."""

import asyncio

import pytest

from bots.contract import Button, DeliveryError, Place, Post, SourceLink
from tests.standins.adapters import listening, place_of
from tests.standins.chat import until

LONG = "\n\n".join(f"Paragraph {number}. " + "word " * 280 for number in range(6))
BUTTONS = (Button("helpful", "1", "Helpful"),)


def forget_nonces(chat):
    getattr(chat, "nonces", {}).clear()


@pytest.mark.parametrize("posted", [0, 1, 2])
async def test_resuming_on_another_replica_adds_only_what_is_missing(chat, inbox, posted):
    said = await chat.say("question")
    post = Post(LONG, "key", (SourceLink(1, "Title"),), BUTTONS, reply_to=said.id)
    chat.fail("post", "drop", skip=posted)
    async with listening(chat, inbox) as first:
        with pytest.raises(DeliveryError) as failure:
            await first.post(place_of(chat, said), post)
    forget_nonces(chat)

    async with listening(chat, inbox) as second:
        references = await second.post(place_of(chat, said), post, resume=True)

    assert failure.value.kind == "retry"
    assert len(references) == len(chat.posts) == len(chat.replies(said))
    assert " ".join(part.text for part in chat.posts).split()[:-3] == LONG.split()
    assert [bool(part.buttons) for part in chat.posts] == [False] * (len(references) - 1) + [True]


async def test_an_equal_answer_to_another_question_is_not_taken_for_this_one(chat, adapter):
    first = await chat.say("thanks")
    second, third = [await chat.say("thanks", thread=first) for _ in range(2)]
    place = place_of(chat, first)

    for said in (second, third, third):
        await adapter.post(place, Post("Welcome", said.id, reply_to=said.id), resume=True)
        forget_nonces(chat)

    assert len(chat.posts) == 2


async def test_a_post_in_a_channel_resumes_too(chat, adapter):
    for _ in range(2):
        await adapter.post(Place(chat.name, chat.CHANNEL), Post("Alert", "alert"), resume=True)
        forget_nonces(chat)

    assert [post.thread for post in chat.posts] == [""]


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_reply_to_a_conversation_that_is_gone_leaves_nothing(chat, adapter, in_thread):
    said = first = await chat.say("question")
    if in_thread and chat.name == "discord":
        said = await chat.say("follow-up", thread=first)
    await chat.delete(said, deliver=False)

    with pytest.raises(DeliveryError) as failure:
        await adapter.post(place_of(chat, said), Post("answer", "key", reply_to=said.id))

    assert (failure.value.kind, chat.posts) == ("gone", [])


async def test_an_edit_grows_and_shrinks_a_post(chat, adapter):
    place = place_of(chat, await chat.say("question"))
    references = await adapter.post(place, Post("short", "key", buttons=BUTTONS))

    references = await adapter.edit(place, references, Post(LONG, "key", buttons=BUTTONS))
    assert len(chat.posts) == len(references) > 2
    assert [post for post in chat.posts if post.buttons] == chat.posts[-1:]

    references = await adapter.edit(place, references, Post("Retracted. @everyone <!here>"))
    assert len(references) == 1
    assert [(post.text[:10], post.buttons, post.pings) for post in chat.posts] == [
        ("Retracted.", {}, [])
    ]


async def test_only_the_named_group_is_pinged(chat, adapter):
    text = f"<@{chat.USER}> <@&1> <!subteam^S1> <!channel> @here\n\n{LONG}"

    await adapter.post(Place(chat.name, chat.CHANNEL), Post(text, ping=chat.GROUP))

    assert [ping for post in chat.posts for ping in post.pings] == [chat.GROUP]


async def test_a_conversation_can_be_started_by_the_bot(chat, adapter):
    place, message_id, link = await adapter.open_thread(
        Place(chat.name, chat.CHANNEL), Post("Someone asked: why?")
    )
    await adapter.post(place, Post("Because.", reply_to=message_id))

    opening = chat.messages[message_id]
    assert [reply.text for reply in chat.replies(opening)] == ["Because."]
    assert message_id.replace(".", "") in link


@pytest.mark.parametrize("direct", [False, True])
async def test_working_shows_an_indicator_and_posts_nothing(chat, adapter, inbox, direct):
    said = await chat.say("question", direct=direct)

    async with adapter.working((await inbox.heard(said)).place):
        await until(lambda: chat.indicators)

    assert (chat.indicators[0][0], chat.posts) == (said.channel, [])


async def test_a_stuck_indicator_does_not_delay_the_reply(chat, adapter):
    place = place_of(chat, await chat.say("question"))
    stuck = chat.fail("working", "hang")

    async with asyncio.timeout(15), adapter.working(place):
        await until(lambda: stuck.hits)
        await adapter.post(place, Post("answer"))

    assert len(chat.posts) == 1


async def test_each_platform_knows_its_own_ids(chat, adapter):
    assert adapter.owns(chat.CHANNEL) and adapter.owns(chat.GROUP)
    assert adapter.owns("C0123ABCD") != adapter.owns("700000000000000001")
