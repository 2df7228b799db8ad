import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bots.contract import Approval, Button, DeliveryError, Person, Post
from bots.desk.plugin import AdminCommand, Job, Plugin
from bots.ledger import records, tables
from rag.index.history import SyncRecord
from rag.index.status import IndexStatus
from tests.bots.desk.office import ANSWER, NOT_FOUND, QUESTION, until


class ScriptedSyncs:
    def __init__(self):
        self.records, self.calls = [], []
        self.result = {"status": "ok", "changed": True, "updated": 1}
        self.gate = asyncio.Event()
        self.gate.set()
        self.started = False

    def finish(self, trigger="nightly", **fields):
        now = datetime.now(UTC)
        self.records.append(
            SyncRecord(now, now, trigger=trigger, id=len(self.records) + 1, **fields)
        )
        return self.records[-1]

    async def sync(self, target="", *, force=False):
        self.calls.append((target, force))
        await self.gate.wait()
        return self.finish("admin", target=target, **self.result)

    async def rollback(self):
        return self.finish("rollback", status="ok", changed=True, generation="g1")

    async def status(self):
        return IndexStatus("g2", documents=21)

    async def history(self, after=0):
        return list(self.records)

    async def run(self):
        self.started = True
        await asyncio.Event().wait()


@pytest.fixture
def syncs():
    return ScriptedSyncs()


@pytest.mark.parametrize("name", ["reingest", "status", "pause", "resume", "rollback"])
async def test_only_configured_admins_may_steer(office, syncs, name):
    await office.start(syncs=syncs)
    assert "only admins" in (await office.command(name, user="USTAFF"))[0].text
    assert (syncs.records, office.rows(tables.pauses)) == ([], [])
    said = await office.command(name, user=Person("UBOB", frozenset({"RADMINS"})))
    assert not any(word in said[-1].text for word in ("only admins", "didn't work"))


async def test_help_lists_what_the_person_may_do(office, syncs):
    await office.start(syncs=syncs)
    assert "reingest" in (await office.command("help"))[0].text
    (unknown,) = await office.command("*dance*", user="UANN")
    assert "no command “\\*dance\\*”" in unknown.text
    assert "reingest" not in unknown.text
    assert "pause here" in (await office.command("pause for a while"))[0].text


async def test_ask_opens_one_thread_however_many_replicas_hear_it(office):
    for _ in range(2):
        await office.start()
        await office.command("ask Is *xoxb-1234567890-abcdef* valid?", command_id="same")
    await office.settled()
    opening, answer = office.platform.sent
    assert opening.post.text == "**Question:**\n> Is \\*\\[masked\\]\\* valid?"
    assert answer.place.thread_id == opening.post.key
    assert "xoxb" not in f"{office.platform.sent} {office.rows()}"


async def test_ask_is_answered_privately_where_the_bot_cannot_post(office):
    await office.start()
    office.platform.open_error = DeliveryError("not_in_channel", "final")
    (private,) = await office.command(f"ask {QUESTION}", user="UANN")
    assert (private.text, private.sources[0].title) == (ANSWER.text, "Refunds")
    assert office.platform.sent == []


async def test_one_sync_runs_and_its_result_outlives_the_private_reply(office, syncs):
    await office.start(syncs=syncs)
    syncs.gate.clear()
    syncs.result |= {"status": "partial", "failed": [{"id": "salaries.md", "reason": "503"}]}

    async def expired(post):
        raise DeliveryError("expired", "final")

    first = asyncio.create_task(office.command("reingest wiki", respond=expired))
    await until(lambda: syncs.calls)
    assert "already running" in (await office.command("reingest"))[0].text
    syncs.gate.set()
    await first
    await until(lambda: len(office.platform.sent) == 2)
    told = {sent.place.channel_id: sent.post.text for sent in office.platform.sent}
    assert syncs.calls == [("wiki", False)]
    assert "Sync partly done" in told["CHELP"]
    assert ("salaries" in told["CHELP"], "salaries" in told["CSTAFF"]) == (False, True)


