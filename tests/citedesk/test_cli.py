import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from citedesk.logs import hide_secrets, remember_secrets


def test_help_loads_no_heavy_library():
    code = "import sys, citedesk.cli as cli; cli.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "citedesk.commands.serve" in loaded
    assert not {"pydantic", "numpy", "sqlalchemy", "chromadb", "langgraph"} & set(loaded)


def test_piped_output_is_utf_8_in_any_locale():
    command = [sys.executable, "-m", "citedesk", "ask", "--json", "안녕하세요"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "안녕하세요" in json.loads(output.decode("utf-8"))["text"]


def test_a_wrong_setting_is_one_line_and_status_2(cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_INGEST_AT", "25:00")
    ran = cli("status")
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert "CITEDESK_INGEST_AT: write it as HH:MM" in ran.err


def test_an_unexpected_error_shows_a_traceback_only_with_debug(cli, monkeypatch):
    def explode(settings):
        raise RuntimeError("broken with sk-0123456789")

    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    monkeypatch.setattr("citedesk.wiring.index.index_status", explode)
    ran = cli("status")
    assert ran.status == 1
    assert ran.err.startswith("citedesk: RuntimeError: broken with [secret]\nRun it again")
    ran = cli("status", "--debug")
    assert ran.status == 1
    assert "Traceback" in ran.err
    assert "sk-0123456789" not in ran.err


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("sent xoxb-1234-abcd twice: xoxb-1234-abcd", "sent [secret] twice: [secret]"),
        ("postgresql://bot:p@ss@db/x is down", "postgresql://bot:[secret]@db/x is down"),
        ("none of http://host:80/a@b is secret", "none of http://host:80/a@b is secret"),
    ],
)
def test_secrets_are_hidden(text, shown):
    remember_secrets(["xoxb-1234-abcd", "none"])
    assert hide_secrets(text) == shown


def test_a_full_disk_is_named_with_its_fix(cli, monkeypatch):
    monkeypatch.setattr(
        "citedesk.settings.load_settings", lambda: Path("/dev/full").write_text("x")
    )
    ran = cli("status")
    assert ran.status == 1
    assert ran.err.startswith("citedesk: The disk is full. Free some space")
