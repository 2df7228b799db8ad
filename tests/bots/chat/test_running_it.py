"""What staff need from both adapters: files, the approval form, and past threads."""

import asyncio
from dataclasses import replace

import pytest

from bots.chat import forms
from bots.contract import APPROVE_ACTION, Button, DeliveryError, File, FormDraft, Place, Post
from tests.standins.adapters import RecordingInbox, listening, place_of
from tests.standins.chat import until

REPORT = File("report.html", "<h1>보고서</h1>".encode())


class Drafting(RecordingInbox):
    def __init__(self, draft):
        super().__init__()
        self.draft, self.requests = draft, []

    async def form_draft(self, request):
        self.requests.append(request)
        return self.draft or await asyncio.Future()


def channel_of(chat):
    return Place(chat.name, chat.CHANNEL, server_id=getattr(chat, "SERVER", ""))


async def test_a_file_arrives_whole_in_a_channel_or_a_thread_and_pings_nobody(chat, inbox):
    async with listening(chat, inbox) as adapter:
        question = await chat.say("A question")
        await adapter.send_file(channel_of(chat), REPORT, Post("For @everyone <!here>"))
        await adapter.send_file(place_of(chat, question), REPORT, Post("In a thread"))

    assert [post.files for post in chat.posts] == [{REPORT.name: REPORT.content}] * 2
    assert [(post.thread, post.pings) for post in chat.posts] == [("", []), (question.id, [])]
    assert chat.posts[1].text == "In a thread"


async def test_a_refused_file_names_the_cause(chat, inbox):
    async with listening(chat, inbox) as adapter:
        chat.largest_file = 3
        with pytest.raises(DeliveryError, match="large"):
            await adapter.send_file(channel_of(chat), REPORT, Post("Report"))
        if chat.name == "slack":
            chat.scopes.remove("files:write")
        else:
            chat.permissions &= ~(1 << 15)
        with pytest.raises(DeliveryError, match=r"files:write|Attach Files") as refused:
            await adapter.send_file(channel_of(chat), REPORT, Post("Report"))

    assert (refused.value.kind, chat.posts) == ("final", [])


async def test_the_form_shows_the_draft_and_brings_back_the_edit(chat):
    inbox = Drafting(FormDraft("Can I\npay by invoice?", "Yes.\nAsk billing."))
    async with listening(chat, inbox):
        opened = await chat.open_approval(await chat.say("Hi Ann, yes", user=chat.STAFF))
        shown = await chat.form(opened)
        await chat.submit(opened, text="Yes, on any plan.")
        [approval] = await until(lambda: inbox.approvals)

    assert shown == {
        "question": "Can I pay by invoice?",
        "text": "Yes.\nAsk billing.",
        "expires_in": "",
    }
    assert (approval.question, approval.text) == ("Can I pay by invoice?", "Yes, on any plan.")
    [request] = inbox.requests
    assert (request.message.text, request.person.id) == ("Hi Ann, yes", chat.STAFF)


async def test_a_button_opens_the_same_form(chat):
    inbox = Drafting(FormDraft("Why?", "Because."))
    async with listening(chat, inbox) as adapter:
        offer = Post("A pair", buttons=(Button(APPROVE_ACTION, "7", "Edit"),))
        await adapter.post(channel_of(chat), offer)
        await chat.send_form(chat.posts[0], APPROVE_ACTION, expires_in="2d")
        [click] = await until(lambda: inbox.clicks)

    assert (click.action, click.value, inbox.requests[0].value) == (APPROVE_ACTION, "7", "7")
    assert (click.question, click.text, click.expires_in) == ("Why?", "Because.", "2d")


@pytest.mark.parametrize("draft", [FormDraft("?" * 1001, "😀" * 2001), None], ids=["long", "late"])
async def test_a_draft_that_is_too_long_or_late_is_left_out_rather_than_cut(
    chat, draft, monkeypatch
):
    monkeypatch.setattr(forms, "DRAFT_SECONDS", 60 if draft else 0.01)
    inbox = Drafting(draft)
    async with listening(chat, inbox):
        opened = await chat.open_approval(await chat.say("A reply", user=chat.STAFF))
        await chat.submit(opened)
        [approval] = await until(lambda: inbox.approvals)

    assert (approval.question, approval.text, approval.message.text) == ("", "", "A reply")
    assert ("Too long to show" in str(opened.form)) == bool(draft)


async def test_a_form_from_before_the_text_box_is_still_taken(chat, inbox):
    async with listening(chat, inbox):
        opened = await chat.open_approval(await chat.say("A reply", user=chat.STAFF))
        await chat.form(opened)
        del opened.form["blocks" if chat.name == "slack" else "components"][1]
        await chat.submit(opened, question="Why?")
        [approval] = await until(lambda: inbox.approvals)

    assert (approval.question, approval.text) == ("Why?", "")


async def test_past_threads_come_newest_first_across_pages_and_rate_limits(chat, inbox):
    chat.page_size = 2
    async with listening(
        chat, inbox, **({"message_content": True} if chat.name == "discord" else {})
    ) as adapter:
        openings = []
        for n in range(5):
            openings.append(await chat.say(f"Q{n}", mention=False))
            await chat.say(f"A{n}", mention=False, user=chat.STAFF, thread=openings[-1])
            await chat.say("No thread", mention=False)
            if chat.name == "discord" and n < 4:
                archived = {"archived": True, "archive_timestamp": f"2026-01-0{9 - n}T00:00:00Z"}
                chat.threads[openings[-1].id]["thread_metadata"].update(archived)
        await chat.say("Elsewhere", thread=await chat.say("Other", channel=chat.OTHER_CHANNEL))

        async def read(most, before=""):
            return [t async for t in adapter.past_threads(channel_of(chat), most, before)]

        chat.fail("history", "ratelimit", 0.01, skip=1)
        newest = await read(3)
        rest = await read(9, newest[-1][0].place.thread_id)

    assert [[m.text for m in t] for t in newest + rest] == [
        [f"Q{n}", f"A{n}"] for n in range(4, -1, -1)
    ]
    assert rest[-1][1].place == replace(
        channel_of(chat), thread_id=openings[0].id, server_id=rest[-1][1].place.server_id
    )


async def test_discord_says_that_past_threads_need_the_intent(discord, inbox):
    async with listening(discord, inbox) as adapter:
        with pytest.raises(DeliveryError, match="Message Content"):
            await anext(adapter.past_threads(channel_of(discord), 5))
