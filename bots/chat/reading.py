"""The bounds on reading messages back, which both platforms share."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Iterable, Sequence
from contextlib import asynccontextmanager, nullcontext
from datetime import datetime

from bots.contract import DeliveryError, Inbox, Message, TracksCatchUps

log = logging.getLogger(__name__)

READ_SECONDS = 8.0
MOST_MISSED = 1000
"""In one channel or thread."""
PAST_THREAD_MESSAGES = 100
PAST_PAGES = 10
"""Of a channel's messages on Slack, and of its archived threads on Discord."""


@asynccontextmanager
async def in_time() -> AsyncIterator[None]:
    """Someone is waiting for an answer meanwhile."""
    try:
        async with asyncio.timeout(READ_SECONDS):
            yield
    except TimeoutError:
        raise DeliveryError("Reading the conversation took too long.", "retry") from None


def opening_and_latest(thread: Sequence[Message], limit: int) -> list[Message]:
    return [*thread[:1], *thread[max(1, len(thread) - limit + 1) :]][:limit]


@asynccontextmanager
async def catching_up(inbox: Inbox, platform: str) -> AsyncIterator[datetime | None]:
    """Gives the time from which to read, if there is anything to catch up on."""
    with inbox.catching_up(platform) if isinstance(inbox, TracksCatchUps) else nullcontext():
        yield await inbox.catch_up_since(platform)


async def hand_over(inbox: Inbox, channel: str, missed: Awaitable[Iterable[Message]]) -> None:
    """Catches up on one channel. The desk knows which of the messages it has had already."""
    try:
        messages = await missed
    except DeliveryError as error:
        log.warning("Catching up on channel %s: %s", channel, error)
        return
    for message in sorted(messages, key=lambda message: (message.sent_at, message.id)):
        try:
            await inbox.receive(message)
        except Exception:
            log.exception("The missed message %s is not stored yet", message.id)
