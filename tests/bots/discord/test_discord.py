from datetime import UTC, datetime, timedelta

import pytest

from bots.contract import DeliveryError, Post
from bots.discord.invite import invite_link
from rag.errors import UsageError
from tests.standins.adapters import adapter_for, listening, place_of
from tests.standins.chat import until
from tests.standins.discord.gateway import PRIVILEGED


@pytest.fixture
def chat(discord):
    return discord


async def test_the_invite_link_comes_from_the_token(chat):
    assert invite_link(chat.token) == (
        f"https://discord.com/oauth2/authorize?client_id={chat.BOT}"
        "&scope=bot+applications.commands&permissions=309237730304"
    )


@pytest.mark.parametrize("token", ["", "a", "xoxb-1-2", "토큰.a.b"])
def test_something_else_is_refused_as_a_token(token):
    with pytest.raises(UsageError, match="Bot page"):
        invite_link(token)


async def test_a_sound_set_up_passes_every_check_without_a_session(chat):
    checks = await adapter_for(chat, message_content=True).check()

    assert (len(checks), set(checks.values()), chat.calls["connect"]) == (4, {None}, 0)


async def test_each_failed_check_names_its_fix(chat):
    assert "DISCORD_TOKEN" in (await adapter_for(chat, token="wrong").check())["Discord token"]

    chat.content_intent_allowed = False
    chat.interactions_endpoint_url = "https://elsewhere.example"
    chat.permissions &= ~(1 << 38)
    checks = await adapter_for(chat, message_content=True).check()
    assert "Message Content Intent" in checks["Discord intents"]
    assert "Interactions Endpoint URL" in checks["Discord interactions"]
    assert "lacks Send Messages in Threads." in checks["Discord servers"]

    chat.fail("identify", "http", 503)
    assert "network" in (await adapter_for(chat).check())["Discord token"]


async def test_no_privileged_intent_is_asked_for_by_default(chat, adapter):
    assert not chat.intents & PRIVILEGED


async def test_roles_are_passed_on_and_the_bots_own_role_counts_as_a_mention(chat, inbox):
    chat.roles[chat.USER] = [chat.GROUP]
    async with listening(chat, inbox, message_content=True):
        message = await inbox.heard(await chat.say(f"<@&{chat.BOT_ROLE}> why?", mention=False))

    assert (message.text, message.mentions_bot, message.mentions_others) == ("why?", True, False)
    assert message.author.role_ids == {chat.GROUP}


async def test_an_archived_thread_is_heard_and_its_answer_can_be_edited(chat, inbox):
    async with listening(chat, inbox) as adapter:
        first = await chat.say("question")
        references = await adapter.post(place_of(chat, first), Post("old"))
    chat.threads[first.id]["thread_metadata"]["archived"] = True

    async with listening(chat, inbox) as adapter:
        await adapter.edit(place_of(chat, first), references, Post("new"))
        message = await inbox.heard(await chat.say("more", thread=first))

    assert [post.text for post in chat.posts] == ["new"]
    assert (message.place.channel_id, message.place.thread_id) == (chat.CHANNEL, first.id)


async def test_a_follow_up_is_answered_without_the_history_permission(chat, adapter):
    said = await chat.say("more", thread=await chat.say("question"))
    chat.fail("history", "error", 50013)
    chat.fail("post", "error", 160002)

    await adapter.post(place_of(chat, said), Post("answer", reply_to=said.id), resume=True)

    assert len(chat.replies(said)) == 1


async def test_catching_up_reads_only_channels_with_news_oldest_first(chat, inbox):
    await chat.say("long ago", channel=chat.OTHER_CHANNEL, age=3600)
    missed = [await chat.say(f"question {number}") for number in range(130)]
    inbox.since = datetime.now(UTC) - timedelta(minutes=30)

    async with listening(chat, inbox):
        await inbox.heard(missed[-1])

    assert [message.id for message in inbox.received] == [said.id for said in missed]
    assert chat.calls["history"] == 2


async def test_deleting_a_forum_post_or_many_messages_is_passed_on(chat, adapter, inbox):
    post = await chat.open_forum_post("Why?")
    await chat.dispatch("THREAD_DELETE", post)
    bulk = {"ids": ["1", "2"], "channel_id": chat.CHANNEL, "guild_id": chat.SERVER}
    await chat.dispatch("MESSAGE_DELETE_BULK", bulk)

    await until(lambda: len(inbox.deletions) == 3)

    assert {(place.channel_id, id_) for place, id_ in inbox.deletions} == {
        (chat.FORUM, post["id"]),
        (chat.CHANNEL, "1"),
        (chat.CHANNEL, "2"),
    }


async def test_a_command_without_a_reply_stops_thinking_and_an_expired_one_raises(
    chat, adapter, inbox
):
    typed = await chat.command("help")
    [command] = await until(lambda: inbox.commands)
    await until(lambda: not chat.thinking)
    typed.expired = True

    with pytest.raises(DeliveryError):
        await command.respond(Post("late"))


async def test_an_outage_at_start_is_waited_out(chat, inbox):
    chat.fail("identify", "http", 503)

    async with listening(chat, inbox) as adapter:
        assert adapter.connected
