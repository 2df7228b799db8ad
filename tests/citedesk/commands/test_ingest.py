import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from citedesk.cli import build_app
from citedesk.settings import load_settings
from citedesk.wiring.index import index_status, open_index, sample_settings
from citedesk.wiring.sync import build_syncer
from rag.errors import CitedeskError, UsageError


def run(*arguments):
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)


def report(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def write(folder, count, start=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(start, count):
        (folder / f"{number}.md").write_text(f"# Page {number}\n\n## Part\n\nFact {number}.")


def visible(*internal):
    return set(open_index(load_settings()).view(frozenset(internal)).documents())


def test_the_report_and_the_remembered_source(tmp_path):
    write(tmp_path / "docs", 2)
    (tmp_path / "docs" / "logo.png").write_bytes(b"\x89PNG")
    first = report("ingest", "docs")
    counts = {"added": 2, "updated": 0, "removed": 0, "unchanged": 0, "embedded": 2}
    assert first.items() >= {"status": "ok", "documents": 2, "failed": [], **counts}.items()
    assert [skipped["id"] for skipped in first["skipped"]] == ["logo.png"]
    (tmp_path / "docs" / "0.md").unlink()
    again = run("ingest")
    assert again.exit_code == 0
    assert "Skipped logo.png: " in again.stdout
    assert "0 added, 0 updated, 1 removed, 1 unchanged" in again.stdout
    status = index_status(load_settings())
    assert "1 document, 1 passage" in status.summary
    assert json.dumps(status.to_json()).count(status.generation) == 2


def test_a_held_sync_exits_with_1_until_forced_and_can_be_rolled_back(tmp_path):
    write(tmp_path / "docs", 8)
    run("ingest", "docs")
    for number in range(6):
        (tmp_path / "docs" / f"{number}.md").unlink()
    held = run("ingest", "--json")
    assert (held.exit_code, json.loads(held.stdout)["status"]) == (1, "held")
    assert "--force" in held.stderr
    assert report("ingest", "--force")["documents"] == 2
    assert "8 documents" in run("rollback").stdout
    with pytest.raises(CitedeskError, match="no previous generation"):
        run("rollback")


def test_gaps_and_outdated_answers_follow_every_command_that_changes_the_index(
    tmp_path, monkeypatch
):
    seen = []
    monkeypatch.setattr("citedesk.sync_output.after_sync", lambda _: seen.append(len(visible())))
    write(tmp_path / "docs", 1)
    write(tmp_path / "more", 2)
    run("ingest", "docs", "more")
    run("sources", "remove", "more")
    run("rollback")
    assert seen == [3, 1, 1]


def test_documents_whose_source_is_gone_are_listed_until_removed(tmp_path):
    write(tmp_path / "docs", 1)
    (config := tmp_path / "citedesk.toml").write_text('[sources.docs]\nlocation = "docs"')
    run("ingest")
    config.unlink()
    assert "docs: still indexed (no longer a source)\n  1 document;" in run("sources").stdout
    assert report("sources", "remove", "docs")["removed"] == 1
    assert report("sources") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no source yet"),
        (["nowhere"], "no file or folder"),
        ([".", "--name", "approved"], "cannot name a source"),
        (["a", "b", "--name", "c"], "a single SOURCE"),
        (["--internal"], "need that SOURCE"),
        (["--page", "a.md"], "no source"),
    ],
)
def test_wrong_usage(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        run("ingest", *arguments)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("CITEDESK_INGEST_AT", "24:00", "HH:MM"),
        ("CITEDESK_TIMEZONE", "Mars/Olympus", "Asia/Seoul"),
        ("CITEDESK_CHROMA_URL", "http://127.0.0.1:1", "also needs CITEDESK_DATABASE_URL"),
    ],
)
def test_wrong_settings(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=cause):
        run("ingest")


def test_a_source_that_gives_nothing_fails_and_is_not_remembered(tmp_path):
    (tmp_path / "empty").mkdir()
    result = run("ingest", "empty")
    assert (result.exit_code, "No documents" in result.stderr) == (1, True)
    assert report("sources") == []


def test_a_folder_that_vanishes_keeps_its_documents(tmp_path):
    write(tmp_path / "docs", 2)
    run("ingest", "docs")
    (tmp_path / "docs").rename(tmp_path / "elsewhere")
    assert report("ingest").items() >= {"status": "failed", "documents": 2}.items()
    assert "Cannot read" in run("sources").stdout


