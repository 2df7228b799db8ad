"""Reads threads and channels back."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from bots.chat.pointing import visible_id
from bots.chat.reading import PAST_PAGES, PAST_THREAD_MESSAGES, READ_SECONDS, opening_and_latest
from bots.contract import Message, Place
from bots.slack.api import Json, Pacer, SlackApi, SlackError
from bots.slack.events import Identity, is_spoken, place_of, to_message
from bots.slack.groups import Groups

PAGE_SIZE = 999
MOST_PAGES = 5


@dataclass(frozen=True, slots=True)
class History:
    api: SlackApi
    bot: Identity
    groups: Groups
    patience: float = READ_SECONDS / 2
    """A longer rate limit is not waited out."""

    async def thread(self, place: Place, limit: int, before: str) -> list[Message]:
        if not place.thread_id:
            return await self.channel(place, limit, before)
        if before == place.thread_id:
            return []
        query = self._query(place, before) | {"ts": place.thread_id, "limit": PAGE_SIZE}
        pages = [
            page async for page in self.api.pages("conversations.replies", MOST_PAGES, **query)
        ]
        # Each page may repeat the opening message.
        found = {payload["ts"]: payload for page in pages for payload in page["messages"]}
        thread = self._messages(list(found.values()), place)
        # Slack gives the oldest first, and the middle of a thread must not pass for its end.
        return opening_and_latest(thread[:1] if pages[-1].get("has_more") else thread, limit)

    async def channel(self, place: Place, limit: int, before: str) -> list[Message]:
        page = await self.api.call(
            "conversations.history", **self._query(place, before), limit=limit
        )
        return self._messages(page["messages"], place)

    async def past_threads(
        self, place: Place, most: int, before: str, pacer: Pacer
    ) -> AsyncIterator[list[Message]]:
        """Slowly, which leaves part of each method's rate limit to the answers."""
        openings: list[str] = []
        query = self._query(place, before) | {"limit": PAGE_SIZE}
        async for page in self.api.pages("conversations.history", PAST_PAGES, **query):
            openings += [m["ts"] for m in page["messages"] if is_spoken(m) and "latest_reply" in m]
            if len(openings) >= most:
                break
            await asyncio.sleep(pacer.book("conversations.history"))
        for ts in openings[:most]:
            await asyncio.sleep(pacer.book("conversations.replies"))
            try:
                thread = await self.thread(replace(place, thread_id=ts), PAST_THREAD_MESSAGES, "")
            except SlackError as error:
                if error.kind != "gone":
                    raise
            else:
                if len(thread) > 1:
                    yield thread

    def _query(self, place: Place, before: str) -> Json:
        latest = visible_id(before) or None
        return {"channel": place.channel_id, "latest": latest, "patience": self.patience}

    def _messages(self, payloads: list[Json], near: Place) -> list[Message]:
        def read(payload: Json) -> Message:
            place = place_of(near.channel_id, near.server_id, payload, external=near.external)
            return to_message(payload, place, self.bot, self.groups)

        return sorted(map(read, filter(is_spoken, payloads)), key=lambda message: message.id)
