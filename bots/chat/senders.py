"""Bots, webhooks and workflows that the operator lets ask."""

import logging
from collections.abc import Sequence, Set
from dataclasses import replace

from bots.contract import Message

log = logging.getLogger(__name__)


def as_person_if_allowed(message: Message, sender_ids: Sequence[str], allowed: Set[str]) -> Message:
    """Its remarks inside a thread, such as "Ticket created", stay a bot's."""
    opens = message.place.thread_id in ("", message.id)
    if not (message.author.is_bot and (opens or message.mentions_bot)):
        return message
    if allowed.isdisjoint(sender_ids):
        if message.mentions_bot:
            log.info("Ignored: CITEDESK_ALLOWED_BOTS does not list %s", " or ".join(sender_ids))
        return message
    # A form mentions whoever filled it in, which is no sign of talk between people.
    return replace(message, author=replace(message.author, is_bot=False), mentions_others=False)
