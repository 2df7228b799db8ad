"""Syncs by `every` and on request, run in this process under an injected clock."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, read_intervals
from ingestion.overview import overview
from ingestion.schedule import Nightly
from ingestion.service import SyncService
from ingestion.sources.base import Failed, SourceError, SourceSpec
from rag.errors import UsageError
from rag.index.checks import CHECKS
from rag.index.status import read_status

QUARTER = timedelta(minutes=15)


class Site:
    """Two indexed sources, of which `docs` is synced every 15 minutes."""

    def __init__(self, bench):
        self.bench, self.jobs = bench, []
        self.now = datetime.now(UTC) - timedelta(days=5)
        self.service = self.replica()

    def replica(self):
        nightly, bench = Nightly(time(4), ZoneInfo("UTC")), self.bench
        service = SyncService(
            bench.store, nightly, lambda: bench.syncer.catalog, self.run, lambda: {"docs": QUARTER}
        )
        service.intervals.clock = lambda: self.now
        return service

    async def run(self, job):
        self.jobs.append(job)
        syncer = self.bench.syncer
        return syncer.sync(syncer.request_for(job.target, force=job.force, trigger=job.trigger))

    async def quarters(self, count):
        """Those in which a sync ran."""
        ran = []
        for number in range(1, count + 1):
            self.now += QUARTER
            before = len(self.jobs)
            await self.service.intervals.tend()
            ran += [number] * (len(self.jobs) - before)
        return ran

    def statuses(self):
        return [record.status for record in self.bench.store.history()[1:]]


@pytest.fixture
def site(bench, monkeypatch):
    class Clock(datetime):
        @staticmethod
        def now(_):
            return site.now

    site = Site(bench)
    for module in "ingestion.sync", "rag.index.history", "rag.index.rollback":
        monkeypatch.setattr(f"{module}.datetime", Clock)
    bench.specs["site"] = SourceSpec("site", "https://help.example.com/")
    bench.findings["site"] = bench.pages(21, start=20)
    bench.sync(bench.pages(8))
    return site


async def test_a_quiet_sync_leaves_only_its_time(bench, site, caplog):
    caplog.set_level("INFO", "ingestion")
    await site.service.intervals.tend()
    assert site.jobs == []
    bench.findings["docs"] = bench.pages(9)
    await site.quarters(1)
    state, revision = bench.store.state(), bench.index.view().revision
    caplog.clear()
    assert await site.quarters(3) == [1, 2, 3]
    assert (bench.store.state(), bench.index.view().revision) == (state, revision)
    [_, change] = bench.store.history()
    assert (change.trigger, change.added, change.full, caplog.text) == ("every", 1, False, "")
    status = read_status(bench.store)
    assert (status.last_success, status.checked) == (site.now, {"docs": site.now})
    assert "Checked docs" in status.summary
    assert overview(bench.syncer.catalog)[0].last.finished == site.now
    bench.store.edit(CHECKS, lambda _: "damaged")
    assert await site.quarters(1) == [1]
    assert bench.store.embeddings.exists()
    assert not bench.sync(trigger="nightly").changed and not bench.store.embeddings.exists()


async def test_one_of_several_replicas_runs_it(site):
    site.now += QUARTER
    await asyncio.gather(*(site.replica().intervals.tend() for _ in range(4)))
    assert [job.target for job in site.jobs] == ["docs"]


async def test_trouble_is_told_once_and_tried_less_often(bench, site):
    bench.findings["docs"] = [SourceError("expired token")]
    assert await site.quarters(50) == [1, 2, 3, 5, 9, 17, 33, 49]
    assert read_status(bench.store).checked == {}
    bench.findings["docs"] = bench.pages(1)
    assert await site.quarters(20) == [15, 16, 17, 19]
    assert site.statuses() == ["failed", "held"]
    bench.findings["docs"] = [*bench.pages(7), Failed("p7", "timeout")]
    assert await site.quarters(6) == [3, 4, 5, 6]
    bench.findings["docs"] = bench.pages(8)
    assert await site.quarters(2) == [1, 2]
    assert site.statuses() == ["failed", "held", "partial", "ok"]


async def test_a_sync_that_cannot_start_is_told_once(bench, site):
    del bench.specs["docs"], bench.specs["site"]
    assert await site.quarters(5) == [1, 2, 3, 5]
    assert site.statuses() == ["failed"]


async def test_a_rollback_stands_until_the_source_is_synced_another_way(bench, site):
    bench.findings["docs"] = bench.pages(9)
    await site.quarters(3)
    assert (await site.service.rollback()).status == "ok"
    await site.service.sync("docs p1")
    await site.service.sync("site")
    assert await site.quarters(8) == [] and "p8" not in bench.ids()
    bench.sync(bench.pages(8), trigger="nightly")
    assert await site.quarters(1) == [1]


async def test_a_burst_of_requests_shares_the_next_sync(bench, site):
    async def run(job):
        record = await site.run(job)
        await running.put(job.target)
        await may_end.acquire()
        return record

    running, may_end = asyncio.Queue(), asyncio.Semaphore(0)
    nightly = site.service.schedule.nightly
    service = SyncService(bench.store, nightly, lambda: bench.syncer.catalog, run)
    serving = asyncio.create_task(service.serve_requests())
    await service.request()
    assert await running.get() == ""
    bursts = [
        (["https://docs.test/1", "docs p1"] * 10, "docs p1"),
        (["p1", "p2"], "docs"),
        (["https://www.help.example.com/new"], "site"),
        (["docs", "site"], ""),
    ]
    for targets, covering in bursts:
        for target in targets:
            await service.request(target)
        may_end.release()
        assert await running.get() == covering
    assert "A sync is running" in (await service.rollback()).summary
    serving.cancel()
    await asyncio.wait([serving])
    assert (len(site.jobs), site.statuses()) == (5, [])


async def test_a_request_never_names_a_new_place(bench, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "other.md").write_text("Not for the bot.")
    spec, service = bench.specs["docs"], Site(bench).service
    for location in str(tmp_path / "docs"), "https://help.example.com/":
        bench.specs["docs"] = replace(spec, location=location)
        others = "https://example.com/", "docs https://other.test/", "docs ../other.md", "nope"
        for target in (*others, str(tmp_path), "docs \0", "x" * 5000, "https://["):
            with pytest.raises(UsageError, match="is no source"):
                await service.request(target)


def test_every_is_checked_and_is_no_option_of_the_source(tmp_path):
    def configure(line):
        (tmp_path / "citedesk.toml").write_text(f'[sources.help]\nlocation = "docs"\n{line}')
        return open_catalog(Settings()).specs()

    assert configure("") == configure('every = "15m"')
    assert read_intervals(Settings()) == {"help": QUARTER}
    for bad in '"30s"', '"0.5m"', '"0m"', '"soon"', '""', "15", "true":
        with pytest.raises(UsageError, match=r'sources\.help\.every: write it as "15m"'):
            configure(f"every = {bad}")
