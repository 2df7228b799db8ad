"""Buttons and commands."""

import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from rag.index.history import SyncRecord
from tests.standins.chat import until


class ScriptedSyncs:
    """A sync lasts until `finish` is set."""

    def __init__(self):
        self.started = []
        self.finish = asyncio.Event()

    async def sync(self, target="", *, force=False):
        self.started.append((target, force))
        await self.finish.wait()
        now = datetime.now(UTC)
        return SyncRecord(now, now, "ok", "admin", id=1, updated=3)

    async def status(self):
        return SimpleNamespace(running=False, last_success=None, summary="Index: 21 documents.")

    async def history(self):
        return []

    async def run(self):
        await asyncio.Event().wait()


@pytest.fixture
def syncs(idle_bot):
    idle_bot.parts["syncs"] = ScriptedSyncs()
    return idle_bot.parts["syncs"]


async def test_each_person_has_one_vote_whatever_is_clicked_and_when(chat, bot):
    reply = await chat.reply(await chat.say("refunds?"))
    double = [await chat.click(reply, "helpful") for _ in range(2)]
    # Slack does not say which click a private reply in a thread belongs to.
    await until(lambda: sum(len(click.private) for click in double) == 2)
    assert all("Thanks" in post.text for click in double for post in click.private)
    await bot.settled()
    await bot.restart()

    await chat.private(await chat.click(reply, "unhelpful"))
    await chat.private(await chat.click(reply, "helpful", user=chat.OTHER_USER))

    votes = dict(bot.rows("SELECT user_id, helpful FROM votes"))
    assert (votes, chat.posts) == ({chat.USER: False, chat.OTHER_USER: True}, [reply])


async def test_a_button_on_a_purged_answer_gets_a_polite_private_reply(chat, bot):
    question = await chat.say("refunds?")
    reply = await chat.reply(question)
    await bot.settled()
    await chat.delete(question)
    await bot.heard_everything()

    for action in reply.buttons:
        assert "no longer stored" in (await chat.private(await chat.click(reply, action))).text


async def test_asking_for_a_human_pings_the_group_once(chat, bot):
    reply = await chat.reply(await chat.say("refunds?"))

    for _ in range(2):
        await chat.private(await chat.click(reply, "human"))
    await bot.settled()

    assert [ping for post in chat.posts for ping in post.pings] == [chat.GROUP]
    assert "refunds?" in chat.posts_in(chat.STAFF_CHANNEL)[0].text


async def test_ask_starts_a_thread_and_help_is_private(chat, bot):
    await chat.private(await chat.command("ask how do refunds work?"))
    listed = await chat.private(await chat.command("help"))
    await bot.settled()

    opening, reply = chat.posts
    assert "how do refunds work?" in opening.text
    assert chat.replies(opening) == [reply]
    assert "/citedesk ask" in listed.text


async def test_an_admin_pauses_and_resumes(chat, syncs, bot):
    await chat.private(await chat.command("pause", user=chat.ADMIN))
    assert "paused" in (await chat.reply(await chat.say("refunds?"))).text

    await chat.private(await chat.command("resume", user=chat.ADMIN))
    assert "About" in (await chat.reply(await chat.say("refunds?"))).text
    assert (
        "21 documents" in (await chat.private(await chat.command("status", user=chat.ADMIN))).text
    )


@pytest.mark.parametrize("name", ["reingest", "status", "pause", "rollback"])
async def test_anyone_else_is_refused_privately(chat, syncs, bot, name):
    refusal = await chat.private(await chat.command(name, user=chat.STAFF))

    assert "only admins" in refusal.text
    assert (syncs.started, chat.posts) == ([], [])


async def test_an_unlisted_server_or_shared_channel_gets_no_work_done(chat, syncs, idle_bot):
    if chat.name == "slack":
        chat.shared_channels.add(outside := chat.OTHER_CHANNEL)
    else:
        idle_bot.settings["CITEDESK_DISCORD_SERVERS"] = chat.SERVER
        outside = chat.FOREIGN_CHANNEL
    bot = await idle_bot.start()

    await chat.say("refunds?", channel=outside)
    asked = await chat.private(await chat.command("ask refunds?", channel=outside))
    sender = chat.ADMIN if chat.name == "discord" else chat.USER
    await chat.private(await chat.command("reingest", channel=outside, user=sender))
    await bot.settled()

    assert "not switched on" in asked.text
    assert (bot.answerer.asked, syncs.started) == ([], [])
    assert all("not switched on" in post.text for post in chat.posts)


async def test_a_long_re_ingest_runs_once_and_reports_after_its_reply_has_expired(chat, syncs, bot):
    first = await chat.command("reingest docs force", user=chat.ADMIN)
    await until(lambda: syncs.started and first.ack_seconds)
    second = await chat.command("reingest", user=chat.ADMIN, channel=chat.OTHER_CHANNEL)
    assert "already running" in (await chat.private(second)).text
    await chat.reply(await chat.say("refunds?"))

    first.expired = True
    syncs.finish.set()

    await until(lambda: any("3 updated" in said.text for said in [*first.private, *chat.posts]))
    assert syncs.started == [("docs", True)]
