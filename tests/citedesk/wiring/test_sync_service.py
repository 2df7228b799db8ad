import asyncio

from citedesk.settings import Settings, load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.sync import build_sync_service


async def test_first_ingest_then_an_admin_s_page_and_rollback(tmp_path):
    page = tmp_path / "docs" / "refunds.md"
    page.parent.mkdir()
    page.write_text("Refunds take 7 days.")
    (tmp_path / "json.py").write_text("raise SystemExit('the working folder is not code')")
    settings = Settings(sources="docs")
    service, index = build_sync_service(settings), open_index(settings)
    await service.schedule.tend(starting=True)
    page.write_text("Refunds take 14 days.")
    record = await service.sync("refunds.md")
    assert (record.status, record.updated, record.target) == ("ok", 1, "refunds.md")
    assert "14 days" in index.view().document("docs", "refunds.md")[0].text
    assert (await service.rollback()).status == "ok"
    assert "7 days" in index.view().document("docs", "refunds.md")[0].text
    assert "no previous generation" in (await service.rollback()).summary
    assert [one.trigger for one in await service.history()] == ["start", "admin", "rollback"]
    status = await service.status()
    assert (status.documents, status.running, status.last_success) == (1, False, record.finished)


async def test_a_scheduled_sync_that_cannot_start_is_in_the_history(tmp_path):
    (tmp_path / "citedesk.toml").write_text("[sources.docs")
    service = build_sync_service(Settings())
    await service.schedule.tend(starting=True)
    [record] = await service.history()
    assert (record.status, "not valid TOML" in record.summary) == ("failed", True)


async def test_a_child_that_dies_is_reported_and_one_that_is_cancelled_ends(monkeypatch):
    async def launch(*arguments, **options):
        child = await create(*arguments, **options)
        await children.put(child)
        return child

    create, children = asyncio.create_subprocess_exec, asyncio.Queue()
    monkeypatch.setattr(asyncio, "create_subprocess_exec", launch)
    service = build_sync_service(Settings())
    running = asyncio.create_task(service.sync())
    (await children.get()).kill()
    assert "ended with status -9" in (await running).summary
    running = asyncio.create_task(service.sync())
    child = await children.get()
    running.cancel()
    await asyncio.wait([running])
    assert child.returncode == -9


async def test_the_gate_holds_a_sync_in_a_child_and_at_the_command_line(tmp_path, monkeypatch, cli):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "cards.md").write_text("# Gift cards\n\nGift cards never expire.")
    page = tmp_path / "docs" / "refunds.md"
    page.write_text("# Refunds\n\nA refund takes 7 days to reach your bank account.")
    (tmp_path / "gate.jsonl").write_text('{"id": "1", "question": "How long does a refund take?"}')
    monkeypatch.setenv("CITEDESK_GATE_QUESTIONS", "gate.jsonl")
    assert cli("ingest", "docs").status == 0
    page.unlink()
    record = await build_sync_service(load_settings()).sync()
    assert record.status == "held" and "How long does a refund take?" in record.held[-1]
    held = await asyncio.to_thread(cli, "ingest")
    assert held.status == 1 and record.held[-1] in held.out
    assert "1 removed" in cli("ingest", "--force").out
