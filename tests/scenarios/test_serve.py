"""`citedesk serve` itself, on both platforms at once, with the real index, graph and models."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from tests.scenarios.child import REFUNDS, TURN_ON, Serve
from tests.standins.chat import until
from tests.standins.openai import HANG

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
async def serve(tmp_path, sample_data_dir, chats, cached_models):
    async with Serve(tmp_path, sample_data_dir, *chats, CITEDESK_LEASE_SECONDS="3") as child:
        yield child
    for chat in chats:
        tokens = [value for name, value in chat.environment.items() if name.endswith("TOKEN")]
        assert not any(token in child.log for token in tokens)


async def all_posted(data_dir, questions):
    """After this, nothing more is on its way."""

    def states():
        with closing(sqlite3.connect(data_dir / "ledger.sqlite3")) as db:
            return [state for (state,) in db.execute("SELECT state FROM questions")]

    await until(lambda: states() == ["posted"] * questions, "every question to be posted")


async def test_the_main_path(tmp_path, docs, chats, cli):
    slack, discord = chats
    discord.heartbeat_seconds = 0.2
    async with Serve(tmp_path, tmp_path / "data", *chats) as serve:
        await serve.start()
        for chat in chats:
            steps = (await chat.reply(await chat.say(TURN_ON))).text
            assert "1. Sign in and open" in steps and "5. Save your recovery codes" in steps
            assert "Two-factor authentication (2FA)" in steps
            assert "https://help.example/two-factor#turn-on-2fa" in steps
            notice = await chat.reply(await chat.say("Do you support SAML single sign-on?"))
            assert "human" in notice.buttons and "helpful" not in notice.buttons
            assert "only admins" in (await chat.private(await chat.command("reingest"))).text

        article = docs / "two-factor.md"
        article.write_text(article.read_text().replace("6-digit", "8-digit"))
        await slack.private(await slack.command("reingest", user=slack.ADMIN))
        await serve.kill()  # In the middle of that sync.
        await serve.start()
        reingest = await discord.command("reingest", user=discord.ADMIN)
        await discord.private(reingest)
        beats = len(discord.heartbeat_gaps)
        assert "-digit code" in (await slack.reply(await slack.say(TURN_ON))).text
        assert "Sync done" in (await discord.private(reingest, 2)).text
        assert len(discord.heartbeat_gaps) > beats and discord.calls["resume"] == 0

        for chat in chats:
            assert "8-digit" in (await chat.reply(await chat.say(TURN_ON))).text
        await operators_commands_work_beside_it(serve, cli, slack)
        assert await serve.terminate() == 0


async def operators_commands_work_beside_it(serve, cli, chat):
    async def stored_after(*arguments):
        assert (await asyncio.to_thread(cli, *arguments)).status == 0
        return json.loads((await asyncio.to_thread(cli, "status", "--json")).out)["questions"]

    await all_posted(serve.folder / "data", 7)
    assert await stored_after("backup", "saved.zip") == 7
    assert await stored_after("forget", chat.USER) == 3
    assert await stored_after("restore", "saved.zip") == 7
    assert "7 days" in (await chat.reply(await chat.say(REFUNDS))).text
    await all_posted(serve.folder / "data", 8)

    stored = serve.logged("Stored a question")[-1]
    assert serve.logged("Wrote a reply")[-1]["question_id"] == stored["question_id"]
    assert REFUNDS not in serve.log


@pytest.mark.full
async def test_kills_before_after_and_between_posts_leave_one_answer_each(
    serve, chats, sample_data_dir, openai_server
):
    slack, discord = chats
    serve.settings |= openai_server.environment
    openai_server.default = HANG
    await serve.start()
    questions = [await chat.say(REFUNDS) for chat in chats]
    await until(lambda: openai_server.requests and not slack.unacknowledged)
    await serve.kill()  # Stored, and not yet answered.

    openai_server.default = long_answer
    accepted = [chat.fail("post", "hang") for chat in chats]
    await serve.start()
    await until(lambda: all(fault.hits for fault in accepted), "the first parts")
    await serve.kill()  # One part is posted, and not yet recorded.

    discord.nonces.clear()
    missed = [await chat.say("12% of 250") for chat in chats]
    model_calls = len(openai_server.requests)
    await serve.start()
    for chat, question in zip(chats, questions, strict=True):
        await chat.deliver(question)
    await all_posted(sample_data_dir, 4)

    assert len(openai_server.requests) == model_calls
    for chat, question, sum_ in zip(chats, questions, missed, strict=True):
        parts = chat.replies(question)
        assert len(parts) > 1
        assert sum(part.text.count(SENTENCE) for part in parts) == REPEATS
        assert [part for part in parts if part.buttons] == parts[-1:]
        assert ["30" in reply.text for reply in chat.replies(sum_)] == [True]


SENTENCE, REPEATS = "You can request a refund within 7 days", 75


def long_answer(request):
    """Too long for one message on either platform; the judge is content with it."""
    if "grounded" in str(request):
        return {"grounded": True, "relevant": True, "reason": "It is in the passage."}
    return "\n\n".join([f"{SENTENCE} [1]."] * REPEATS)


@pytest.mark.full
async def test_sigterm_keeps_unfinished_work_and_a_failing_model_still_gives_one_reply(
    serve, chats, sample_data_dir, openai_server
):
    serve.settings |= openai_server.environment | {"CITEDESK_DRAIN_SECONDS": "0.2"}
    openai_server.default = HANG
    await serve.start()
    questions = [await chat.say(text) for chat, text in zip(chats, (REFUNDS, TURN_ON), strict=True)]
    await until(lambda: len(openai_server.requests) >= 2)

    assert await serve.terminate() == 0
    assert [chat.posts for chat in chats] == [[], []]

    openai_server.default = ""
    await serve.start()
    await all_posted(sample_data_dir, 2)
    for chat, question, fact in zip(chats, questions, ("7 days", "QR code"), strict=True):
        assert [fact in reply.text for reply in chat.replies(question)] == [True]

    with closing(sqlite3.connect(sample_data_dir / "ledger.sqlite3", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        while await serve.status("healthz") != 503:
            await asyncio.sleep(0.1)


async def test_bad_tokens_are_reported_at_start(serve):
    serve.settings |= {"SLACK_BOT_TOKEN": "xoxb-wrong-token", "DISCORD_TOKEN": "wrong-token"}

    await serve.launch()

    assert await serve.exited() != 0
    assert "SLACK_BOT_TOKEN" in serve.log and "DISCORD_TOKEN" in serve.log
    assert "Traceback" not in serve.log
