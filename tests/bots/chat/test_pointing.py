"""What each adapter reads besides a new message: its thread, its target and its files."""

from dataclasses import replace

import pytest

from bots.chat import reading
from bots.contract import (
    REPLY_ACTION,
    Button,
    DeliveryError,
    FetchesFiles,
    FileError,
    Place,
    Post,
    ReadsHistory,
)
from tests.standins.adapters import listening, place_of
from tests.standins.chat import Upload, until
from tests.standins.http import Response, StandIn

LOG = b"ERROR sync failed\n"


class OtherHost(StandIn):
    def answer(self, request):
        return Response(200, LOG)


@pytest.fixture
async def adapter(chat, inbox):
    """With the text of every message, as Slack always gives it."""
    options = {"message_content": True} if chat.name == "discord" else {}
    async with listening(chat, inbox, **options) as adapter:
        yield adapter


async def attached(chat, inbox, upload):
    [file] = (await inbox.heard(await chat.say("see this", files=[upload]))).files
    return file


async def failure_of(adapter, file, most_bytes=1000, seconds=30):
    with pytest.raises(FileError) as failure:
        await adapter.download(file, most_bytes, seconds)
    return failure.value.kind


async def test_a_thread_is_read_with_its_opening_its_end_and_who_said_what(chat, adapter):
    opening = await chat.say("opening", mention=False, files=[Upload("a.log")])
    for number in range(6):
        await chat.say(f"talk {number}", mention=False, thread=opening, user=chat.OTHER_USER)
    await adapter.post(place_of(chat, opening), Post("mine"))
    call = await chat.say("can you answer this?", thread=opening)
    await chat.say("later", thread=opening)
    chat.page_size = 3

    read = await adapter.read_thread(place_of(chat, opening), 3, before=call.id)

    assert isinstance(adapter, ReadsHistory)
    assert [(m.text, m.author.id, m.own) for m in read] == [
        ("opening", chat.USER, False),
        ("talk 5", chat.OTHER_USER, False),
        ("mine", chat.BOT, True),
    ]
    assert (read[0].files[0].name, read[0].author.name) == ("a.log", chat.name_of(chat.USER))
    assert {message.place.thread_id for message in read} == {opening.id}


async def test_a_message_without_replies_is_a_thread_of_one(chat, adapter):
    said = await chat.say("alone")

    assert [m.id for m in await adapter.read_thread(place_of(chat, said), 5)] == [said.id]
    assert await adapter.read_thread(place_of(chat, said), 5, before=said.id) == []


async def test_a_channels_last_messages_leave_out_threads(chat, adapter):
    said = [await chat.say(text, mention=False) for text in ("one", "two", "three")]
    await chat.say("inside", thread=said[2])
    last = await chat.say("^")

    read = await adapter.read_channel(place_of(chat, last), 2, before=last.id)

    assert [message.text for message in read] == ["two", "three"]


async def test_reading_that_hangs_is_given_up(chat, adapter, monkeypatch):
    monkeypatch.setattr(reading, "READ_SECONDS", 0.05)
    chat.fail("history", "hang")

    with pytest.raises(DeliveryError, match="too long"):
        await adapter.read_channel(place_of(chat, await chat.say("hi")), 5)


async def test_a_reply_brings_its_target_and_says_whom_it_mentions(chat, adapter, inbox):
    asked = await chat.say("a < b?", mention=False, user=chat.OTHER_USER, files=[Upload("a.log")])

    message = await inbox.heard(await chat.say(f"<@{chat.STAFF}> look", reply_to=asked))

    target = message.pointed_at
    assert (target.id, target.text, target.author.id) == (asked.id, "a < b?", chat.OTHER_USER)
    assert (target.files[0].name, target.text_withheld) == ("a.log", False)
    assert message.mentioned_ids == {chat.STAFF}


@pytest.mark.parametrize("direct", [True, False])
async def test_a_forward_brings_its_text_and_files(chat, adapter, inbox, direct):
    files = [Upload("a.log", LOG)]
    asked = await chat.say("why?", mention=False, channel=chat.OTHER_CHANNEL, files=files)

    target = (await inbox.heard(await chat.say("", forward=asked, direct=direct))).pointed_at

    assert (target.text, target.forwarded) == ("why?", True)
    assert await adapter.download(target.files[0], 100, 30) == LOG


