import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import typer

from rag.errors import UsageError

ENV_FILE = Path(".env")
MANIFEST_FILE = Path("slack-manifest.yaml")
MANIFEST_HEADER = "# Written by `citedesk init`. Paste it into Slack as the app's manifest.\n"
PEOPLE = {
    "CITEDESK_ADMINS": "Admins' user ids, separated by commas",
    "CITEDESK_STAFF": "Staff's user, group or role ids, separated by commas",
    "CITEDESK_STAFF_CHANNEL": "The id of the staff's channel, for hand-offs and alerts",
    "CITEDESK_HANDOFF": "The id of the Slack group or Discord role to ping for a human",
}


def init() -> None:
    """Ask for the bot's name, docs, tokens and people; write .env, citedesk.toml and a manifest."""
    from citedesk.settings.env_file import read_env_file

    values = read_env_file(ENV_FILE)
    typer.echo("Press Enter to skip a question, or to keep what is set.\n", err=True)
    if sys.stdin.isatty():
        steps = [_identity, _sources, _addresses, _languages, _slack_app, _tokens, _people]
    else:  # Scripts rely on the places of the sources, the tokens and the admins.
        steps = [_sources, _tokens, _people, _identity, _addresses, _languages, _slack_app]
    for step in steps:
        step(values)
    typer.echo("Next: `citedesk doctor` checks the set-up, and `citedesk start` runs the bot.")


def _identity(values: dict[str, str]) -> None:
    from citedesk.settings.config_file import read_bot, update_table

    def save(key: str, answer: str) -> None:
        update_table(config, ("bot",), {key: answer})
        typer.echo(f"Saved the {key} in {config}.", err=True)

    bot = read_bot(config := _config(values))
    _ask("The bot's name", bot.name, partial(save, "name"))
    _ask("Your company's name", bot.company, partial(save, "company"))


def _sources(values: dict[str, str]) -> None:
    from ingestion.sources.spec import parse_source

    def check(text: str) -> None:
        for source in filter(str.strip, text.split(",")):
            parse_source(source)

    _ask_setting(values, "CITEDESK_SOURCES", "Your help center's address, or a folder", check)


def _addresses(values: dict[str, str]) -> None:
    from ingestion.sources.spec import kind_of

    for source in map(str.strip, values.get("CITEDESK_SOURCES", "").split(",")):
        if source and kind_of(source) == "folder":
            label = f"The public address of {source}, for links in answers"
            _ask(label, "", partial(_save_address, source, _config(values)))


def _save_address(folder: str, config: Path, address: str) -> None:
    """A table overrules what is remembered of the source, so it takes over those options."""
    from citedesk.settings import load_settings
    from citedesk.settings.config_file import update_table
    from citedesk.wiring.index import open_catalog
    from ingestion.sources.spec import parse_source

    if "://" not in address and "." in address.partition("/")[0].strip("."):
        address = f"https://{address}"
    table: dict[str, object] = {"base_url": parse_source(folder, base_url=address).base_url}
    settings = load_settings({**os.environ, "CITEDESK_SOURCES": folder})
    spec = (catalog := open_catalog(settings)).named(folder)
    if spec.name not in catalog.declared:
        location = Path(spec.location)
        with suppress(ValueError):
            location = location.relative_to(config.parent.absolute())
        options = {"internal": spec.internal, "include": spec.include, "exclude": spec.exclude}
        table = {"location": str(location), **table, **{k: v for k, v in options.items() if v}}
    update_table(config, ("sources", spec.name), table)
    typer.echo(f"Saved the address in {config}.", err=True)


def _languages(values: dict[str, str]) -> None:
    from rag.models.encoders import MULTILINGUAL_EMBEDDER
    from rag.text.language import parse_language

    setting = "CITEDESK_EMBEDDING_MODEL"

    def save(answer: str) -> None:
        chosen = set(map(parse_language, answer.replace(",", " ").split()))
        # Unset, the docs' own language chooses.
        wanted, current = MULTILINGUAL_EMBEDDER if chosen - {"en"} else "", values.get(setting, "")
        if current not in ("", MULTILINGUAL_EMBEDDER):
            typer.echo(f"{setting} names a model of your own, which is kept.", err=True)
        elif wanted != current:
            _save_setting(values, setting, wanted)

    _ask("The languages that your customers write in, such as en, ko", "", save)


