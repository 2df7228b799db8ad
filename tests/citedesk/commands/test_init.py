import base64
import getpass
import io
from pathlib import Path

import yaml

from bots.slack.manifest import create_app_link, manifest
from citedesk.settings import load_settings
from citedesk.settings.config_file import read_bot
from citedesk.wiring.index import open_catalog
from rag.models.encoders import MULTILINGUAL_EMBEDDER

DISCORD_TOKEN = base64.b64encode(b"123456789012345678").decode() + ".abc.def"
ADDRESS = "https://help.shop.example/"


def test_writes_env_and_prints_both_links(cli):
    ran = cli("init", stdin=f"{ADDRESS}\nxoxb-1\nxapp-1\n{DISCORD_TOKEN}\nU1, U2\n")
    settings = load_settings()
    assert (ran.status, settings.sources, settings.admins) == (0, (ADDRESS,), ("U1", "U2"))
    assert sorted(settings.secrets()) == [DISCORD_TOKEN, "xapp-1", "xoxb-1"]
    assert "https://api.slack.com/apps?new_app=1&manifest_" in ran.out
    assert "authorize?client_id=123456789012345678&" in ran.out
    assert DISCORD_TOKEN not in ran.out + ran.err
    assert "CITEDESK_ADMINS=U1,U2\n" in Path(".env").read_text()
    assert Path(".env").stat().st_mode & 0o077 == 0


def test_a_second_run_keeps_what_is_there(cli):
    Path(".env").write_text("# ours\nCITEDESK_TIMEZONE=Asia/Seoul\nSLACK_BOT_TOKEN=xoxb-old\n")
    ran = cli("init", stdin="\n\nxapp-new\n")
    assert "xoxb-old" not in ran.out + ran.err
    assert Path(".env").read_text() == (
        "# ours\nCITEDESK_TIMEZONE=Asia/Seoul\nSLACK_BOT_TOKEN=xoxb-old\nSLACK_APP_TOKEN=xapp-new\n"
    )


def test_a_swapped_token_is_refused_and_earlier_answers_stay(cli):
    ran = cli("init", stdin=f"{ADDRESS}\nxapp-1\n")
    assert ran.status == 2
    assert "starts with xoxb-" in ran.err
    assert Path(".env").read_text() == f"CITEDESK_SOURCES={ADDRESS}\n"


def test_the_later_answers_go_where_they_belong(cli):
    Path("docs").mkdir()
    Path("citedesk.toml").write_text('# ours\n[bot.wording.en]\nthanks = "Any time!"\n')
    answers = ["docs", "xoxb-1", "xapp-1", "", "U1", "U2, S1", "C1", "S1"]
    answers += ['모시 "봇"', "Mossbird, Inc.", ADDRESS, "English, ko", "yes"]

    ran = cli("init", stdin="\n".join(answers))

    settings = load_settings()
    bot, [source] = read_bot(settings.config), open_catalog(settings).specs().values()
    app = yaml.safe_load(Path("slack-manifest.yaml").read_text("utf-8"))
    assert (settings.staff, settings.staff_channel, settings.handoff) == (
        ("U2", "S1"),
        ("C1",),
        ("S1",),
    )
    assert (bot.company, bot.wording) == ("Mossbird, Inc.", {"en": {"thanks": "Any time!"}})
    assert (source.name, source.base_url) == ("docs", ADDRESS)
    assert settings.embedding_model == MULTILINGUAL_EMBEDDER
    assert app == manifest('모시 "봇"', agent=True)
    assert create_app_link(app) in ran.out
    assert "# ours\n" in Path("citedesk.toml").read_text("utf-8")

    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert cli("init").status == 0
    assert {path: path.read_bytes() for path in before} == before


def test_an_address_keeps_a_remembered_folder_internal(cli):
    Path("docs").mkdir()
    cli("sources", "add", "docs", "--name", "team", "--internal", "--exclude", "old/*")
    cli("init", stdin=f"docs\n\n\n\n\n{ADDRESS}\n")
    [source] = open_catalog(load_settings()).specs().values()
    assert (source.name, source.internal, source.exclude) == ("team", True, ("old/*",))
    assert source.base_url == ADDRESS


def test_on_a_terminal_the_name_comes_first_and_a_bad_answer_is_asked_again(cli, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(io, "StringIO", Terminal)
    monkeypatch.setattr(getpass, "getpass", lambda *_, **__: "")
    ran = cli("init", stdin=f"{'x' * 36}\nMossy\n\n\nKlingon\nen\n\n\n\n")
    assert (ran.status, read_bot(Path("citedesk.toml")).name) == (0, "Mossy")
    assert "at most 35 characters" in ran.err and "no language klingon" in ran.err
    assert load_settings().embedding_model is None


def test_a_manifest_of_ones_own_is_not_overwritten(cli):
    Path("slack-manifest.yaml").write_text("mine: true\n")
    assert cli("init").status == 0
    assert Path("slack-manifest.yaml").read_text() == "mine: true\n"


def test_an_address_without_a_scheme_is_taken_as_https(cli):
    Path("docs").mkdir()
    assert cli("init", stdin="docs\n\n\n\n\nhelp.example.com/docs/\n").status == 0
    [source] = open_catalog(load_settings()).specs().values()
    assert source.base_url == "https://help.example.com/docs/"
