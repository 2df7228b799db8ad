"""Reads what was said during an outage that outlasted Slack's own retries."""

import asyncio
import logging
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bots.chat.reading import MOST_MISSED, catching_up, hand_over
from bots.contract import Message
from bots.slack.api import Json, Pacer, SlackApi, SlackError
from bots.slack.events import NAME, place_of
from bots.slack.history import MOST_PAGES, PAGE_SIZE
from bots.slack.intake import Intake

log = logging.getLogger(__name__)

RESENT_SECONDS = 30
"""What falls into a shorter gap, Slack sends again by itself."""
THREAD_SECONDS = 7 * 24 * 3600
"""A reply is found only through its thread's opening message, which may be this much older."""
MOST_THREADS = 100
_KINDS = ("public_channel,private_channel", "im", "mpim")
"""Apart, since one missing scope fails a whole call."""


@dataclass(frozen=True, slots=True)
class CatchUp:
    api: SlackApi
    intake: Intake
    pacer: Pacer
    turn: asyncio.Lock

    async def run(self) -> None:
        inbox = self.intake.inbox
        async with catching_up(inbox, NAME) as since, self.turn:
            if not since:
                return
            for kinds in _KINDS:
                for channel in await self._joined(kinds):
                    await hand_over(inbox, channel["id"], self._missed(channel, since))

    async def _joined(self, kinds: str) -> list[Json]:
        try:
            return await self._read(
                "users.conversations", "channels", types=kinds, exclude_archived=True
            )
        except SlackError as error:
            level = logging.DEBUG if error.code == "missing_scope" else logging.WARNING
            log.log(level, "Not catching up on %s. %s", kinds, error)
            return []

    async def _missed(self, channel: Json, since: datetime) -> list[Message]:
        start, where = since.timestamp(), channel["id"]
        # With `oldest` alone, Slack would start at that end.
        period = {"oldest": f"{start - THREAD_SECONDS:.6f}", "latest": f"{time.time() + 60:.6f}"}
        found = await self._read("conversations.history", "messages", channel=where, **period)
        active = [each["ts"] for each in found if float(each.get("latest_reply", 0)) > start]
        for ts in active[:MOST_THREADS]:
            try:
                found += await self._read(
                    "conversations.replies", "messages", channel=where, ts=ts, oldest=f"{start:.6f}"
                )
            except SlackError as error:
                log.warning("Catching up on a thread in %s: %s", where, error)
        team, external = self.intake.bot.team_id, bool(channel.get("is_ext_shared"))
        missed = (
            self.intake.message(payload, place_of(where, team, payload, external=external))
            for payload in {each["ts"]: each for each in found}.values()
            if float(payload["ts"]) > start
        )
        return list(filter(None, missed))

    async def _read(self, method: str, key: str, **query: Any) -> list[Json]:
        """Slowly, which leaves part of each method's rate limit to the answers."""
        found: list[Json] = []
        async for page in self.api.pages(method, MOST_PAGES, **query, limit=PAGE_SIZE):
            found += page[key]
            await asyncio.sleep(self.pacer.book(method))
            if len(found) >= MOST_MISSED:
                break
        return found[:MOST_MISSED]