async def test_staff_hear_once_of_each_sync_that_changed_or_failed(office, syncs):
    syncs.finish(status="ok", changed=True, added=99)
    for _ in range(2):
        await office.start(syncs=syncs)
        await until(lambda: syncs.started)
    syncs.finish(status="ok")
    syncs.finish(status="ok", changed=True, added=3)
    syncs.finish(status="failed")
    await until(lambda: any("failed" in sent.post.text for sent in office.staff_posts))
    await office.settled()
    changed, _ = office.staff_posts
    assert "3 added" in changed.post.text


async def test_an_admin_confirms_a_held_sync_once(office, syncs):
    await office.start(syncs=syncs)
    await until(lambda: syncs.started)
    syncs.finish(status="held", target="docs", held=["docs would lose 9 of 10 documents."])
    (alert,) = await until(lambda: office.staff_posts)
    assert "only admins" in (await office.click(alert, "confirm_sync", user="USTAFF")).text
    assert "Sync done" in (await office.click(alert, "confirm_sync", user="UADMIN")).text
    assert "later sync" in (await office.click(alert, "confirm_sync", user="UADMIN")).text
    await office.command("reingest force")
    assert syncs.calls == [("docs", True), ("", True)]


async def test_a_plugin_adds_commands_buttons_and_approvals_for_staff(office):
    seen = []

    async def note(request):
        seen.append(request)

    plugin = Plugin(
        commands={"gaps": AdminCommand("list the gaps", note)},
        actions={"retract": note},
        staff_buttons=lambda record: [Button("retract", record.key, "Retract")],
        approve=note,
    )
    await office.start(plugin=lambda host: plugin)
    (answer,) = office.replies(await office.say())
    assert (await office.click(answer, "why")).buttons == ()
    why = replace(answer, post=await office.click(answer, "why", user="USTAFF"))
    reply = office.message("Use password=Tr0ub4dor")
    for user in ("UANN", "UADMIN"):
        await office.command("gaps", user=user)
        await office.click(why, "retract", user=user)
        await office.desk.approve(Approval(reply, Person(user), "", "", lambda _: asyncio.sleep(0)))
    assert [request.person.id for request in seen] == ["UADMIN"] * 3
    assert seen[-1].message.text == "Use password=[masked]"


async def test_a_job_runs_on_one_replica_and_again_after_a_failure(office):
    runs = []

    async def digest():
        runs.append(office.now())
        assert len(runs) > 1

    for _ in range(3):
        await office.start(plugin=lambda _: Plugin(jobs=[Job("digest", timedelta(days=7), digest)]))
    await until(lambda: len(runs) == 2)
    await until(lambda: not any(job.lease for job in office.rows(tables.jobs)))
    await office.say()
    assert len(runs) == 2
    office.skew = timedelta(days=8)
    await until(lambda: len(runs) == 3)


async def test_a_plugin_can_follow_up_correct_and_retract(office):
    host = (await office.start()).host
    office.answerer.reply = NOT_FOUND
    question = await office.say()
    record = await office.ledger.fetch(records.by_id, office.rows()[0].id)
    for _ in range(2):
        await host.follow_up(record, ANSWER, "The docs now say:", "closed")
        await host.tell_staff(Post("A gap closed.", key="closed"), record)
    await office.settled()
    assert office.texts(question) == [NOT_FOUND.text, f"The docs now say:\n\n{ANSWER.text}"]
    assert len(office.staff_posts) == 1
    await host.edit_answer(record, ANSWER, "Corrected.")
    assert (office.rows()[0].answer, len(office.rows(tables.citations))) == (ANSWER.text, 1)
    await host.edit_answer(record, None, "Retracted.")
    assert (office.platform.edits[-1].text, office.platform.edits[-1].sources) == ("Retracted.", ())
    await office.say("and on Free?", thread=question)
    assert [turn.role for turn in office.answerer.asked[-1].history] == ["user"]
