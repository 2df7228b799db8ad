"""Makes a message fit to store."""

from dataclasses import dataclass, replace
from enum import StrEnum

from bots.contract import Message
from bots.desk.masking import mask

MAX_CHARACTERS = 4000


class Note(StrEnum):
    """What became of a question's text."""

    ATTACHMENT = "ATTACHMENT"
    """It has a file that the platform cannot fetch."""
    CUT = "CUT"
    MASKED = "MASKED"
    WITHHELD = "WITHHELD"
    JOINED = "JOINED"
    """It is several quick messages."""
    POINTED = "POINTED"
    """It is that of the message pointed at."""


@dataclass(frozen=True, slots=True)
class Cleaned:
    message: Message
    notes: tuple[str, ...]


def clean(message: Message) -> Cleaned:
    # The margin lets a secret that straddles the limit be recognised.
    text = message.text.strip()[: 2 * MAX_CHARACTERS]
    masked = mask(text)
    notes = {
        Note.ATTACHMENT: message.attachments > len(message.files),
        Note.CUT: len(text) > MAX_CHARACTERS,
        Note.MASKED: masked != text,
        Note.WITHHELD: message.text_withheld,
    }
    names = tuple(note for note, applies in notes.items() if applies)
    return Cleaned(replace(message, text=masked[:MAX_CHARACTERS]), names)
