import base64
from pathlib import Path

from citedesk.settings import load_settings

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
