"""What each release stored, opened by today's code. write_release.py adds a release."""

import json
import shutil
import sqlite3
import subprocess
import tarfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bots.contract import Click, Person, Place
from bots.insights.tables import lessons
from bots.ledger import cases, tables
from bots.ledger.backups import MANIFEST
from bots.ledger.database import rows_of
from citedesk.settings import load_settings
from citedesk.wiring.index import open_catalog, open_index
from citedesk.wiring.ledger import ledger_path, open_ledger
from tests.bots.desk.office import Office
from tests.bots.insights.shop import REFUND, WRAP, Shop, answered_by_staff, retract

RELEASES = Path(__file__).parent / "releases"
STORAGE = ["embedded", pytest.param("servers", marks=pytest.mark.full)]


@pytest.fixture(params=sorted(path.name for path in RELEASES.iterdir()))
def release(request, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "data"))
    return RELEASES / request.param


@pytest.fixture(params=STORAGE)
def written(request, release, tmp_path, monkeypatch):
    """Puts the release's data where the settings look, and returns its folder of artefacts."""
    with tarfile.open(release / request.param / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    if request.param == "servers":
        url, chroma = map(request.getfixturevalue, ("empty_database_url", "chroma_server"))
        load = ["psql", "--quiet", "-v", "ON_ERROR_STOP=1", "--file", "postgres.sql", url]
        subprocess.run(load, check=True, stdout=subprocess.DEVNULL)
        chroma.stop()
        shutil.rmtree(chroma.folder / "data")
        shutil.copytree(tmp_path / "chroma" / "data", chroma.folder / "data")
        chroma.start()
        monkeypatch.setenv("CITEDESK_DATABASE_URL", url)
        monkeypatch.setenv("CITEDESK_CHROMA_URL", chroma.url)
    return release / request.param


def assert_every_row_is_there(backup, *, but=()):
    """The release's backup says what its ledger held. Later columns are not compared."""
    with open_ledger(load_settings()) as ledger, zipfile.ZipFile(backup) as archive:
        ledger.verify()
        with ledger.read() as db:
            for name in json.loads(archive.read(MANIFEST))["rows"].keys() - set(but):
                rows = list(rows_of(db, tables.metadata.tables[name]))
                now = json.loads(json.dumps(rows, default=datetime.isoformat))
                for line in archive.read(f"{name}.jsonl").splitlines():
                    assert any(json.loads(line).items() <= row.items() for row in now), line
            off_topic = [row["text"] for row in rows_of(db, tables.questions) if row["off_topic"]]
            (handoff,) = cases.find_handoffs(db)
    assert (handoff.state, handoff.told_at, handoff.remind_at) == (
        "waiting",
        handoff.requested_at,
        None,
    )
    assert off_topic == ["Who won the cup?"]


async def test_the_bot_goes_on_where_the_release_stopped(written, tmp_path):
    assert_every_row_is_there(written / "backup.zip")
    chat, ledgers = json.loads((written / "chat.json").read_text()), []

    def reopen():
        ledgers.append(open_ledger(load_settings()))
        return ledgers[-1]

    async def press(action):
        button, private = next(b for b in chat["buttons"] if b["action"] == action), []

        async def respond(post):
            private.append(post.text)

        place = Place(**button["place"])
        await office.desk.click(Click(place, Person("USTAFF"), action, button["value"], respond))
        await shop.work()
        return "\n".join(private)

    office = Office(reopen, tmp_path / "citedesk.toml")
    office.skew = datetime.fromisoformat(chat["stopped_at"]) - datetime.now(UTC)
    shop = Shop(office, lambda *_, **__: open_index(load_settings()), tmp_path)
    try:
        for _ in range(2):
            await shop.start()
            await shop.work()
        (unposted,) = office.platform.sent
        assert "Forgot password" in unposted.post.text

        report = shop.report()
        assert [gap.topic for gap in report.gaps] == [WRAP]
        assert (report.totals.helpful, len(report.handoffs), len(report.outdated)) == (1, 1, 1)

        await press("unhelpful")
        assert sorted(vote.helpful for vote in office.rows(tables.votes)) == [False, True]
        assert "30 days" in await press("why")
        await press("human")
        assert len(office.rows(tables.handoffs)) == 2
        await press("correct")
        assert "14 days" in office.platform.edits[0].text

        for question, words in ((REFUND, "14 days"), ("When does the Busan shop open?", "10:00")):
            asked = await shop.ask(question, "answered", place={"channel_id": "CNEW"})
            assert words in office.texts(asked)[0]

        await retract(shop, REFUND, place={"channel_id": "CNEW"})
        await answered_by_staff(shop, place={"channel_id": "CNEW"})
        await shop.work()
        assert len(office.rows(lessons)) == len(shop.cards("approve_pair")) == 1
    finally:
        await office.stop_all()
        for ledger in ledgers:
            ledger.close()


@pytest.mark.parametrize("written", ["embedded"], indirect=True)
def test_a_hand_off_that_staff_had_answered_is_resolved(written):
    with closing(sqlite3.connect(ledger_path(load_settings()))) as db, db:
        db.execute("UPDATE handoffs SET staff_replied_at = requested_at")
    with open_ledger(load_settings()) as ledger, ledger.read() as db:
        (handoff,) = cases.find_handoffs(db)
        assert cases.get(db, handoff.record.place).state == "resolved"
    assert handoff.claimed_at == handoff.staff_replied_at


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_a_releases_backup_restores(release, database, cli, request, monkeypatch):
    if database == "postgres":
        monkeypatch.setenv("CITEDESK_DATABASE_URL", request.getfixturevalue("empty_database_url"))
    backup = release / "embedded" / "backup.zip"
    assert "Restored 5 questions" in cli("restore", backup).out
    # A restore frees the waiting post's lease, and keeps the running bot's own positions.
    assert_every_row_is_there(backup, but=("outbox", "bookmarks"))
    assert list(open_catalog(load_settings()).specs()) == ["docs"]
    with open_ledger(load_settings()) as ledger, ledger.read() as db:
        assert len(list(rows_of(db, tables.outbox))) == 1
