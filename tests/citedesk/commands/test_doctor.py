import asyncio
from pathlib import Path

from tests.standins.chat import environment
from tests.standins.openai import Status


def failures(ran):
    return [line for line in ran.out.splitlines() if line.startswith("fail")]


def use(monkeypatch, settings):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


async def test_a_sound_setup_passes(
    cli, sample_data_dir, openai_server, slack, discord, monkeypatch
):
    use(monkeypatch, environment(slack, discord) | openai_server.environment)
    openai_server.script("OK")
    ran = await asyncio.to_thread(cli, "doctor")
    assert (ran.status, failures(ran)) == (0, [])
    for subject in ("Index: 21 documents", "Chat model", "Slack", "Discord"):
        assert f"ok    {subject}" in ran.out


async def test_every_fault_is_named_with_its_fix(cli, openai_server, slack, discord, monkeypatch):
    use(monkeypatch, environment(slack, discord) | openai_server.environment)
    use(monkeypatch, {"CITEDESK_ADMIN": "U1", "DISCORD_TOKEN": "MTIz.wrong.token"})
    slack.scopes.remove("chat:write")
    openai_server.script(Status(401))
    Path("citedesk.toml").write_text('[channels.42]\nmode = "auto"\ninternal_sources = ["wiki"]\n')
    ran = await asyncio.to_thread(cli, "doctor")
    assert ran.status == 1
    failed = "\n".join(failures(ran))
    for fix in (
        "Did you mean CITEDESK_ADMINS?",
        "wiki, which is no source",
        "CITEDESK_DISCORD_MESSAGE_CONTENT",
        "citedesk ingest SOURCE",
        "OPENAI_API_KEY",
        "chat:write",
        "DISCORD_TOKEN",
    ):
        assert fix in failed
    assert "wrong.token" not in ran.out + ran.err


def test_a_data_folder_that_is_a_file(cli, monkeypatch):
    Path("taken").touch()
    monkeypatch.setenv("CITEDESK_DATA_DIR", "taken")
    assert any("Set CITEDESK_DATA_DIR" in line for line in failures(cli("doctor")))


def test_a_mistaken_source_is_named_but_fails_nothing(cli):
    Path("docs").mkdir()
    Path("docs/refunds.md").write_text("# Refunds\n\nAsk within 7 days.")
    Path("empty").mkdir()
    assert (cli("ingest", "docs").status, cli("ingest", "empty").status) == (0, 1)
    ran = cli("doctor")
    assert failures(ran) == []
    assert "note  Last sync" in ran.out and "empty" in ran.out


def test_all_wrong_settings_are_named_at_once(cli, monkeypatch):
    use(monkeypatch, {"CITEDESK_INGEST_AT": "4am", "CITEDESK_TIMEZONE": "Seoul"})
    ran = cli("doctor")
    assert ran.status == 2
    assert "CITEDESK_INGEST_AT" in ran.err and "CITEDESK_TIMEZONE" in ran.err


async def test_staff_who_cannot_be_reached_fail_and_a_new_scope_is_a_note(
    cli, sample_data_dir, slack, monkeypatch
):
    use(monkeypatch, environment(slack))
    slack.closed_channels = {slack.STAFF_CHANNEL}
    slack.scopes -= {"mpim:history"}
    ran = await asyncio.to_thread(cli, "doctor")
    (failure,) = failures(ran)
    assert slack.STAFF_CHANNEL in failure
    assert any(line.startswith("note") and "mpim:history" in line for line in ran.out.splitlines())


def test_a_model_that_calls_no_tool_fails_where_tools_are_set(
    cli, sample_data_dir, openai_server, monkeypatch
):
    example = Path(__file__).parents[3] / "examples" / "order-status" / "citedesk.toml"
    use(monkeypatch, openai_server.environment | {"CITEDESK_CONFIG": str(example)})
    openai_server.default = "OK"
    (failure,) = failures(cli("doctor"))
    assert failure.startswith("fail  Tools: The model called no tool.")


def test_a_damaged_ledger_fails(cli, sample_data_dir):
    (sample_data_dir / "ledger.sqlite3").write_bytes(b"not a database" * 400)
    (failure,) = failures(cli("doctor"))
    assert "citedesk restore" in failure
