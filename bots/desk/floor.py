"""Who is talking with whom outside a channel's threads. Only ids and times are kept, briefly."""

from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Message
from bots.ledger import marks
from bots.ledger.records import channel_of

EXCHANGE_LASTS = timedelta(minutes=30)
"""After its last turn."""


def addressees(message: Message) -> frozenset[str]:
    """The people whom it mentions or replies to."""
    quoted = message.pointed_at
    is_reply = quoted and not (quoted.own or quoted.forwarded)
    replied_to = {quoted.author.id} if quoted and is_reply else set()
    return (message.mentioned_ids | replied_to) - {message.author.id}


def is_to_others(message: Message) -> bool:
    return message.mentions_others or bool(addressees(message))


def joins_talk(db: Connection, message: Message) -> bool:
    """Notes a message, and tells whether its author is in an exchange with people.

    They are if they address someone or were addressed, or take turns with someone.
    """
    author, at, channel = message.author.id, message.sent_at, channel_of(message.place)
    spoke, talks = f"spoke:{channel}:person:", f"talks:{channel}:person:"
    last = marks.moments(db, spoke, at, EXCHANGE_LASTS)
    was_answered = author in last and max(last.values()) > last[author]
    marks.keep_until(db, spoke + author, at + EXCHANGE_LASTS)
    if was_answered or is_to_others(message):
        for person in sorted({author, *addressees(message)}):
            marks.keep_until(db, talks + person, at + EXCHANGE_LASTS)
    return author in marks.moments(db, talks, at, EXCHANGE_LASTS)
