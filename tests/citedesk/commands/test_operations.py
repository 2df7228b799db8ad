import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from bots.contract import Message, Person, Place
from bots.ledger import marks, records, transfer
from bots.ledger.database import Ledger
from bots.ledger.tables import Kind, State, questions
from citedesk.cli import build_app
from citedesk.settings import load_settings
from citedesk.wiring.index import open_catalog, open_store
from citedesk.wiring.ledger import has_ledger, ledger_path, open_ledger, serving_lock
from rag.errors import CitedeskError, UsageError
from rag.index.transfer import export_state
from tests.bots.desk.office import ANSWER
from tests.disk import files_holding


def run(*arguments):
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).stdout


def status():
    return json.loads(run("status", "--json"))


def answered(*users, text="Refunds?", thread=""):
    now = datetime.now(UTC)
    with open_ledger(load_settings()) as ledger, ledger.write() as db:
        for user in users:
            message = Message(
                Place("slack", "C1", thread or user), thread or user, Person(user), text, now
            )
            record = records.add(db, message, Kind.DIRECT)
            records.store_reply(db, record.id, ANSWER, now, state=State.POSTED)


def test_an_empty_installation_has_a_status_and_nothing_else():
    assert "Nothing is indexed yet" in run("status")
    assert (status()["questions"], status()["documents"]) == (0, 0)
    for arguments in (("backup", "b.zip"), ("forget", "U1")):
        with pytest.raises(UsageError, match="CITEDESK_DATA_DIR"):
            run(*arguments)
    with pytest.raises(UsageError, match="CITEDESK_DATABASE_URL"):
        run("migrate")
    with pytest.raises(UsageError, match="No chat tokens"):
        run("serve")
    assert not has_ledger(load_settings())


def test_backup_forget_restore_and_undo(sample_data_dir, tmp_path, monkeypatch):
    answered("U1", "U2")
    assert "2 answered" in run("status")
    assert "2 questions" in run("backup", "b.zip")
    assert "1 question," in run("forget", "<@U1>")
    assert "Nothing is stored" in run("forget", "U1")
    assert "before-restore.zip" in run("restore", "b.zip")
    assert status()["questions"] == 2
    run("restore", str(sample_data_dir / "before-restore.zip"))
    assert status()["questions"] == 1
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "new machine"))
    assert "citedesk ingest" in run("restore", "b.zip")
    assert (status()["questions"], len(open_catalog(load_settings()).specs())) == (2, 1)


def damage(path, start):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100)


def sources():
    return set(open_catalog(load_settings()).specs())


@pytest.mark.parametrize("start", [0, 3 * 4096])
def test_restore_sets_a_damaged_ledger_aside(sample_data_dir, start):
    answered("U1", "U2")
    run("backup", "b.zip")
    damage(path := ledger_path(load_settings()), start)
    damaged = path.read_bytes()
    Path("cut.zip").write_bytes(Path("b.zip").read_bytes()[:900])
    with pytest.raises(UsageError, match="unchanged"):
        run("restore", "cut.zip")
    assert path.read_bytes() == damaged
    said = run("restore", "b.zip")
    (aside,) = sample_data_dir.glob("*.damaged-*")
    assert aside.name in said and aside.read_bytes() == damaged
    assert status()["questions"] == 2


def test_a_running_bot_follows_to_the_restored_ledger(sample_data_dir):
    answered("U1")
    run("backup", "b.zip")
    with open_ledger(load_settings()) as serving:
        # From another process, since closing a file gives up this one's locks on it.
        spoil = "dd if=/dev/zero bs=4096 seek=3 count=1 conv=notrunc status=none"
        subprocess.run([*spoil.split(), f"of={serving.path}"], check=True)
        restore = [sys.executable, "-m", "citedesk", "restore", "b.zip"]
        assert b"set aside" in subprocess.check_output(restore)
        with serving.write() as db:
            message = Message(Place("slack", "C1", "t"), "m", Person("U2"), "?", datetime.now(UTC))
            records.add(db, message, Kind.DIRECT)
    with open_ledger(load_settings()) as ledger, ledger.read() as db:
        assert db.scalars(select(questions.c.user_id)).all() == ["U1", "U2"]


