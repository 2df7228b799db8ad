"""The checks of `citedesk doctor`."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from bots.chat.checks import Advice
from citedesk.readiness import check_folder
from citedesk.settings import Settings, misspelt_settings
from citedesk.wiring.answers import build_writer
from citedesk.wiring.branches import build_branches
from citedesk.wiring.channels import build_policy, read_team
from citedesk.wiring.chat_model import build_chat_model
from citedesk.wiring.desk import unowned_ids
from citedesk.wiring.index import index_status, open_catalog, open_index
from citedesk.wiring.ledger import has_ledger, open_ledger
from citedesk.wiring.platforms import build_platforms
from citedesk.wiring.search import build_searcher
from rag.errors import CitedeskError
from rag.exchange import Question
from rag.text.plurals import count_of

Level = Literal["ok", "note", "fail"]


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    level: Level
    text: str = ""


def examine(settings: Settings) -> Iterator[Finding]:
    """One failing check never keeps the others from running. A shared cause is named once."""
    checks: dict[str, Callable[[Settings], Iterator[Finding]]] = {
        "Settings": _settings,
        "Bot": _bot,
        "Channels": _channels,
        "Tools": _tools,
        "Storage": _storage,
        "Ledger": _ledger,
        "Index": _index,
        "Chat model": _models,
        "Chat": _platforms,
        "API": _api,
    }
    told = set()
    for subject, check in checks.items():
        try:
            yield from check(settings)
        except CitedeskError as error:
            if (text := str(error)) not in told:
                told.add(text)
                yield Finding(subject, "fail", text)


def _settings(settings: Settings) -> Iterator[Finding]:
    misspelt = misspelt_settings()
    for name, nearest in misspelt.items():
        yield Finding("Settings", "fail", f"{name} is not a setting. Did you mean {nearest}?")
    if not misspelt:
        yield Finding("Settings", "ok")
    if settings.has_chat_tokens and not settings.admins:
        yield Finding("Admins", "note", "Nobody can re-ingest or pause. Set CITEDESK_ADMINS.")
    if settings.has_chat_tokens and not settings.staff_channel:
        yield Finding("Alerts", "note", "Nobody is told of faults. Set CITEDESK_STAFF_CHANNEL.")


def _bot(settings: Settings) -> Iterator[Finding]:
    read_team(settings)  # Checks the whole table, then its hours.
    yield from ()


def _channels(settings: Settings) -> Iterator[Finding]:
    sources = open_catalog(settings).specs()
    for name, channel in build_policy(settings).channels.items():
        subject = f"Channel {name}"
        for source in sorted(channel.internal_sources - sources.keys()):
            fix = "`citedesk sources` lists the names."
            yield Finding(subject, "fail", f"It lists {source}, which is no source. {fix}")
        on_discord = settings.discord_token and (name.isdigit() or name == "default")
        if channel.mode == "auto" and on_discord and not settings.discord_message_content:
            fix = "Set CITEDESK_DISCORD_MESSAGE_CONTENT=true."
            yield Finding(subject, "fail", f"Auto mode on Discord needs message content. {fix}")


def _tools(settings: Settings) -> Iterator[Finding]:
    index, writer = open_index(settings), build_writer(settings)
    if build_branches(settings, build_searcher(settings, index), index, writer).tools:
        if writer:
            asyncio.run(writer.model.try_out(settings.deadline_seconds, tools=True))
        yield Finding("Tools", "ok")


def _storage(settings: Settings) -> Iterator[Finding]:
    folder = settings.data_dir
    check_folder(next(path for path in (folder, *folder.parents) if path.exists()))
    yield Finding("Storage", "ok", str(folder))


def _ledger(settings: Settings) -> Iterator[Finding]:
    if has_ledger(settings):
        with open_ledger(settings) as ledger:
            ledger.verify()
        yield Finding("Ledger", "ok")


def _index(settings: Settings) -> Iterator[Finding]:
    for overlap in open_catalog(settings).overlaps():
        yield Finding("Sources", "note", overlap)
    status = index_status(settings)
    if status.generation is None and open_catalog(settings).specs() and not status.last_sync:
        fix = "`citedesk start` or `citedesk ingest` will do it."
        yield Finding("Index", "note", f"The sources are not indexed yet. {fix}")
        return
    if (last := status.last_sync) and last.status != "ok":
        # A source that was mistyped, and so never remembered, leaves nothing to mend.
        forgotten = last.target and last.target not in open_catalog(settings).specs()
        level: Level = "note" if last.status == "partial" or forgotten else "fail"
        yield Finding("Last sync", level, last.summary.replace("\n", "\n      "))
    # A real search, since it opens the vectors and loads the local models.
    build_searcher(settings, open_index(settings)).search(Question("help"), "help")
    sizes = count_of(status.documents, "document"), count_of(status.passages, "passage")
    yield Finding("Index", "ok", ", ".join(sizes))


def _models(settings: Settings) -> Iterator[Finding]:
    if not settings.model:
        yield Finding("Chat model", "ok", "None is set, so answers are excerpts.")
    for name in dict.fromkeys(filter(None, (settings.model, settings.judge_model))):
        try:
            if model := build_chat_model(settings, name):
                asyncio.run(model.try_out(settings.deadline_seconds))
            yield Finding(f"Chat model {name}", "ok")
        except CitedeskError as error:
            yield Finding(f"Chat model {name}", "fail", str(error))


def _platforms(settings: Settings) -> Iterator[Finding]:
    if not (platforms := build_platforms(settings)):
        if not settings.api_port:
            text = "No Slack or Discord tokens are set. Run `citedesk init`."
            yield Finding("Chat", "note", text)
        return
    for platform in platforms:
        for subject, fix in asyncio.run(platform.check()).items():
            level: Level = "note" if isinstance(fix, Advice) else "fail" if fix else "ok"
            yield Finding(subject, level, fix or "")
    for problem in unowned_ids(settings, platforms):
        yield Finding("Settings", "fail", problem)


def _api(settings: Settings) -> Iterator[Finding]:
    host, port = settings.api_host, settings.api_port
    if not port:
        if settings.api_token:
            yield Finding("API", "note", "It has a token, but is off. Set CITEDESK_API_PORT.")
    elif (host, port) == (settings.health_host, settings.health_port):
        yield Finding("API", "fail", "CITEDESK_API_PORT and CITEDESK_HEALTH_PORT must differ.")
    elif host in ("127.0.0.1", "::1", "localhost"):
        yield Finding("API", "ok", f"{host}:{port}, for this machine only")
    else:
        yield Finding("API", "note", f"{host}:{port} is plain HTTP. Put a TLS proxy before it.")
