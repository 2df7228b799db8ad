from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from citedesk.settings import load_settings, misspelt_settings
from citedesk.settings.config_file import read_section
from citedesk.settings.env_file import read_env_file, update_env_file
from rag.errors import UsageError

ENV = Path(".env")


def test_the_environment_wins_and_empty_counts_as_unset():
    ENV.write_text("CITEDESK_INGEST_AT=05:00\nCITEDESK_ADMINS= U1, U2 ,\nCITEDESK_HEALTH_PORT=\n")
    loaded = load_settings({"CITEDESK_INGEST_AT": "06:30"})
    assert (loaded.ingest_at, loaded.admins, loaded.health_port) == ("06:30", ("U1", "U2"), None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_env_and_toml_as_windows_saves_them(encoding):
    ENV.write_bytes("CITEDESK_SOURCES=도움말 문서\r\n".encode(encoding))
    toml = Path("citedesk.toml")
    toml.write_bytes('[tools]\r\nname = "대피소 찾기"\r\n'.encode(encoding))
    assert load_settings({}).sources == ("도움말 문서",)
    assert read_section(toml, "tools", dict[str, str]) == {"name": "대피소 찾기"}


@pytest.mark.parametrize("line", ["xoxb-pasted-alone", "DISCORD_TOKEN: xoxb", 'A="xoxb'])
def test_a_bad_line_is_named_but_not_shown(line):
    ENV.write_text(f"A=1\n\n{line}\n")
    with pytest.raises(UsageError, match=r"^\.env, line 3: write it as NAME=value\.$"):
        load_settings({})


def test_misspelt_names_get_a_suggestion():
    ENV.write_text("SLACK_BOT_TOKN=x\nPOSTGRES_PASSWORD=x\n")
    assert misspelt_settings({"CITEDESK_SOURCE": "docs", "HOME": "/"}) == {
        "CITEDESK_SOURCE": "CITEDESK_SOURCES",
        "SLACK_BOT_TOKN": "SLACK_BOT_TOKEN",
    }


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ab '\"\\#$={}한,", max_size=12))
def test_a_written_value_reads_back_and_leaves_the_other_lines(value):
    ENV.write_text("# mine\nA=old\nB=kept")
    update_env_file(ENV, {"A": value})
    assert read_env_file(ENV) == {"A": value, "B": "kept"}
    first, written, last = ENV.read_text().splitlines()
    assert (first, last) == ("# mine", "B=kept")
    as_kubectl_passes_it = {"CITEDESK_MODEL": written.removeprefix("A=")}
    assert load_settings(as_kubectl_passes_it).model == (value.strip() or None)


def test_a_file_from_windows_can_be_changed():
    ENV.write_text("# 도움말 문서\r\nA=old\r\n", "utf-16")
    update_env_file(ENV, {"B": "new"})
    assert read_env_file(ENV) == {"A": "old", "B": "new"}


@pytest.mark.parametrize("passed", ["'U111, U222'", '"U111, U222"', "U111, U222"])
def test_quotes_that_kubectl_keeps_are_removed(passed):
    assert load_settings({"CITEDESK_ADMINS": passed}).admins == ("U111", "U222")


def test_an_unknown_table_is_refused():
    Path("citedesk.toml").write_text("[channel.C1]\nmode = 'off'\n")
    with pytest.raises(UsageError, match=r"unknown table \[channel\]"):
        read_section(Path("citedesk.toml"), "channels", dict[str, str])
