import random
import shutil
from datetime import UTC, datetime

import pytest

from bots.contract import Message, Person, Place
from bots.ledger import records, transfer
from bots.ledger.database import DamagedLedgerError, Ledger, LedgerError
from bots.ledger.tables import Kind

PAGE = 4096


def ask(ledger, *users, text="Refunds? " * 50):
    with ledger.write() as db:
        for user in users:
            message = Message(Place("slack", "C1", ""), user, Person(user), text, datetime.now(UTC))
            records.add(db, message, Kind.DIRECT)


def count(ledger):
    with ledger.read() as db:
        return transfer.count_questions(db)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "odd ?#% name" / "ledger.sqlite3"
    with Ledger.at_path(path) as ledger:
        ask(ledger, *(f"U{n}" for n in range(20)))
    return path


async def test_a_sound_ledger_passes_both_checks(ledger):
    ask(ledger, "U1")
    await ledger.probe()
    ledger.verify()
    assert count(ledger) == 1


def test_damage_to_the_header_or_any_page_is_found(path):
    sound, noise = path.read_bytes(), random.Random(1)
    spans = [(0, 16), (44, 4), *((start, PAGE) for start in range(0, len(sound), PAGE))]
    for start, size in spans:
        path.write_bytes(sound[:start] + noise.randbytes(size) + sound[start + size :])
        with pytest.raises(DamagedLedgerError, match="restore"), Ledger.at_path(path) as ledger:
            ledger.verify()


def test_a_garbled_value_is_found(path):
    path.write_bytes(path.read_bytes().replace(b"Refunds?", b"\xff" * 8, 1))
    with pytest.raises(DamagedLedgerError) as raised, Ledger.at_path(path) as ledger:
        ledger.verify()
    assert "Refunds" not in str(raised.value)


async def test_the_probe_remembers_damage_that_a_question_met(path):
    sound = path.read_bytes()
    start = sound.rindex(b"Refunds?") // PAGE * PAGE
    path.write_bytes(sound[:start] + bytes(PAGE) + sound[start + PAGE :])
    with Ledger.at_path(path) as ledger:
        with pytest.raises(DamagedLedgerError):
            ask(ledger, "UNEW")
        with pytest.raises(DamagedLedgerError):
            await ledger.probe()


async def test_nothing_is_written_to_a_deleted_file(path):
    with Ledger.at_path(path) as ledger:
        await ledger.probe()
        shutil.rmtree(path.parent)
        path.parent.mkdir()
        with pytest.raises(LedgerError, match="is gone"):
            ask(ledger, "ULOST")
        with pytest.raises(LedgerError, match="is gone"):
            await ledger.probe()
        ledger.drop_deleted_text()
        assert not list(path.parent.iterdir())
        with Ledger.at_path(path) as replacement:
            await ledger.probe()
            ask(ledger, "UKEPT")
            assert count(replacement) == 1


def test_a_full_disk_is_named_and_loses_nothing(path):
    with Ledger.at_path(path) as ledger:
        with ledger.read() as db:
            db.exec_driver_sql("PRAGMA max_page_count=1")
        with pytest.raises(LedgerError, match=r"disk is full\. Free some space"):
            ask(ledger, "UNEW", text="long " * 9000)
        assert count(ledger) == 20
