"""Messages that point at another: a reply, a forward, or the "Answer this" shortcut."""

from dataclasses import replace
from datetime import UTC, datetime

from bots.contract import Message, Person

_CHOSEN = "+"


def as_target(message: Message) -> Message:
    """A forward without a word of its own stands for what it carries."""
    carried = message.pointed_at
    if carried and carried.forwarded and not (message.text or message.files):
        return carried
    return replace(message, pointed_at=None)


def by_shortcut(chosen: Message, person: Person, request: str) -> Message:
    """As if this person had mentioned the bot in a reply to the chosen message."""
    return Message(
        place=chosen.place,
        id=f"{chosen.id}{_CHOSEN}{request}",
        author=person,
        text="",
        sent_at=datetime.now(UTC),
        mentions_bot=True,
        link=chosen.link,
        pointed_at=as_target(chosen),
        by_shortcut=True,
    )


def visible_id(message_id: str) -> str:
    """A shortcut leaves no message, so the chosen one stands in for it."""
    return message_id.partition(_CHOSEN)[0]
