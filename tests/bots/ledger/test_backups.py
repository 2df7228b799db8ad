import asyncio
import json
import zipfile
from dataclasses import replace

import pytest

import bots.insights.tables  # noqa: F401
from bots.contract import Place, Post
from bots.ledger import erasure, outbox, tables, transfer
from bots.ledger.backups import MANIFEST, open_backup, write_backup
from bots.ledger.database import Ledger, rows_of
from rag.errors import UsageError
from tests.bots.desk.office import ANSWER, until

RESTORED = [
    table
    for table in tables.metadata.sorted_tables
    if table.name not in ("marks", "jobs", "bookmarks")
]


def contents(ledger):
    with ledger.read() as db:
        return {table.name: list(rows_of(db, table)) for table in RESTORED}


def restore(ledger, path):
    with open_backup(path) as backup, ledger.write() as db:
        transfer.restore(db, backup.rows_of)


async def busy_day(office):
    await office.start()
    for user in ("UANN", "UBOB", "UCAT"):
        (answer,) = office.replies(await office.say(f"환불은요? asks {user}", user=user))
        for action in ("helpful", "human"):
            await office.click(answer, action, user="UANN")
    await office.settled()


async def test_a_backup_moves_every_row_between_databases(office, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "BATCH", 2)
    monkeypatch.setattr("bots.ledger.database.BATCH", 2)
    await busy_day(office)
    before, path = contents(office.ledger), tmp_path / "backup.zip"
    assert write_backup(office.ledger, path, {}) == 3
    assert path.stat().st_mode & 0o777 == 0o600
    with Ledger.at_path(tmp_path / "elsewhere") as other:
        restore(other, path)
        assert contents(other) == before
        write_backup(other, path, {})
    later = await office.say()
    restore(office.ledger, path)
    assert contents(office.ledger) == before
    await office.desk.receive(later)
    assert office.replies(await office.say())
    assert len(office.replies(later)) == 1


async def test_a_restore_neither_loses_nor_repeats_what_was_under_way(office, tmp_path):
    await office.start(timings={"lease": 3})
    gate = office.answerer.hold("then")
    answered_since = await office.send("under way then?")
    write_backup(office.ledger, tmp_path / "backup.zip", {})
    gate.set()
    await office.settled()
    gate = office.platform.blocked["CB"] = office.answerer.hold("now")
    unanswered = await office.send("under way now?")
    unposted = await office.send(place={"channel_id": "CB"})
    await until(lambda: office.rows(tables.outbox))
    await asyncio.to_thread(restore, office.ledger, tmp_path / "backup.zip")
    gate.set()
    await office.settled()
    assert [office.texts(m) for m in (answered_since, unanswered, unposted)] == [[ANSWER.text]] * 3
    assert {row.state for row in office.rows()} == {"posted"}
    assert len(office.rows(tables.citations)) == 3


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in (members | {name: change(members[name])}).items():
            archive.writestr(member, data)


async def test_a_bad_backup_changes_nothing(office, tmp_path):
    await busy_day(office)
    before, path = contents(office.ledger), tmp_path / "backup.zip"

    def newer(field):
        return lambda: rewrite(path, MANIFEST, lambda data: json.dumps(json.loads(data) | field))

    for spoil, error in [
        (path.unlink, "not a file"),
        (lambda: path.write_bytes(path.read_bytes()[:900]), "damaged"),
        (lambda: rewrite(path, "votes.jsonl", lambda data: data[:-9]), "damaged"),
        (lambda: rewrite(path, "questions.jsonl", lambda data: b""), "damaged"),
        (newer({"format": 2}), "newer citedesk"),
        (newer({"schema": "9999"}), "newer citedesk"),
    ]:
        path.unlink(missing_ok=True)
        write_backup(office.ledger, path, {})
        spoil()
        with pytest.raises(UsageError, match=error):
            restore(office.ledger, path)
        assert contents(office.ledger) == before


def test_a_backup_replaces_no_other_file(ledger, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="not a backup"):
        write_backup(ledger, notes, {})
    assert notes.read_text() == "mine"


async def test_forget_leaves_nothing_of_one_person(office, tmp_path):
    office.answerer.reply = lambda question: replace(ANSWER, tried_queries=(question.text,))
    await busy_day(office)
    await office.stop()
    assert erasure.forget_person(office.ledger, "UANN") == (1, 6)
    assert [row.user_id for row in office.rows()] == ["UBOB", "UCAT"]
    assert "UANN" not in str([office.rows(table) for table in tables.metadata.sorted_tables])
    assert not any(b"UANN" in file.read_bytes() for file in tmp_path.glob("data/*"))


async def test_forget_reaches_what_was_read_for_others(office):
    await office.start()
    await office.say("Words that Bob wrote"), await office.say(user="UCAT")
    copy, reader = office.rows()
    with office.ledger.write() as db:
        for row in (copy, reader):
            read = {"message_key": "k", "user_id": "UBOB", "is_question": row is copy}
            db.execute(tables.readings.insert().values(question_id=row.id, **read))
        db.execute(tables.questions.update().values(called_by="UBOB"))
    assert reader.tried_queries
    await asyncio.to_thread(erasure.forget_person, office.ledger, "UBOB")
    assert [(row.id, row.tried_queries, row.called_by) for row in office.rows()] == [
        (reader.id, [], "someone")
    ]
    assert office.rows(tables.readings) == []


def test_forget_reaches_the_posts_that_wait(ledger):
    alert = Post("**Sync held.**\n- “Is my zebra insured?”\n- and 1 more", key="sync:1")
    with ledger.write() as db:
        for post in (alert, Post("Ask @UANN.", key="card")):
            outbox.add(db, Place("slack", "CSTAFF"), post)
    erasure.forget_person(ledger, "UANN")
    with ledger.read() as db:
        texts = [row["post"]["text"] for row in rows_of(db, tables.outbox)]
    assert texts == ["**Sync held.**\n- and 1 more", "Ask @someone."]
