import logging
from contextlib import asynccontextmanager

import pytest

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
