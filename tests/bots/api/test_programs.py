"""`citedesk start` with the API alone, and `citedesk mcp` beside it, as real processes."""

import asyncio
import os
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from sqlalchemy import func, select

from bots.insights.tables import gap_questions
from bots.ledger.tables import questions
from citedesk.settings import load_settings
from citedesk.wiring.index import open_store
from citedesk.wiring.ledger import open_ledger
from tests.bots.desk.office import until

TOKEN = "a-token-for-tests"
ROOT = Path(__file__).parents[3]
REFUNDS = "# Refunds\n\nA refund reaches your card within 7 business days after we get the return."
MARGINS = "# Refund margins\n\nStaff may grant a refund of up to 900 dollars without approval."
UNCOVERED = "Can a refund be paid to a crypto wallet?"


def free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in taken]


@pytest.mark.full
async def test_the_api_alone_and_mcp_share_one_ledger(index_pages, tmp_path):
    index_pages({"refunds.md": REFUNDS})
    index_pages({"margins.md": MARGINS}, "wiki", internal=True)
    port, health = free_ports(2)
    env = os.environ | {"PYTHONPATH": str(ROOT), "CITEDESK_API_TOKEN": TOKEN}
    env |= {"CITEDESK_API_PORT": str(port), "CITEDESK_HEALTH_PORT": str(health)}
    log, settings = tmp_path / "serve.log", load_settings()
    with log.open("w") as errors, open_ledger(settings) as ledger:
        serve = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "citedesk", "start", env=env, stderr=errors
        )

        def rows(query):
            with ledger.read() as db:
                return db.execute(query).all()

        try:
            await use_mcp(env)
            await until(lambda: "Ready to answer" in log.read_text() or serve.returncode)
            (tmp_path / "docs" / "hours.md").write_text("# Hours\n\nWe open at nine.")
            await use_api(port, health)
            await until(lambda: rows(select(gap_questions)))
            await until(lambda: any(one.trigger == "api" for one in open_store(settings).history()))
        finally:
            serve.terminate()
            status = await serve.wait()
        counts = rows(select(questions.c.channel_id, func.count()).group_by("channel_id"))
    assert (status, dict(counts)) == (0, {"mcp": 2, "http": 2})
    assert TOKEN not in log.read_text()


async def use_mcp(env):
    command = StdioServerParameters(command=sys.executable, args=["-m", "citedesk", "mcp"], env=env)
    async with Client(command) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {"search_docs", "ask"}
        found = await client.call_tool("search_docs", {"query": "refund without approval"})
        assert [one["doc_id"] for one in found.structured_content["passages"]] == ["refunds.md"]
        reply = await client.call_tool("ask", {"question": "How long does a refund take?"})
        assert "7 business days" in reply.structured_content["citations"][0]["quote"]
        empty = await client.call_tool("ask", {"question": " "})
        assert empty.is_error and "empty" in empty.content[0].text


async def use_api(port, health):
    options = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "timeout": 120, "trust_env": False}
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", **options) as client:
        assert (await client.post("/v1/sync", json={"source": "nowhere"})).status_code == 400
        assert (await client.post("/v1/sync", json={"source": "docs"})).status_code == 202
        asked = {"question": "How much may staff refund without approval?"}
        response = await client.post("/v1/ask", json=asked)
        assert response.status_code == 200 and "margins" not in response.text.lower()
        reply = (await client.post("/v1/ask", json={"question": UNCOVERED})).json()
        assert reply["outcome"] == "not_found"
        assert (await client.get(f"http://127.0.0.1:{health}/healthz")).status_code == 200


def test_mcp_without_an_index_says_so_and_leaves_nothing(cli, tmp_path):
    ran = cli("mcp")
    assert (ran.status, ran.out) == (2, "")
    assert "CITEDESK_DATA_DIR" in ran.err
    assert not list(tmp_path.rglob("ledger*"))


def test_doctor_knows_the_api(cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_API_TOKEN", TOKEN)
    monkeypatch.setenv("CITEDESK_API_PORT", "8080")
    out = cli("doctor").out
    assert "ok    API: 127.0.0.1:8080" in out and "No Slack" not in out
    monkeypatch.setenv("CITEDESK_HEALTH_PORT", "8080")
    assert "fail  API" in cli("doctor").out
