import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text

from bots.ledger.database import Ledger, LedgerError
from bots.ledger.tables import metadata
from rag.errors import CitedeskError


def test_migrations_build_the_declared_tables(ledger):
    found = inspect(ledger.engine)
    for name, table in metadata.tables.items():
        columns = {(column["name"], column["nullable"]) for column in found.get_columns(name)}
        assert columns == {(column.name, column.nullable) for column in table.columns}, name
        indexes = {index["name"] for index in found.get_indexes(name)}
        assert indexes >= {index.name for index in table.indexes}, name


def test_several_may_open_a_new_database_at_once(reopen_ledger):
    with ThreadPoolExecutor(4) as pool:
        ledgers = list(pool.map(lambda _: reopen_ledger(), range(4)))
    with ledgers[0].read() as db:
        assert db.scalar(text("SELECT count(*) FROM ledger_version")) == 1


def test_a_newer_schema_is_refused(ledger, reopen_ledger):
    with ledger.write() as db:
        db.execute(text("UPDATE ledger_version SET version_num = '9999'"))
    with pytest.raises(CitedeskError, match=r"schema 9999.*Upgrade citedesk"):
        reopen_ledger()


def test_a_current_ledger_opens_without_alembic(tmp_path):
    Ledger.at_path(tmp_path / "ledger").close()
    script = (
        "import pathlib, sys; from bots.ledger.database import Ledger;"
        "Ledger.at_path(pathlib.Path('ledger')); sys.exit('alembic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_damaged_file_is_named(tmp_path):
    path = tmp_path / "ledger"
    path.write_text("not a database, " * 100)
    with pytest.raises(LedgerError, match=f"not a database. Check {path}"):
        Ledger.at_path(path)