def test_sources_are_added_listed_and_removed(tmp_path):
    write(tmp_path / "a" / "docs", 1)
    write(tmp_path / "b" / "docs", 7)
    run("sources", "add", "a/docs", "--base-url", "https://help.example.com")
    run("sources", "add", "b/docs", "--internal")
    assert "not synced yet" in run("sources").stdout
    run("ingest")
    listed = [(s["name"], s["documents"], s["status"], s["internal"]) for s in report("sources")]
    assert listed == [("docs", 1, "ok", False), ("docs-2", 7, "ok", True)]
    assert report("sources", "show", "docs")["pages"][0]["url"].startswith("https://help.example")
    assert "6.md: Page 6" in run("sources", "show", "b/docs").stdout
    assert report("sources", "remove", "docs-2").items() >= {"removed": 7, "documents": 1}.items()
    with pytest.raises(UsageError, match=r"The sources are: docs\."):
        run("sources", "remove", "docs-2")


def test_naming_a_source_again_keeps_its_options(tmp_path):
    write(tmp_path / "docs", 1)
    run("ingest", "docs")
    run("sources", "add", "docs", "--internal")
    assert visible() == set()
    run("ingest", "./docs/")
    assert (visible(), visible("docs")) == (set(), {("docs", "0.md")})
    run("ingest", "docs", "--public")
    assert visible() == {("docs", "0.md")}


def test_one_page(tmp_path):
    write(tmp_path / "docs", 1)
    run("ingest", "docs")
    write(tmp_path / "docs", 3)
    assert report("ingest", "--page", "2.md").items() >= {"added": 1, "documents": 2}.items()
    (tmp_path / "secret.md").write_text("Outside the folder.")
    assert report("ingest", "docs", "--page", "../secret.md")["status"] == "failed"


def test_declared_and_listed_sources(tmp_path, monkeypatch):
    write(tmp_path / "conf" / "wiki", 1)
    write(tmp_path / "docs", 1)
    config = tmp_path / "conf" / "citedesk.toml"
    config.write_text('[sources.staff]\nlocation = "wiki"')
    monkeypatch.setenv("CITEDESK_CONFIG", str(config))
    monkeypatch.setenv("CITEDESK_SOURCES", "docs, conf/wiki")
    assert report("ingest")["sources"] == {"staff": "ok", "docs": "ok"}
    config.write_text('[sources.staff]\nlocation = "wiki"\ninternal = true')
    assert visible() == {("docs", "0.md")}
    for name, origin in (("staff", "citedesk.toml"), ("docs", "CITEDESK_SOURCES")):
        with pytest.raises(UsageError, match=f"comes from {origin}"):
            run("sources", "remove", name)
    with pytest.raises(UsageError, match="Change it there"):
        run("ingest", "staff", "--public")
    config.write_text('[sources.staff]\nlocation = "wiki"\ninteral = true')
    with pytest.raises(UsageError, match=r"sources\.staff\.interal: there is no such option"):
        run("ingest")


def test_an_internal_source_stays_internal_when_its_table_is_lost(tmp_path, monkeypatch):
    write(tmp_path / "wiki", 1)
    (tmp_path / "citedesk.toml").write_text('[sources.wiki]\nlocation = "wiki"\ninternal = true')
    monkeypatch.setenv("CITEDESK_SOURCES", "wiki")
    run("ingest")
    (tmp_path / "citedesk.toml").unlink()
    run("ingest")
    assert visible() == set()
    run("ingest", "wiki")
    assert visible() == set()
    run("ingest", "wiki", "--public")
    assert visible() == {("wiki", "0.md")}


def test_the_sample_never_mixes_with_own_sources(tmp_path):
    write(tmp_path / "docs", 1)
    (tmp_path / "citedesk.toml").write_text('[sources.own]\nlocation = "docs"')
    run("ingest")
    sample = sample_settings(load_settings())
    assert list(build_syncer(sample).catalog.specs()) == ["help-center"]
    assert index_status(sample).generation is None


def test_an_unchanged_sync_loads_no_heavy_library_and_shows_bars_on_a_terminal(tmp_path):
    write(tmp_path / "docs", 2)
    run("ingest", "docs")
    script = (
        "import sys; from citedesk.cli import build_app;"
        "build_app(['ingest'])(['ingest'], standalone_mode=False);"
        "print({'chromadb', 'onnxruntime', 'sqlalchemy', 'langgraph'} & set(sys.modules))"
    )
    screen, terminal = pty.openpty()
    options = {
        "stdout": subprocess.PIPE,
        "stderr": terminal,
        "env": {**os.environ, "TERM": "xterm"},
    }
    with subprocess.Popen([sys.executable, "-c", script], **options) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while block := reader.read(4096):
                shown += block
        assert process.stdout.read().splitlines()[-1] == b"set()"
    assert b"Reading docs" in shown


def test_a_remembered_source_moves_into_the_config_file_under_another_name(tmp_path):
    write(tmp_path / "docs", 8)
    run("ingest", "docs")
    (tmp_path / "citedesk.toml").write_text('[sources.staff]\nlocation = "docs"\ninternal = true')
    moved = report("ingest")
    assert moved.items() >= {"status": "ok", "embedded": 0, "documents": 8}.items()
    run("rollback")
    assert visible() == set()
