import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from bots.contract import Message, Person, Place
from bots.ledger import records
from bots.ledger.tables import Kind, State
from citedesk.cli import build_app
from citedesk.settings import load_settings
from citedesk.wiring.index import open_catalog
from citedesk.wiring.ledger import has_ledger, open_ledger, serving_lock
from rag.errors import CitedeskError, UsageError
from tests.bots.desk.office import ANSWER


def run(*arguments):
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).stdout


def status():
    return json.loads(run("status", "--json"))


def answered(*users):
    now = datetime.now(UTC)
    with open_ledger(load_settings()) as ledger, ledger.write() as db:
        for user in users:
            message = Message(Place("slack", "C1", user), user, Person(user), "Refunds?", now)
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