@pytest.mark.parametrize("synced", [False, True])
def test_undoing_a_foreign_restore_leaves_nothing_of_it(index_pages, tmp_path, monkeypatch, synced):
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "theirs"))
    index_pages({"zebra.md": "# Zebras\n\nZebras are fed at noon."}, "zoo")
    index_pages({"plan.md": "# Plan\n\nWe open in May."}, "other/docs", internal=True)
    with open_ledger(load_settings()) as ledger, ledger.write() as db:
        message = Message(Place("slack", "C9", "t"), "m", Person("U9"), "?", datetime.now(UTC))
        records.add(db, message, Kind.DIRECT)
        marks.pause(db, marks.EVERYWHERE, message.sent_at)
    run("backup", "theirs.zip")
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(data := tmp_path / "data"))
    index = index_pages({"refunds.md": "# Refunds\n\nRefunds take 7 days."})
    before = export_state(open_store(load_settings()))
    assert "next sync to read: zoo" in run("restore", "theirs.zip")
    if synced:
        run("ingest")
        assert index.view().document("zoo", "zebra.md")
    assert "removed again: zoo" in run("restore", str(data / "before-restore.zip"))
    assert sources() == {"docs"}
    assert synced or export_state(open_store(load_settings())) == before
    assert not index.view().document("zoo", "zebra.md")
    if synced:
        run("ingest")
    assert index.view().document("docs", "refunds.md")
    with open_ledger(load_settings()) as ledger, ledger.read() as db:
        assert (transfer.count_questions(db), marks.paused_channels(db)) == (0, [])


def test_a_removed_source_stays_removed(index_pages):
    index_pages({"zebra.md": "# Zebras\n\nZebras are fed at noon."}, "zoo")
    index_pages({"refunds.md": "# Refunds\n\nRefunds take 7 days."})
    run("backup", "b.zip")
    run("sources", "remove", "zoo")
    assert "stay removed until you add them: zoo" in run("restore", "b.zip")
    assert sources() == {"docs"}


def test_forget_reaches_every_file_of_the_data_folder(sample_data_dir):
    secret = "Is my zebra insured?"
    for n in range(8):
        answered(*(f"U{n}X{m}" for m in range(10)))
        answered("UGONE", text=f"{secret} {n}", thread=f"t{n}")
    answered("UKEPT", text="Can @UGONE or @UGONE2 help?")
    run("backup", "b.zip")
    damage(ledger_path(load_settings()), 0)
    for backup in ("b.zip", "b.zip", sample_data_dir / "before-restore.zip"):
        run("restore", str(backup))
    assert len(files_holding(sample_data_dir, secret)) == 4
    assert "Nothing is stored" in run("forget", "UMISTYPED")
    assert len(files_holding(sample_data_dir, secret)) == 4
    assert "8 questions" in run("forget", "UGONE")
    assert files_holding(sample_data_dir, secret, "UGONE ", 'UGONE"') == []
    run("restore", str(sample_data_dir / "before-undo.zip"))
    assert status()["questions"] == 81
    assert files_holding(sample_data_dir, "Can @someone or @UGONE2 help?")


@pytest.mark.full
def test_one_command_moves_to_the_servers(
    sample_data_dir, empty_database_url, chroma_server, tmp_path, monkeypatch
):
    answered("U1", "U2")
    before = status()
    monkeypatch.setenv("CITEDESK_DATABASE_URL", empty_database_url)
    monkeypatch.setenv("CITEDESK_CHROMA_URL", chroma_server.url)
    with serving_lock(load_settings()), pytest.raises(CitedeskError, match="Stop it first"):
        run("migrate")
    assert "Moved 2 questions" in run("migrate")
    with pytest.raises(CitedeskError, match="already holds"):
        run("migrate")
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(tmp_path / "another replica"))
    answered("U3")
    assert (status()["questions"], status()["documents"]) == (3, before["documents"])
    assert "7 days" in run("ask", "How many days do I have to ask for a refund?")
    run("forget", "U1")
    monkeypatch.setenv("CITEDESK_DATA_DIR", str(sample_data_dir))
    run("forget", "U2")
    with Ledger.at_path(ledger_path(load_settings())) as left_behind, left_behind.read() as db:
        assert db.scalars(select(questions.c.user_id)).all() == ["U1"]
