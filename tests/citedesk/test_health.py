import asyncio
import socket
from datetime import UTC, datetime

import aiohttp
import pytest

from bots.desk.warming import WarmingAnswerer
from citedesk.health import health_port
from citedesk.readiness import Check
from rag.errors import UsageError
from rag.exchange import Question
from rag.index.status import IndexStatus
from tests.bots.desk.office import ANSWER, ScriptedAnswerer, until
from tests.bots.desk.test_one_answer import break_ledger


async def indexed():
    return IndexStatus("g1", documents=21, last_success=datetime(2026, 1, 1, tzinfo=UTC))


async def test_the_health_port_follows_the_sockets_and_the_ledger(office, monkeypatch):
    desk = await office.start()
    await office.say()
    checks = {"ledger": Check(desk.context.ledger.probe), "index": Check(indexed)}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UsageError, match="CITEDESK_HEALTH_PORT"):
            await health_port(desk, "127.0.0.1", port, checks, lambda: True, indexed).__aenter__()

    async def get(path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}/{path}") as response:
            return response.status, await response.text()

    async def statuses():
        return (await get("healthz"))[0], (await get("readyz"))[0]

    async with health_port(desk, "127.0.0.1", port, checks, lambda: True, indexed):
        assert await statuses() == (200, 200)
        office.platform.connected = False
        assert await statuses() == (200, 503)
        assert {
            'citedesk_questions_total{outcome="answered",platform="slack"} 1.0',
            'citedesk_connected{platform="slack"} 0.0',
            "citedesk_documents 21.0",
        } <= set((await get("metrics"))[1].splitlines())
        office.platform.connected = True
        break_ledger(desk, monkeypatch)
        await until(lambda: not desk.context.ledger_works)
        assert await statuses() == (503, 503)


@pytest.mark.parametrize("has_sources", [True, False])
async def test_questions_wait_for_the_first_index_only_if_one_is_coming(has_sources):
    statuses, inner = [], ScriptedAnswerer()

    async def status():
        statuses.append(await indexed() if inner.asked or len(statuses) > 5 else IndexStatus())
        return statuses[-1]

    answerer = WarmingAnswerer(
        inner, lambda: asyncio.sleep(0), status, has_sources=has_sources, poll_seconds=0
    )
    warming = asyncio.create_task(answerer.warm())
    assert await answerer.answer(Question("Refunds?")) == ANSWER
    assert answerer.is_warm() == has_sources
    await warming
    assert answerer.is_warm()
