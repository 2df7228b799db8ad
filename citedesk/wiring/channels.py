"""The desk's policy, from the settings and the `[bot]` and `[channels]` tables of citedesk.toml."""

import re
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel

from bots.desk.calls import API
from bots.desk.hours import parse_hours
from bots.desk.policy import DEFAULT, DIRECT_MESSAGES, Channel, Limits, Mode, Policy
from bots.desk.team import Team, Webhook
from citedesk.settings import Settings
from citedesk.settings.config_file import read_bot, read_section
from citedesk.settings.desk import webhook_key
from rag.errors import UsageError

_CHANNEL_ID = re.compile(r"[CGD][A-Z0-9_]+|[0-9]+")


class ChannelTable(BaseModel, extra="forbid"):
    mode: Mode | None = None
    internal_sources: frozenset[str] = frozenset()
    tools: frozenset[str] | None = None
    outside: frozenset[Literal["direct", "web", "github"]] | None = None


def build_policy(settings: Settings) -> Policy:
    days = settings.retention_days
    limits = Limits(
        workers=settings.workers,
        per_person_minute=settings.user_limit,
        per_thread_hour=settings.thread_limit,
        queue=settings.queue_limit,
        daily_model_calls=settings.daily_model_calls,
        max_age=timedelta(hours=settings.max_age_hours),
        retention=timedelta(days=days) if days else None,
    )
    return Policy(
        limits,
        _read_channels(settings),
        admins=frozenset(settings.admins),
        staff=frozenset(settings.staff),
        staff_channels=settings.staff_channel,
        handoff_groups=settings.handoff,
        discord_servers=frozenset(settings.discord_servers),
        team=read_team(settings),
    )


def read_team(settings: Settings) -> Team:
    written = read_bot(settings.config).hours.strip()
    try:
        hours = parse_hours(written, settings.zone) if written else None
    except ValueError as error:
        raise UsageError(f"{settings.config}: bot.hours: {error}") from None
    url, secret = settings.handoff_webhook_url, settings.handoff_webhook_secret
    return Team(
        hours,
        timedelta(minutes=settings.handoff_remind_minutes) or None,
        Webhook(url.get_secret_value(), webhook_key(secret)) if url and secret else None,
    )


def _read_channels(settings: Settings) -> dict[str, Channel]:
    tables = read_section(settings.config, "channels", dict[str, ChannelTable])
    default = tables.get(DEFAULT, ChannelTable())
    for name, table in tables.items():
        if problem := _problem(settings, name, table):
            raise UsageError(f"{settings.config}: [channels.{name}]: {problem}")
    channels = {
        name: Channel(
            table.mode or default.mode or "mention",
            table.internal_sources,
            default.tools if table.tools is None else table.tools,
            default.outside if table.outside is None else table.outside,
        )
        for name, table in tables.items()
    }
    if api := tables.get(API):  # What is allowed in chat is not thereby allowed to programs.
        channels[API] = Channel(tools=api.tools, outside=api.outside)
    return channels


def _problem(settings: Settings, name: str, table: ChannelTable) -> str | None:
    if name == API:
        has_more = table.model_fields_set - {"tools", "outside"}
        return (
            "the API reads public sources, and takes only tools and outside." if has_more else None
        )
    is_general = name in (DEFAULT, DIRECT_MESSAGES)
    if not is_general and not _CHANNEL_ID.fullmatch(name):
        return "name a channel by its id, such as C0123ABCD, or write default, dm or api."
    if is_general and table.internal_sources:
        return "internal_sources can only be given to a single channel, named by its id."
    if table.mode == "shadow" and not settings.staff_channel:
        return "shadow mode sends drafts to the staff channel. Set CITEDESK_STAFF_CHANNEL."
    return None
