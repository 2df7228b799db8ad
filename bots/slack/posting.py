"""Posting on Slack, each part at most once."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from bots.chat.pointing import visible_id
from bots.contract import DeliveryError, Place, Post
from bots.slack.api import Json, SlackApi, SlackError
from bots.slack.blocks import for_update, intended_thread, marker_of, messages

log = logging.getLogger(__name__)

PAGE_SIZE = 200
MOST_PAGES = 40
LOOK_BACK_SECONDS = 7 * 24 * 3600
_REFUSED_BLOCKS = frozenset({"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"})


class Poster:
    def __init__(self, api: SlackApi) -> None:
        self._api = api

    async def post(self, place: Place, post: Post, *, resume: bool = False) -> list[str]:
        parts = messages(post, place.thread_id)
        posted = await self._look_for(parts, place, visible_id(post.reply_to)) if resume else {}
        return [posted.get(marker_of(part)) or await self._send(place, part) for part in parts]

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> list[str]:
        parts = messages(post, place.thread_id)
        kept = list(references[: len(parts)])
        for ts, part in zip(kept, parts, strict=False):
            await self._write("chat.update", for_update(part), channel=place.channel_id, ts=ts)
        for ts in references[len(parts) :]:
            await self._delete(place.channel_id, ts)
        return kept + [await self._send(place, part) for part in parts[len(kept) :]]

    async def remove_if_stray(self, channel: str, echo: Json) -> None:
        """For a post whose response nobody saw, after a cancellation, a cut line or a crash."""
        thread = intended_thread(echo)
        if not thread or "thread_ts" in echo:
            return
        try:
            await self._api.call("conversations.replies", channel=channel, ts=thread, limit=1)
        except SlackError as error:
            if error.kind != "gone":
                raise
            await self._delete(channel, echo["ts"])

    async def _send(self, place: Place, part: Json) -> str:
        response = await self._write(
            "chat.postMessage",
            part,
            channel=place.channel_id,
            thread_ts=place.thread_id or None,
            unfurl_links=False,
            unfurl_media=False,
        )
        # A reply to a deleted message succeeds, but lands in the channel.
        if place.thread_id and "message" in response and "thread_ts" not in response["message"]:
            await self._delete(place.channel_id, response["ts"])
            raise DeliveryError("The question was deleted.", "gone")
        return str(response["ts"])

    async def _write(self, method: str, part: Json, **where: Any) -> Json:
        try:
            return await self._api.call(method, **part, **where)
        except SlackError as error:
            if error.code not in _REFUSED_BLOCKS:
                raise
            log.warning("%s; sending plain text instead", error)
        no_blocks: Json = {"blocks": [] if method == "chat.update" else None}
        return await self._api.call(method, **part | no_blocks, **where)

    async def _delete(self, channel: str, ts: str) -> None:
        try:
            await self._api.call("chat.delete", channel=channel, ts=ts)
        except SlackError as error:
            if error.kind != "gone":
                raise

    async def _look_for(self, parts: list[Json], place: Place, after: str) -> dict[str, str]:
        """The ts of each part that is there already, by marker."""
        wanted = {marker_of(part) for part in parts}
        try:
            return await self._find(wanted, place.channel_id, place.thread_id, after)
        except SlackError as error:
            if error.kind != "final":
                raise
            log.warning("%s; posting without knowing whether an earlier try arrived", error)
            return {}

    async def _find(
        self, wanted: set[str], channel: str, thread: str, after: str
    ) -> dict[str, str]:
        method = "conversations.replies" if thread else "conversations.history"
        query = {
            "channel": channel,
            "oldest": after if "." in after else f"{time.time() - LOOK_BACK_SECONDS:.6f}",
            "limit": PAGE_SIZE,
            "include_all_metadata": True,
            **({"ts": thread} if thread else {}),
        }
        found: dict[str, str] = {}
        async for page in self._api.pages(method, MOST_PAGES, **query):
            marked = {marker_of(message): message["ts"] for message in page.get("messages", ())}
            found |= {marker: ts for marker, ts in marked.items() if marker in wanted}
            if len(found) == len(wanted):
                break
        return found
