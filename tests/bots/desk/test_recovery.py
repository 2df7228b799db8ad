"""A wrong clock, a model outage and a cancelled question leave nothing stuck."""

import asyncio
import threading
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import update

from bots.desk.plugin import Job, Plugin
from bots.ledger import marks, tables
from rag.exchange import Outage
from rag.index.history import SyncRecord
from tests.bots.desk.office import ANSWER, until

MONTH = timedelta(days=30)


class History:
    """Syncs that others run."""

    def __init__(self):
        self.records = []

    async def history(self):
        return self.records

    async def run(self):
        await until(lambda: False, seconds=None)

    def fail(self, now):
        self.records.append(SyncRecord(now, now, "failed", "nightly", id=len(self.records) + 1))


def has_rested(office, name):
    return any(job.id == name and job.free_at and not job.lease for job in office.rows(tables.jobs))


async def test_jobs_and_sync_news_recover_from_a_start_a_month_ahead(office):
    runs, syncs = [], History()

    async def run():
        runs.append(office.skew)

    parts = {"plugin": lambda host: Plugin(jobs=[Job("daily", timedelta(days=1), run)])}
    office.skew = MONTH
    await office.start(syncs=syncs, **parts)
    await until(lambda: has_rested(office, "daily") and has_rested(office, "sync news"))
    syncs.fail(office.now())
    await until(lambda: office.staff_posts)
    await office.stop()
    office.skew = timedelta()
    await office.start(syncs=syncs, **parts)
    syncs.fail(office.now())
    await until(lambda: len(office.staff_posts) == 2 and len(runs) == 2)
    await until(lambda: has_rested(office, "daily"))
    await office.restart(syncs=syncs, **parts)
    await office.say()
    assert (runs, len(office.staff_posts)) == ([MONTH, timedelta()], 2)


async def test_limits_leases_hand_offs_and_catch_up_recover_from_a_start_a_month_ahead(office):
    office.skew = MONTH
    await office.start(settings={"user_limit": 2})
    thread = await office.say()
    await office.say("I want to talk to a human", thread=thread)
    gate = office.answerer.hold()
    crashed = await office.send(user="UBOB")
    await until(lambda: len(office.answerer.asked) == 2)
    await office.stop_all()
    with office.ledger.write() as db:  # As kill -9 leaves it.
        db.execute(update(tables.questions).values(lease="lost", free_at=office.now()))
    gate.set()

    office.skew = timedelta()
    await office.start(settings={"user_limit": 2})
    assert office.texts(await office.say()) == office.texts(crashed) == [ANSWER.text]
    await office.say("I want to talk to a human", thread=thread)
    assert len(office.staff_posts) == 2
    assert await office.desk.catch_up_since("slack") < office.now() - timedelta(hours=23)
    now = office.now().replace(microsecond=0)
    await office.ledger.change(marks.advance_moment, "heard:slack", now, now)
    assert await office.desk.catch_up_since("slack") == now


async def test_staff_hear_once_of_a_model_outage_and_once_of_its_end(office):
    replicas = [await office.start(), await office.start()]

    async def told_after(**fields):
        office.answerer.reply = replace(ANSWER, **fields)
        for office.desk in replicas:
            await office.say()
        return ["down" if "is down" in sent.post.text else "back" for sent in office.staff_posts]

    def outage():
        office.skew += timedelta(seconds=1)
        return Outage("It does not answer in time.", office.now())

    assert await told_after(model_answered=True) == []
    assert await told_after(outage=outage()) == ["down"]
    assert await told_after(outage=(seen_by_another := outage())) == ["down"]
    assert await told_after(llm_calls=1) == ["down"]
    assert await told_after(model_answered=True) == ["down", "back"]
    assert await told_after(outage=seen_by_another) == ["down", "back"]
    assert await told_after(outage=outage()) == ["down", "back", "down"]
    assert "does not answer in time" in office.staff_posts[0].post.text


async def test_a_cancelled_question_leaves_no_model_calls_spent(office):
    await office.start(settings={"daily_model_calls": 2})
    gate = office.answerer.hold()
    cancelled = await office.send()
    await until(lambda: office.answerer.asked)
    await office.send()
    await until(lambda: len(office.answerer.asked) == 2)
    await office.desk.deleted(cancelled.place, cancelled.id)
    gate.set()
    await office.settled()
    await office.say()
    assert [question.use_model for question in office.answerer.asked] == [True, False, True]
    assert "Model calls today: 0 of 2" in (await office.command("status"))[0].text


async def test_a_question_that_is_being_claimed_as_the_bot_stops_is_handed_back(office):
    desk = await office.start()
    claim, has_claimed, may_go_on = desk._answering.claim, threading.Event(), threading.Event()

    def claim_slowly(*arguments):
        if row := claim(*arguments):
            has_claimed.set()
            may_go_on.wait(60)
        return row

    desk._answering.claim = claim_slowly
    sending = asyncio.create_task(office.send())
    await until(has_claimed.is_set)
    stopping = asyncio.create_task(office.stop_all())
    await asyncio.sleep(0.05)
    may_go_on.set()
    await asyncio.gather(sending, stopping)
    [row] = office.rows()
    assert (row.lease, row.attempts) == (None, 0) or row.state != "queued"
