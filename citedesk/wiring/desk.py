"""Assembles the desk from parts that the caller has built."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime

from bots.contract import Platform
from bots.desk.context import Context, Timings, utc_now
from bots.desk.desk import Desk
from bots.desk.door import Door
from bots.desk.plugin import PluginBuilder
from bots.desk.syncs import Syncs
from bots.ledger.database import Ledger
from citedesk.logs import hide_secrets
from citedesk.settings import Settings
from citedesk.settings.config_file import read_wording
from citedesk.wiring.attachments import build_attachments
from citedesk.wiring.channels import build_policy
from citedesk.wiring.introduction import build_introduction
from rag.exchange import Answerer
from rag.index.reader import IndexReader

log = logging.getLogger(__name__)


def build_desk(
    settings: Settings,
    ledger: Ledger,
    answerer: Answerer,
    platforms: Sequence[Platform],
    *,
    syncs: Syncs | None = None,
    library: IndexReader | None = None,
    plugin: PluginBuilder | None = None,
    timings: Timings | None = None,
    clock: Callable[[], datetime] = utc_now,
) -> Desk:
    for problem in unowned_ids(settings, platforms):
        log.warning("%s", problem)
    policy, by_name = build_policy(settings), {platform.name: platform for platform in platforms}
    context = Context(
        ledger,
        policy,
        by_name,
        Door(ledger, policy, by_name, library),
        timings or Timings(lease=settings.lease_seconds, drain=settings.drain_seconds),
        clock,
        hide_secrets,
        hears_only_mentions=frozenset(() if settings.discord_message_content else ["discord"]),
        wording=read_wording(settings.config),
        attachments=build_attachments(settings),
    )
    return Desk(context, answerer, syncs, plugin, build_introduction(settings, library))


def unowned_ids(settings: Settings, platforms: Sequence[Platform]) -> list[str]:
    """A line for each staff channel or hand-off group that no running platform could have."""
    named = {"CITEDESK_STAFF_CHANNEL": settings.staff_channel, "CITEDESK_HANDOFF": settings.handoff}
    return [
        f"{setting}: {value} is not an id on a platform that has tokens. Use the id, not the name."
        for setting, values in named.items()
        for value in values
        if not any(platform.owns(value) for platform in platforms)
    ]
