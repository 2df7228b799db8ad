"""Who is talking with whom outside a channel's threads. Only ids and times are kept, briefly."""

from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Message
from bots.ledger import marks
from bots.ledger.records import channel_of

EXCHANGE_LASTS = timedelta(minutes=15)
"""After its last turn."""


def addressees(message: Message) -> frozenset[str]:
    """The people whom it mentions or replies to."""
    quoted = message.pointed_at
    is_reply = quoted and not (quoted.own or quoted.forwarded)
    replied_to = {quoted.author.id} if quoted and is_reply else set()
    return (message.mentioned_ids | replied_to) - {message.author.id}


def is_to_others(message: Message) -> bool:
    return message.mentions_others or bool(addressees(message))


def joins_talk(db: Connection, message: Message, *, seeks_help: bool) -> bool:
    """Notes a message, and tells whether its author is in an exchange with people.

    They are if they address someone or were addressed, or if someone has spoken since their last
    message. A request for help is no reply, so people who ask in turn are not talking.
    """
    author, at = message.author.id, message.sent_at

    def prefix(name: str) -> str:
        return f"{name}:{channel_of(message.place)}:person:"

    asked, remarked, talking = (
        marks.moments(db, prefix(name), at, EXCHANGE_LASTS)
        for name in ("asked_aloud", "remarked", "talking")
    )
    spoke = max((times[author] for times in (asked, remarked) if author in times), default=None)
    was_answered = spoke is not None and any(
        person != author and spoke <= then for person, then in remarked.items()
    )
    is_turn = was_answered or is_to_others(message)
    noted = [prefix("asked_aloud" if seeks_help and not is_turn else "remarked") + author]
    noted += [prefix("talking") + person for person in (author, *addressees(message)) if is_turn]
    for key in sorted(noted):
        marks.keep_until(db, key, at + EXCHANGE_LASTS)
    return is_turn or author in talking