def _slack_app(values: dict[str, str]) -> None:
    import yaml

    from bots.slack.manifest import create_app_link, handle_for, manifest
    from citedesk.files import write_file
    from citedesk.settings.config_file import read_bot
    from rag.text.decoding import read_text

    written = read_text(MANIFEST_FILE) if MANIFEST_FILE.is_file() else MANIFEST_HEADER
    is_agent = "agent_view:" in written

    def choose(answer: str) -> None:
        nonlocal is_agent
        if answer.lower() not in ("y", "yes", "n", "no"):
            raise UsageError("Answer yes or no.")
        is_agent = answer.lower().startswith("y")

    label = "Make the Slack app an agent? It gets Slack's own prompts, but guests cannot use it"
    _ask(label, "yes" if is_agent else "no", choose)
    name = read_bot(_config(values)).name
    app = manifest(name, agent=is_agent)
    if written.startswith(MANIFEST_HEADER):
        text = yaml.safe_dump(app, allow_unicode=True, sort_keys=False)
        write_file(MANIFEST_FILE, MANIFEST_HEADER + text)
    else:
        typer.echo(f"{MANIFEST_FILE} is your own, so it is left as it is.", err=True)
    typer.echo(
        f"\nFor Slack, create the app from this link and install it:\n{create_app_link(app)}"
    )
    if name and handle_for(name) != name:
        typer.echo(f"A manifest allows only plain Latin letters after the @: @{handle_for(name)}.")


def _tokens(values: dict[str, str]) -> None:
    from bots.discord.invite import invite_link

    ask = partial(_ask_setting, values)
    ask("SLACK_BOT_TOKEN", "Slack bot token (OAuth & Permissions)", _prefix("xoxb-"))
    if values.get("SLACK_BOT_TOKEN"):
        where = "Basic Information, with the scope connections:write"
        ask("SLACK_APP_TOKEN", f"Slack app-level token ({where})", _prefix("xapp-"))

    typer.echo("\nFor Discord, create an application: https://discord.com/developers/applications")
    ask("DISCORD_TOKEN", "Discord bot token (Bot > Reset Token)", invite_link)
    if token := values.get("DISCORD_TOKEN"):
        typer.echo(f"Invite the bot to your server:\n{invite_link(token)}\n")


def _people(values: dict[str, str]) -> None:
    if values.get("DISCORD_TOKEN") or values.get("SLACK_BOT_TOKEN"):
        for name, label in PEOPLE.items():
            _ask_setting(values, name, label, str)


def _config(values: dict[str, str]) -> Path:
    from citedesk.settings import load_settings

    name = "CITEDESK_CONFIG"
    return load_settings({name: os.environ.get(name, values.get(name, ""))}, env_file=None).config


def _ask_setting(
    values: dict[str, str], name: str, label: str, check: Callable[[str], object]
) -> None:
    def save(answer: str) -> None:
        # Without spaces a list needs no quotes, which not every reader of .env removes.
        answer = ",".join(part.strip() for part in answer.split(","))
        check(answer)
        _save_setting(values, name, answer)

    secret, current = name.endswith("_TOKEN"), values.get(name, "")
    _ask(label, "set" if secret and current else current, save, secret=secret)


def _save_setting(values: dict[str, str], name: str, value: str) -> None:
    from citedesk.settings import load_settings
    from citedesk.settings.env_file import update_env_file

    load_settings({name: value}, env_file=None)
    update_env_file(ENV_FILE, {name: value})
    values[name] = value
    typer.echo(f"Saved {name} in {ENV_FILE}.", err=True)


def _ask(label: str, current: str, save: Callable[[str], None], *, secret: bool = False) -> None:
    """Each answer is saved at once, so that an interruption loses none."""
    while answer := _read(f"{label} [{current}]" if current else label, secret=secret):
        try:
            save(answer)
            return
        except UsageError as error:
            if not sys.stdin.isatty():
                raise
            typer.echo(error, err=True)


def _read(label: str, *, secret: bool) -> str:
    if sys.stdin.isatty():
        answer = typer.prompt(label, default="", show_default=False, hide_input=secret, err=True)
    else:
        typer.echo(f"{label}:", err=True)
        answer = sys.stdin.readline()
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", answer.strip())


def _prefix(prefix: str) -> Callable[[str], None]:
    def check(token: str) -> None:
        if not token.startswith(prefix):
            raise UsageError(f"This Slack token starts with {prefix}. Copy it again.")

    return check
