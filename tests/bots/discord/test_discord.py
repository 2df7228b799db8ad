import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import bots
from bots.chat import wording
from bots.chat.checks import Advice
from bots.contract import DeliveryError, Place, Post
from bots.discord.invite import invite_link
from rag.errors import UsageError
from tests.standins.adapters import adapter_for, adapter_from_settings, listening, place_of
from tests.standins.chat import until
from tests.standins.discord.gateway import PRIVILEGED
from tests.standins.discord.world import FORUM, TEXT, VOICE


@pytest.fixture
def chat(discord):
    return discord


async def test_the_invite_link_comes_from_the_token(chat):
    assert invite_link(chat.token) == (
        f"https://discord.com/oauth2/authorize?client_id={chat.BOT}"
        "&scope=bot+applications.commands&permissions=309237763072"
    )


@pytest.mark.parametrize("token", ["", "a", "xoxb-1-2", "토큰.a.b"])
def test_something_else_is_refused_as_a_token(token):
    with pytest.raises(UsageError, match="Bot page"):
        invite_link(token)


async def test_a_sound_set_up_passes_every_check_without_a_session(chat):
    checks = await adapter_for(chat, message_content=True).check()

    assert (len(checks), set(checks.values()), chat.calls["connect"]) == (6, {None}, 0)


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


async def test_roles_are_known_in_what_was_missed_and_in_what_is_approved(chat, inbox):
    chat.roles[chat.STAFF] = [chat.GROUP]
    chat.departed.add(chat.USER)
    missed = [await chat.say("hi", user=user) for user in (chat.STAFF, chat.STAFF, chat.USER)]
    inbox.since = datetime.now(UTC) - timedelta(minutes=30)

    async with listening(chat, inbox):
        roles = [(await inbox.heard(said)).author.role_ids for said in missed]
        await chat.approve(missed[0], user=chat.ADMIN)
        [approval] = await until(lambda: inbox.approvals)

    assert roles == [{chat.GROUP}, {chat.GROUP}, set()]
    assert (approval.message.author.role_ids, chat.calls["member"]) == ({chat.GROUP}, 2)


async def test_the_days_last_sessions_are_left_unused_until_the_limit_resets(chat, inbox, caplog):
    chat.sessions_left, chat.sessions_reset_ms = 1, 10
    assert "crash" in (await adapter_for(chat).check())["Discord sessions"]

    def reset_after_two_looks(operation):
        if chat.calls["sessions"] > 3:
            chat.sessions_left = 1000

    chat.rate_limit = reset_after_two_looks
    async with listening(chat, inbox):
        assert (chat.calls["sessions"], chat.calls["connect"]) == (4, 1)
    assert "reset the token" in caplog.text


async def test_a_limit_that_cannot_be_read_does_not_keep_the_bot_away(chat, inbox):
    chat.fail("sessions", "http", 503, times=1000)

    async with listening(chat, inbox) as adapter:
        assert adapter.connected


async def test_a_server_with_hidden_channels_is_served_and_they_are_not_read(chat, inbox, caplog):
    chat.hidden_channels = {chat.OTHER_CHANNEL: TEXT, "71": VOICE, "72": FORUM}
    missed = await chat.say("refunds?")
    inbox.since = datetime.now(UTC) - timedelta(minutes=30)

    async with listening(chat, inbox):
        await until(lambda: inbox.received or "failed" in caplog.text)
        chat.hidden_channels["73"] = VOICE
        await chat.dispatch("CHANNEL_CREATE", chat.obfuscated("73"))
        await chat.dispatch("CHANNEL_UPDATE", chat.obfuscated("72"))
        assert "failed" not in caplog.text
        await inbox.heard(await chat.say("shipping?"))

    assert inbox.received[0].id == missed.id
    assert (chat.calls["connect"], chat.calls["history"]) == (1, 1)


async def test_a_public_bot_without_a_list_of_servers_gets_a_note(chat):
    chat.is_public = True

    note = (await adapter_from_settings(chat).check())["Discord access"]
    listed = await adapter_from_settings(chat, CITEDESK_DISCORD_SERVERS=chat.SERVER).check()

    assert isinstance(note, Advice) and "CITEDESK_DISCORD_SERVERS" in note
    assert set(listed.values()) == {None}


async def test_a_staff_channel_or_role_that_would_not_work_fails_its_check(chat):
    async def fixes(**settings):
        found = await adapter_from_settings(chat, **settings).check()
        assert not any(isinstance(fix, Advice) for fix in found.values())
        return " ".join(filter(None, found.values()))

    chat.hidden_channels[chat.OTHER_CHANNEL] = TEXT
    chat.denied[chat.CHANNEL] = 1 << 11
    thread = chat._new_thread("77", chat.CHANNEL, "Alerts")["id"]
    assert await fixes(CITEDESK_STAFF=chat.GROUP, CITEDESK_STAFF_CHANNEL=thread) == ""

    assert "View Channel" in await fixes(CITEDESK_STAFF_CHANNEL=chat.OTHER_CHANNEL)
    assert "Send Messages" in await fixes(CITEDESK_STAFF_CHANNEL=chat.CHANNEL)
    assert "10003" in await fixes(CITEDESK_STAFF_CHANNEL="79")
    assert "text channel" in await fixes(CITEDESK_STAFF_CHANNEL=chat.FORUM)
    assert "no role" in await fixes(CITEDESK_HANDOFF=chat.STAFF)
    assert "neither" in await fixes(CITEDESK_ADMINS="99")
    chat.group_is_mentionable = False
    assert "Allow anyone to @mention" in await fixes()
    chat.permissions |= 1 << 17
    assert await fixes() == ""


async def test_the_staff_checks_of_a_running_bot_open_no_session(chat, inbox):
    adapter = adapter_from_settings(chat)
    assert [type(fix) for fix in (await adapter.check_staff()).values()] == [Advice]

    async with listening(chat, inbox, adapter):
        assert list((await adapter.check_staff()).values()) == [None, None]
        chat.fail("info", "http", 503)
        assert isinstance(next(iter((await adapter.check_staff()).values())), Advice)

    assert (chat.calls["identify"], chat.calls["connect"]) == (1, 1)


async def test_an_allowed_webhook_asks_like_a_person(chat, inbox):
    said = await chat.say("refunds?", bot=True, deliver=False)
    said.raw["webhook_id"] = chat.USER

    async with listening(chat, inbox, adapter_from_settings(chat, CITEDESK_ALLOWED_BOTS=chat.USER)):
        await chat.deliver(said)
        assert not (await inbox.heard(said)).author.is_bot


async def test_a_post_through_a_client_that_has_just_closed_is_worth_another_try(chat, adapter):
    poster = adapter._client.poster
    await adapter._client.http.close()

    with pytest.raises(DeliveryError) as failure:
        await poster.post(Place(chat.name, chat.CHANNEL), Post("late"))

    assert failure.value.kind == "retry"


def test_every_command_that_the_desk_takes_is_declared():
    source = "".join(path.read_text("utf-8") for path in Path(bots.__file__).parent.rglob("*.py"))
    taken = set(re.findall(r'"(\w+)"(?::|\] =) AdminCommand\(', source))

    assert {"status", "mode", "incident"} <= taken <= {each.name for each in wording.SUBCOMMANDS}
