import shutil
from pathlib import Path

import pytest

from citedesk import readiness
from citedesk.readiness import HOUR, MINUTE, check_folder, readiness_checks, results
from citedesk.settings import load_settings
from citedesk.wiring.index import open_index
from citedesk.wiring.ledger import open_ledger
from rag.errors import CitedeskError
from tests.standins.openai import Call


class Probe:
    def __init__(self, settings, ledger, try_tools=None):
        self.now = 0
        self.checks = readiness_checks(
            settings.data_dir, ledger, open_index(settings), [], try_tools
        )

    async def failing(self, after=0):
        self.now += after
        parts = await results(self.checks, lambda: self.now)
        return {name for name, passed in parts.items() if not passed}


@pytest.fixture
def installation(sample_data_dir, monkeypatch):
    monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 60)
    with open_ledger(settings := load_settings()) as ledger:
        yield settings, ledger


async def test_a_deleted_data_folder_fails_everything_that_was_in_it(installation, caplog):
    probe = Probe(*installation)
    assert await probe.failing() == set()
    shutil.rmtree(installation[0].data_dir)
    for _ in range(2):
        assert await probe.failing() == {"ledger", "storage", "index"}
    assert caplog.text.count("ledger.sqlite3 is gone") == 1
    assert not installation[0].data_dir.exists()


async def test_damage_that_no_question_has_met_is_found(installation):
    settings, ledger = installation
    probe = Probe(settings, ledger)
    assert await probe.failing() == set()
    with ledger.read() as db:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'citations'"
        page = db.exec_driver_sql(query).scalar_one()
    ledger.engine.dispose()
    with ledger.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "integrity" in await probe.failing(after=6 * HOUR)


async def test_a_tool_call_is_tried_hourly_and_sooner_once_it_fails(installation, openai_server):
    model = openai_server.chat_model()
    probe = Probe(*installation, lambda: model.try_out(30, tools=True))
    works = Call("opening_hours", {"day": "Monday"}), "From 9."
    openai_server.script(*works, "I have no tools.", *works)
    assert await probe.failing() == await probe.failing(after=HOUR - 1) == set()
    assert len(openai_server.requests) == 2
    assert await probe.failing(after=1) == {"tools"}
    assert await probe.failing(after=MINUTE) == set()


def test_a_nearly_full_disk_is_named(monkeypatch):
    check_folder(Path())
    monkeypatch.setattr(readiness, "LEAST_FREE_MB", shutil.disk_usage(".").total // 2**20 + 1)
    with pytest.raises(CitedeskError, match=r"is full: \d+ MB are left.* Free some space"):
        check_folder(Path())
