"""Reads a thread or a channel while someone waits for an answer."""

from dataclasses import dataclass

from bots.chat.pointing import visible_id
from bots.chat.reading import READ_SECONDS, opening_and_latest
from bots.contract import Message, Place
from bots.slack.api import Json, SlackApi
from bots.slack.events import Identity, is_spoken, place_of, to_message
from bots.slack.groups import Groups

PAGE_SIZE = 999
MOST_PAGES = 5


@dataclass(frozen=True, slots=True)
class History:
    api: SlackApi
    bot: Identity
    groups: Groups

    async def thread(self, place: Place, limit: int, before: str) -> list[Message]:
        if not place.thread_id:
            return await self.channel(place, limit, before)
        if before == place.thread_id:
            return []
        query = _query(place, before) | {"ts": place.thread_id, "limit": PAGE_SIZE}
        pages = [
            page async for page in self.api.pages("conversations.replies", MOST_PAGES, **query)
        ]
        # Each page may repeat the opening message.
        found = {payload["ts"]: payload for page in pages for payload in page["messages"]}
        thread = self._messages(list(found.values()), place)
        # Slack gives the oldest first, and the middle of a thread must not pass for its end.
        return opening_and_latest(thread[:1] if pages[-1].get("has_more") else thread, limit)

    async def channel(self, place: Place, limit: int, before: str) -> list[Message]:
        page = await self.api.call("conversations.history", **_query(place, before), limit=limit)
        return self._messages(page["messages"], place)

    def _messages(self, payloads: list[Json], near: Place) -> list[Message]:
        def read(payload: Json) -> Message:
            place = place_of(near.channel_id, near.server_id, payload, external=near.external)
            return to_message(payload, place, self.bot, self.groups)

        return sorted(map(read, filter(is_spoken, payloads)), key=lambda message: message.id)


def _query(place: Place, before: str) -> Json:
    return {
        "channel": place.channel_id,
        "latest": visible_id(before) or None,
        "patience": READ_SECONDS / 2,
    }
