"""Three `citedesk serve` processes on real PostgreSQL and Chroma servers."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import timedelta

import pytest

from bots.ledger import queue
from citedesk.backups import move_to_servers
from citedesk.settings import load_settings
from citedesk.wiring.index import open_store
from citedesk.wiring.ledger import open_ledger
from rag.index.history import dump_history
from rag.index.store import HISTORY
from rag.text.catalogue import catalogue
from tests.scenarios.child import REFUNDS, TURN_ON, Serve
from tests.scenarios.crowd import Audit, Crowd
from tests.standins.chat import until
from tests.standins.slack.sockets import RETRIES

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]

THREAD_LIMIT = 2


class Fleet:
    def __init__(self, chats, replicas, settings):
        self.chats, self.replicas, self.settings = chats, replicas, settings
        self.store = open_store(settings)
        # While the database is away, Discord's askers are told so before they get their answer.
        self.crowd = Crowd(*chats, ignoring=catalogue()["not_stored"].values())

    async def start(self):
        await asyncio.gather(*(replica.start() for replica in self.replicas))

    async def ask(self, text, times):
        return [await self.crowd.ask(text) for _ in range(times)]

    async def answers_of_every_replica(self, text):
        """Asks until each replica has written at least one of the answers."""

        def written():
            return [len(replica.logged("Wrote a reply")) for replica in self.replicas]

        before, answers = written(), []
        while any(now == then for now, then in zip(written(), before, strict=True)):
            answers += await self.crowd.answers(await self.ask(text, 6))
        return answers

    async def settled(self):
        events = self.chats[0].unacknowledged.values()
        await until(lambda: all(event.attempt == RETRIES for event in events), "Slack's retries")
        with open_ledger(self.settings) as ledger:
            while await ledger.fetch(queue.depth) != (0, 0):
                await asyncio.sleep(0.1)


@pytest.fixture
async def fleet(tmp_path, docs, chats, postgres, chroma_server):
    """Moved from an embedded installation. Each replica has an empty data folder of its own."""
    shared = {
        "CITEDESK_DATABASE_URL": postgres.url,
        "CITEDESK_CHROMA_URL": chroma_server.url,
        "CITEDESK_THREAD_LIMIT": str(THREAD_LIMIT),
    }
    settings = load_settings(shared | {"CITEDESK_DATA_DIR": str(tmp_path / "data")})
    move_to_servers(settings)
    async with AsyncExitStack() as stack:
        replicas = [Serve(tmp_path / n, tmp_path / n / "data", *chats, **shared) for n in "abc"]
        for replica in replicas:
            replica.is_alone = False
            await stack.enter_async_context(replica)
        yield Fleet(chats, replicas, settings)


async def test_three_replicas_act_as_one_bot(fleet, docs, postgres, chroma_server):
    """One test, because starting the replicas takes most of its time."""
    await one_runs_the_nightly_sync_and_all_follow_it(fleet, docs / "two-factor.md")
    await a_pause_holds_on_all(fleet)
    await a_kill_and_both_servers_restarting_lose_and_double_nothing(fleet, postgres, chroma_server)
    await a_sync_after_the_restarts_reaches_the_survivors(fleet, docs / "two-factor.md")
    await a_limit_is_counted_across_them(fleet)


async def one_runs_the_nightly_sync_and_all_follow_it(fleet, article):
    [ingest] = fleet.store.history()
    missed_a_night = replace(ingest, finished=ingest.finished - timedelta(days=2))
    fleet.store.edit(HISTORY, lambda _: dump_history([missed_a_night]))
    article.write_text(article.read_text().replace("6-digit", "8-digit"))

    await fleet.start()
    await until(lambda: any(replica.logged("Sync done") for replica in fleet.replicas), "the sync")

    assert all("8-digit" in text for text in await fleet.answers_of_every_replica(TURN_ON))
    for chat in fleet.chats:
        await until(lambda chat=chat: chat.posts_in(chat.STAFF_CHANNEL), "the news")
        assert ["1 updated" in news.text for news in chat.posts_in(chat.STAFF_CHANNEL)] == [True]


async def a_pause_holds_on_all(fleet):
    slack, discord = fleet.chats
    await slack.private(await slack.command("pause", user=slack.ADMIN))
    assert all("paused" in text for text in await fleet.crowd.answers(await fleet.ask(REFUNDS, 12)))
    await discord.private(resume := await discord.command("resume", user=discord.ADMIN))
    assert ["Resumed" in said.text for said in resume.private] == [True]


async def a_kill_and_both_servers_restarting_lose_and_double_nothing(fleet, *servers):
    victim, accepted = fleet.replicas.pop(), [c.fail("post", "hang", times=99) for c in fleet.chats]
    before, questions = len(victim.logged("Wrote a reply")), []
    while len(victim.logged("Wrote a reply")) < before + 2:
        await fleet.crowd.answers(batch := await fleet.ask(REFUNDS, 6))
        questions += batch
    questions += await fleet.ask(REFUNDS, 12)
    await victim.kill()  # With questions in hand, and posts that are shown but not yet recorded.
    for chat, fault in zip(fleet.chats, accepted, strict=True):
        chat.heal()
        fault.release.set()
    fleet.chats[1].nonces.clear()
    await until(lambda: not fleet.chats[0].unacknowledged, "the survivors to take its events")

    for server in servers:
        questions += await fleet.ask(REFUNDS, 6)
        await asyncio.to_thread(server.stop)
        # No cache has these words, so they need a search.
        questions += await fleet.ask(REFUNDS + "?" * (1 + servers.index(server)), 6)
        await asyncio.to_thread(server.start)
    answers = await fleet.crowd.answers(questions)
    await fleet.settled()

    assert fleet.crowd.audit() == Audit(lost=[], doubled=[], stray=[])
    assert [text for text in answers if "7 days" not in text] == []
    for replica in fleet.replicas:
        await replica.ready()


async def a_sync_after_the_restarts_reaches_the_survivors(fleet, article):
    slack = fleet.chats[0]
    article.write_text(article.read_text().replace("8-digit", "9-digit"))

    reingest = await slack.command("reingest", user=slack.ADMIN)

    assert "1 updated" in (await slack.private(reingest, 2)).text
    assert all("9-digit" in text for text in await fleet.answers_of_every_replica(TURN_ON))
    assert [record.trigger for record in fleet.store.history()] == ["command", "nightly", "admin"]


async def a_limit_is_counted_across_them(fleet):
    for chat in fleet.chats:
        first = await chat.say("2 + 2", direct=True)
        for sent in range(1, 6):
            # A message that follows an unanswered one would become a part of it.
            await chat.reply(first, min(sent, THREAD_LIMIT + 1))
            await chat.say(f"{sent} + 3", direct=True)
        await chat.reply(first, THREAD_LIMIT + 1)
        await fleet.settled()
        is_notice = ["limit" in post.text for post in chat.posts_in(first.channel)]
        assert sorted(is_notice) == [False] * THREAD_LIMIT + [True]
