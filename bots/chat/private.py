"""The boundary around a command, click or form: whoever acted always hears back."""

import logging
from collections.abc import Awaitable
from contextlib import suppress

from bots.contract import DeliveryError, Post, Respond
from rag.text.catalogue import say

log = logging.getLogger(__name__)


async def apologise_on_failure(work: Awaitable[None], respond: Respond) -> None:
    try:
        await work
    except Exception:
        log.exception("A command or button failed")
        with suppress(DeliveryError):
            await respond(Post(say("action_failed", "en")))
