"""What only Slack does with history, files and the shortcut."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bots.chat.checks import Advice
from bots.contract import DeliveryError, FileError
from bots.slack import platform
from tests.standins.adapters import listening, place_of
from tests.standins.chat import Upload, until

HOUR = 3600


@pytest.fixture
def chat(slack):
    return slack


async def test_an_outage_is_caught_up_in_channels_threads_and_direct_messages(chat, inbox):
    lost = {"deliver": False}
    old = await chat.say("before", age=5 * HOUR, **lost)
    await chat.say("before, inside", thread=old, age=4 * HOUR, **lost)
    new = await chat.say("new", **lost)
    await chat.say("inside", thread=old, **lost)
    await chat.delete(await chat.say("deleted", **lost), deliver=False)
    await chat.say("shared", channel=chat.OTHER_CHANNEL, **lost)
    await chat.say("direct", direct=True, **lost)
    chat.shared_channels.add(chat.OTHER_CHANNEL)
    chat.page_size = 1
    inbox.since = datetime.now(UTC) - timedelta(hours=1)

    async with listening(chat, inbox):
        await until(lambda: len(inbox.received) == 4)

    assert [(m.text, m.place.thread_id, m.place.external) for m in inbox.received[:2]] == [
        ("new", new.id, False),
        ("inside", old.id, False),
    ]
    shared, direct = inbox.received[2:]
    assert (shared.place.external, shared.mentions_bot, direct.place.direct) == (True, True, True)
    assert shared.place.server_id == chat.TEAM


async def test_catching_up_outlasts_a_rate_limit_a_refusal_and_a_missing_scope(chat, inbox):
    await chat.say("unreadable", deliver=False)
    said = await chat.say("missed", channel=chat.OTHER_CHANNEL, deliver=False)
    chat.scopes -= {"im:read", "mpim:read"}
    chat.fail("channels", "ratelimit", 1)
    chat.fail("history", "error", "not_in_channel")
    inbox.since = datetime.now(UTC) - timedelta(hours=1)

    async with listening(chat, inbox):
        await inbox.heard(said)

    assert len(inbox.received) == 1


async def test_a_long_gap_while_running_is_caught_up(chat, adapter, inbox, monkeypatch):
    said = await chat.say("missed", deliver=False)
    inbox.since = datetime.now(UTC) - timedelta(hours=1)

    monkeypatch.setattr(platform, "RESENT_SECONDS", 0)

    assert (await inbox.heard(said)).mentions_bot


async def test_a_long_rate_limit_fails_a_read_at_once_and_is_respected(chat, adapter):
    place = place_of(chat, await chat.say("hi"))
    chat.fail("history", "ratelimit", 60)

    for _ in range(2):
        with pytest.raises(DeliveryError, match="ratelimited"):
            await adapter.read_thread(place, 5)

    assert chat.calls["history"] == 1


async def test_of_a_thread_whose_end_is_out_of_reach_only_the_opening_is_given(chat, adapter):
    opening = await chat.say("opening")
    for _ in range(20):
        await chat.say("chatter", thread=opening, deliver=False)
    chat.page_size = 2

    read = await adapter.read_thread(place_of(chat, opening), 10)

    assert ([message.text for message in read], chat.calls["history"]) == (["opening"], 5)


async def test_without_the_files_scope_the_login_page_is_no_file(chat, adapter, inbox):
    chat.scopes.remove("files:read")
    [file] = (await inbox.heard(await chat.say("", files=[Upload("a.log")]))).files

    with pytest.raises(FileError, match="no_access"):
        await adapter.download(file, 1000, 30)
    with pytest.raises(FileError, match="no_access"):
        await adapter.download(replace(file, reference=f"{chat.url}/?redir=%2Ffiles"), 1000, 30)

    advice = (await adapter.check())["Slack scopes"]
    assert isinstance(advice, Advice) and "files:read (to read attached" in advice


async def test_an_external_file_is_left_and_a_shared_channels_is_looked_up(chat, adapter, inbox):
    uploads = [Upload("drive.doc"), Upload("a.log", b"text")]
    said = await chat.say("", files=uploads, deliver=False)
    external, hosted = said.raw["files"]
    stub = {"id": hosted["id"], "file_access": "check_file_info"}
    said.raw["files"] = [external | {"is_external": True}, stub]
    await chat.deliver(said)
    files = (await inbox.heard(said)).files

    with pytest.raises(FileError, match="elsewhere"):
        await adapter.download(files[0], 1000, 30)

    assert await adapter.download(files[1], 1000, 30) == b"text"
    assert uploads[0].authorizations == []


async def test_the_shortcut_says_when_the_bot_is_not_in_the_conversation(chat, adapter, inbox):
    chat.closed_channels.add(chat.CHANNEL)

    chosen = await chat.answer_this(await chat.say("refunds?", mention=False, deliver=False))

    assert "/invite" in (await chat.private(chosen)).text
    assert inbox.received == []
