import asyncio
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.index import SAMPLE
from citedesk.wiring.sync import build_syncer
from tests.scenarios.bot import Bot

MASS_PINGS = {"everyone", "here", "channel"}


@asynccontextmanager
async def checked(bot, caplog):
    """What must hold after every scenario."""
    caplog.set_level(logging.INFO, "bots")
    try:
        yield bot
    finally:
        await bot.stop()
    logged = "\n".join(map(caplog.handler.format, caplog.get_records("call")))
    for chat in bot.chats:
        assert not MASS_PINGS & {ping for post in chat.posts for ping in post.pings}
        tokens = [value for name, value in chat.environment.items() if name.endswith("TOKEN")]
        assert not any(token in logged for token in tokens)


@pytest.fixture
async def idle_bot(chat, tmp_path, caplog):
    """Not started yet."""
    async with checked(Bot(tmp_path, chat), caplog) as bot:
        yield bot


@pytest.fixture
async def bot(idle_bot):
    return await idle_bot.start()


@pytest.fixture
async def idle_bot_on_both(slack, discord, tmp_path, caplog):
    async with checked(Bot(tmp_path, slack, discord), caplog) as bot:
        yield bot


@pytest.fixture
def chats(slack, discord):
    return slack, discord


@pytest.fixture(scope="session")
def cached_models(indexed_sample):
    """Every local model that a child process needs for the sample, which it could not download."""
    with ThreadPoolExecutor(1) as thread:  # Leaves this thread's event loop alone.
        thread.submit(asyncio.run, build_answerer(indexed_sample).warm()).result()


@pytest.fixture
def docs(tmp_path, monkeypatch, cached_models):
    """A copy of the English sample that can be edited, ingested as a published help center."""
    folder = shutil.copytree(SAMPLE, tmp_path / "docs", ignore=shutil.ignore_patterns("ko"))
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "data"))
    syncer = build_syncer(load_settings())
    source = syncer.catalog.resolve(str(folder), base_url="https://help.example/")
    assert syncer.ingest([source]).status == "ok"
    return folder
