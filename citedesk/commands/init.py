import sys
from collections.abc import Callable
from pathlib import Path

import typer

from rag.errors import UsageError

ENV_FILE = Path(".env")


def init() -> None:
    """Ask for the help center's address and the tokens, and write them to .env."""
    from bots.discord.invite import invite_link
    from bots.slack.manifest import create_app_link, manifest
    from citedesk.settings.env_file import read_env_file

    values = read_env_file(ENV_FILE)
    typer.echo("Press Enter to skip a question, or to keep what .env already has.\n", err=True)
    _ask(values, "CITEDESK_SOURCES", "Your help center's address, or a folder", _check_sources)

    typer.echo(
        f"\nFor Slack, create and install the app from here:\n{create_app_link(manifest())}\n"
    )
    _ask(values, "SLACK_BOT_TOKEN", "Slack bot token (OAuth & Permissions)", _prefix("xoxb-"))
    if values.get("SLACK_BOT_TOKEN"):
        where = "Basic Information, with the scope connections:write"
        _ask(values, "SLACK_APP_TOKEN", f"Slack app-level token ({where})", _prefix("xapp-"))

    typer.echo("\nFor Discord, create an application: https://discord.com/developers/applications")
    _ask(values, "DISCORD_TOKEN", "Discord bot token (Bot > Reset Token)", invite_link)
    if token := values.get("DISCORD_TOKEN"):
        typer.echo(f"Invite the bot to your server:\n{invite_link(token)}\n")

    if token or values.get("SLACK_BOT_TOKEN"):
        _ask(values, "CITEDESK_ADMINS", "Admins' user ids, separated by commas", str)
    typer.echo("Next: `citedesk doctor` checks the set-up, and `citedesk start` runs the bot.")


def _ask(values: dict[str, str], name: str, label: str, check: Callable[[str], object]) -> None:
    """Each answer is saved at once, so that an interruption loses none."""
    from citedesk.settings import load_settings
    from citedesk.settings.env_file import update_env_file

    secret = name.endswith("_TOKEN")
    if values.get(name):
        label += " [set]" if secret else f" [{values[name]}]"
    while answer := _read(label, secret=secret):
        # Without spaces a list needs no quotes, which not every reader of .env removes.
        answer = ",".join(part.strip() for part in answer.split(","))
        try:
            check(answer)
            load_settings({name: answer}, env_file=None)
        except UsageError as error:
            if not sys.stdin.isatty():
                raise
            typer.echo(error, err=True)
            continue
        update_env_file(ENV_FILE, {name: answer})
        values[name] = answer
        typer.echo(f"Saved {name} in {ENV_FILE}.", err=True)
        return


def _read(label: str, *, secret: bool) -> str:
    if sys.stdin.isatty():
        answer = typer.prompt(label, default="", show_default=False, hide_input=secret, err=True)
    else:
        typer.echo(f"{label}:", err=True)
        answer = sys.stdin.readline()
    return str(answer).strip().strip("\"'")


def _check_sources(text: str) -> None:
    from ingestion.sources.spec import parse_source

    for source in filter(str.strip, text.split(",")):
        parse_source(source)


def _prefix(prefix: str) -> Callable[[str], None]:
    def check(token: str) -> None:
        if not token.startswith(prefix):
            raise UsageError(f"This Slack token starts with {prefix}. Copy it again.")

    return check
