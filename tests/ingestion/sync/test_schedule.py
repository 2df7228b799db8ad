import asyncio
import shutil
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from ingestion.schedule import Nightly, Schedule
from ingestion.sources.base import SourceError, SourceSpec
from ingestion.sync import Request
from rag.index.history import dump_history
from rag.index.status import read_status
from rag.index.store import HISTORY

NEW_YORK = ZoneInfo("America/New_York")


@pytest.fixture
def schedule(bench):
    async def start_sync(trigger, due):
        started.append(trigger)

    started = []
    at = (datetime.now(UTC) + timedelta(hours=12)).time()
    plan = Schedule(bench.store, Nightly(at, ZoneInfo("UTC")), lambda: bench.specs, start_sync)

    async def tend(*, starting=False, **later):
        started.clear()
        moment = datetime.now(UTC) + timedelta(**later)
        await replace(plan, clock=lambda: moment).tend(starting=starting)
        return list(started)

    return tend


@pytest.mark.parametrize(
    ("at", "day"), [(time(1, 30), (2026, 10, 30)), (time(2, 30), (2026, 3, 6))]
)
def test_there_is_one_run_a_day_when_the_clocks_change(at, day):
    nightly, start = Nightly(at, NEW_YORK), datetime(*day, 12, tzinfo=UTC)
    moments = [start + timedelta(minutes=10 * n) for n in range(4 * 144)]
    assert len({nightly.last(moment) for moment in moments}) == 5
    assert all(nightly.last(moment) <= moment < nightly.next(moment) for moment in moments)


async def test_the_first_start_ingests_and_retries_with_pauses(bench, schedule):
    assert await schedule(starting=True) == ["start"]
    bench.sync([SourceError("no network yet")])
    assert await schedule(minutes=10) == []
    assert await schedule(minutes=30) == ["start"]
    bench.specs.clear()
    assert await schedule(starting=True) == []


async def test_missed_nights_are_caught_up_once(bench, schedule):
    bench.sync(bench.pages(1))
    assert await schedule(starting=True) == []
    assert await schedule(hours=11) == []
    assert await schedule(starting=True, days=3) == ["nightly"]


async def test_a_restart_retries_a_failed_sync_and_reads_a_new_source(bench, schedule):
    bench.sync(bench.pages(1))
    bench.sync([SourceError("expired token")])
    assert await schedule() == []
    assert await schedule(starting=True) == ["start"]
    bench.sync(bench.pages(1))
    bench.specs["more"] = SourceSpec("more", "/more")
    assert await schedule(starting=True) == ["start"]


async def test_damage_starts_a_repair_and_one_alarm(bench, schedule):
    bench.sync(bench.pages(1))
    shutil.rmtree(bench.store.folder)
    assert await schedule() == ["repair"]
    bench.sync([SourceError("down")], trigger="repair")
    assert await schedule() == []


async def test_a_sync_under_a_clock_that_ran_ahead_does_not_count(bench, schedule):
    record = bench.sync(bench.pages(1))
    ahead = replace(record, finished=record.finished + timedelta(days=30))
    bench.store.edit(HISTORY, lambda _: dump_history([ahead]))
    assert read_status(bench.store).last_success is None
    assert await schedule() == ["nightly"]
    caught_up = bench.syncer.sync_once(Request(trigger="nightly"), datetime.now(UTC))
    assert read_status(bench.store).last_success == caught_up.finished
    assert (await schedule(), await schedule(days=1)) == ([], ["nightly"])


def test_a_scheduled_sync_that_another_process_ran_is_not_repeated(bench):
    bench.findings["docs"] = bench.pages(1)
    due = datetime.now(UTC)
    records = [bench.syncer.sync_once(Request(trigger="nightly"), due) for _ in range(2)]
    assert [record and record.status for record in records] == ["ok", None]


async def test_the_scheduler_rings_at_the_set_time_however_late(bench, monkeypatch):
    from apscheduler.schedulers import asyncio as apscheduler

    class Observed(apscheduler.AsyncIOScheduler):
        def start(self):
            super().start()
            schedulers.append(self)

    async def start_sync(trigger, due):
        await started.put(trigger)

    schedulers, started = [], asyncio.Queue()
    monkeypatch.setattr(apscheduler, "AsyncIOScheduler", Observed)
    nightly = Nightly(time(4, 15), ZoneInfo("Asia/Seoul"))
    running = asyncio.create_task(Schedule(bench.store, nightly, lambda: ["a"], start_sync).run())
    await started.get()
    [job] = schedulers[0].get_jobs()
    assert job.next_run_time == nightly.next(datetime.now(UTC))
    job.modify(next_run_time=datetime.now(UTC) - timedelta(hours=3))
    assert await asyncio.wait_for(started.get(), 120) == "start"
    running.cancel()
    await asyncio.wait([running])
