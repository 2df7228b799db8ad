"""What only Discord does with history, the Message Content intent and forum tags."""

import pytest

from bots.contract import DeliveryError, MarksSolved
from tests.standins.adapters import listening, place_of
from tests.standins.discord.rest import MANAGE_THREADS


@pytest.fixture
def chat(discord):
    return discord


async def forum_post(chat, inbox, *tags):
    await chat.add_tags(chat.FORUM, *tags)
    said = await chat.start_forum_post(await chat.open_forum_post("Refunds"), "How?")
    await inbox.heard(said)
    return said


async def test_without_the_intent_what_is_pointed_at_is_marked_as_withheld(chat, inbox):
    async with listening(chat, inbox) as adapter:
        asked = await chat.say("How do refunds work?", mention=False)
        reply = await inbox.heard(await chat.say("this?", reply_to=asked))
        forward = await inbox.heard(await chat.say("this?", forward=asked))
        await chat.say("and you?", thread=asked)
        thread = await adapter.read_thread(place_of(chat, asked), 5)

    for message in (reply.pointed_at, forward.pointed_at, thread[0]):
        assert (message.text, message.text_withheld) == ("", True)
    assert not (reply.text_withheld or thread[1].text_withheld)


async def test_a_forum_post_is_read_with_its_title_and_its_authors_roles(chat, inbox):
    chat.roles[chat.STAFF] = [chat.GROUP]
    async with listening(chat, inbox, message_content=True) as adapter:
        said = await forum_post(chat, inbox)
        await chat.say("Like so.", mention=False, thread=said, user=chat.STAFF, deliver=False)

        opening, reply = await adapter.read_thread(place_of(chat, said), 5)

    assert (opening.text, reply.author.role_ids) == ("Refunds\nHow?", {chat.GROUP})


@pytest.mark.parametrize("name", ["✅ Solved", "해결됨"])
async def test_the_solved_tag_replaces_the_unsolved_one_and_keeps_others(
    chat, adapter, inbox, name
):
    chat.permissions |= MANAGE_THREADS
    said = await forum_post(chat, inbox, "Unsolved", "Billing", name)
    chat.threads[said.id]["applied_tags"] = ["1", "2"]

    for _ in range(2):
        await adapter.mark_solved(place_of(chat, said))

    assert isinstance(adapter, MarksSolved)
    assert chat.tags_of(said) == ["Billing", name]


async def test_without_a_solved_tag_nothing_is_changed(chat, adapter, inbox):
    said = await forum_post(chat, inbox, "Unsolved")

    await adapter.mark_solved(place_of(chat, said))
    await adapter.mark_solved(place_of(chat, await chat.say("not in a forum")))

    assert chat.tags_of(said) == []


async def test_tagging_without_the_permission_names_it(chat, adapter, inbox):
    said = await forum_post(chat, inbox, "Solved")

    with pytest.raises(DeliveryError, match="Manage Threads"):
        await adapter.mark_solved(place_of(chat, said))