@pytest.mark.parametrize("in_thread", [False, True])
async def test_the_shortcut_is_a_question_by_whoever_chose_it(chat, inbox, in_thread):
    async with listening(chat, inbox) as adapter:
        opening = await chat.say("hello", mention=False) if in_thread else None
        asked = await chat.say("How do refunds work?", mention=False, thread=opening)

        await chat.answer_this(asked, user=chat.STAFF)
        [message] = await until(lambda: [m for m in inbox.received if m.by_shortcut])
        answer = Post("Like so.", "key", reply_to=message.id)
        await adapter.post(message.place, answer)
        getattr(chat, "nonces", {}).clear()
        await adapter.post(message.place, answer, resume=True)

    assert (message.author.id, message.mentions_bot, message.text) == (chat.STAFF, True, "")
    assert (message.pointed_at.text, message.pointed_at.author.id) == (asked.text, chat.USER)
    assert [reply.text for reply in chat.replies(asked)] == ["Like so."]


async def test_a_card_names_a_customer_without_a_ping_and_takes_a_reply(chat, adapter, inbox):
    names = {"names_user": chat.USER, "names_channel": chat.CHANNEL}
    button = Button(REPLY_ACTION, "7", "Reply")
    card = Post("word " * 900, buttons=(button,), ping=chat.GROUP, **names)
    await adapter.post(Place(chat.name, chat.STAFF_CHANNEL), card)

    sent = await chat.send_form(chat.posts[-1], REPLY_ACTION, " Fixed.\nTry again. ")
    [click] = await until(lambda: inbox.clicks)
    await click.respond(Post("Sent."))

    assert f"<@{chat.USER}> · <#{chat.CHANNEL}>" in chat.posts[0].text
    assert chat.posts[0].pings == [chat.GROUP]
    assert (click.action, click.value, click.text) == (REPLY_ACTION, "7", "Fixed.\nTry again.")
    assert (click.person.id, click.place.channel_id) == (chat.STAFF, chat.STAFF_CHANNEL)
    assert sent.private[0].text == "Sent."


@pytest.mark.parametrize("media_type", ["text/plain", "text/html"])
async def test_a_file_is_described_and_fetched(chat, adapter, inbox, media_type):
    file = await attached(chat, inbox, Upload("sync.log", LOG, media_type))

    assert isinstance(adapter, FetchesFiles)
    assert (file.name, file.size, file.media_type) == ("sync.log", len(LOG), media_type)
    assert await adapter.download(file, len(LOG), 30) == LOG
    assert chat.url not in repr(file)


async def test_a_file_is_bounded_whatever_size_it_claims(chat, adapter, inbox):
    file = await attached(chat, inbox, Upload("big.log", b"x" * 1001))

    assert (await failure_of(adapter, file), chat.calls["download"]) == ("too_large", 0)
    assert await failure_of(adapter, replace(file, size=1)) == "too_large"


async def test_a_file_that_is_gone_slow_or_refused_is_named_as_such(chat, adapter, inbox):
    gone = await attached(chat, inbox, Upload("old.log", gone=True))
    file = await attached(chat, inbox, Upload("a.log"))
    assert await failure_of(adapter, gone) == "gone"

    for status, kind in ((403, "no_access"), (503, "unavailable")):
        chat.fail("download", "http", status)
        assert await failure_of(adapter, file) == kind
    chat.fail("download", "hang")
    assert await failure_of(adapter, file, seconds=0.05) == "unavailable"


async def test_no_request_leaves_the_platforms_hosts_even_by_a_redirect(chat, adapter, inbox):
    with OtherHost() as other:
        moved = await attached(chat, inbox, Upload("a.log", moved_to=f"{other.url}/a.log"))
        addresses = (moved.reference, f"{other.url}/a.log", f"{chat.url}/api/v10/x", "nonsense")
        for address in addresses:
            assert await failure_of(adapter, replace(moved, reference=address)) == "elsewhere"

    assert other.requests == []


async def test_a_redirect_on_the_platforms_host_is_followed_but_not_for_ever(chat, adapter, inbox):
    final = await attached(chat, inbox, Upload("a.log", LOG))
    upload = Upload("a.log", moved_to=final.reference)
    moved = await attached(chat, inbox, upload)
    assert await adapter.download(moved, 100, 30) == LOG

    upload.moved_to = moved.reference
    assert await failure_of(adapter, moved) == "unavailable"
