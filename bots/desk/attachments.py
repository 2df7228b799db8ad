"""Fetches a question's files, has them read, masks their text, and names what was not read."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bots.contract import Attachment, FetchesFiles, FileError, Listener
from bots.desk.masking import MASK, mask
from rag.exchange import File
from rag.files.reading import Reading, Shortfall
from rag.text.catalogue import say
from rag.text.decoding import normalize
from rag.text.markdown import literal, shorten

log = logging.getLogger(__name__)

MAX_FILES = 5
TURNS = 2
"""All of a question's files, with the wait behind others', get this many times one file's time."""
NAME_CHARACTERS = 80
GIST_CHARACTERS = 300

Reader = Callable[[str, bytes], Awaitable[Reading]]
"""Takes a file's name and content. Cancelling it stops the work."""


@dataclass(frozen=True, slots=True)
class Note:
    name: str
    about: Shortfall | Literal["masked"]
    limit: float = 0


@dataclass(frozen=True, slots=True)
class FilesRead:
    files: tuple[File, ...] = ()
    remarks: tuple[Note, ...] = ()

    def notes(self, language: str) -> tuple[str, ...]:
        """Markdown, a line for each."""
        return tuple(
            say(f"file_{note.about}", language, name=literal(note.name), limit=f"{note.limit:g}")
            for note in self.remarks
        )


@dataclass(slots=True)
class Attachments:
    reader: Reader | None = None
    """None reads nothing, and says so."""
    megabytes: float = 25
    seconds: float = 60
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    """One file at a time, which bounds the memory that reading takes."""

    async def read(self, platform: Listener, attached: Sequence[Attachment]) -> FilesRead:
        """The first few are read. Never raises."""
        deadline = asyncio.get_running_loop().time() + TURNS * self.seconds
        files, notes = [], []
        for attachment in attached[:MAX_FILES]:
            name, reading = _name(attachment), await self._try(platform, attachment, deadline)
            text = mask(reading.text)
            if text or reading.jpeg:
                gist = shorten(mask(reading.errors) or text, GIST_CHARACTERS)
                files.append(File(name, text, gist, bool(reading.errors), reading.jpeg or None))
            if reading.shortfall:
                notes.append(Note(name, reading.shortfall, reading.limit))
            if text.count(MASK) > reading.text.count(MASK):
                notes.append(Note(name, "masked"))
        if rest := [_name(attachment) for attachment in attached[MAX_FILES:]]:
            notes.append(Note(shorten(", ".join(rest), 5 * NAME_CHARACTERS), "too_many", MAX_FILES))
        return FilesRead(tuple(files), tuple(notes))

    async def _try(self, platform: Listener, attachment: Attachment, deadline: float) -> Reading:
        try:
            async with asyncio.timeout_at(deadline):
                return await self._fetch_and_read(platform, attachment)
        except TimeoutError:
            return Reading(shortfall="too_slow")
        except FileError as error:
            return Reading(shortfall=error.kind, limit=self.megabytes)
        except Exception:
            log.exception("A file could not be read")
            return Reading(shortfall="unavailable")

    async def _fetch_and_read(self, platform: Listener, attachment: Attachment) -> Reading:
        most_bytes = int(self.megabytes * 2**20)
        if not (self.reader and isinstance(platform, FetchesFiles)):
            return Reading(shortfall="no_access")
        if attachment.media_type.startswith(("video/", "audio/")):
            return Reading(shortfall="unsupported")
        if attachment.size > most_bytes:
            return Reading(shortfall="too_large", limit=self.megabytes)
        data = await platform.download(attachment, most_bytes, self.seconds)
        async with self._turn, asyncio.timeout(self.seconds):
            return await self.reader(attachment.name, data)


def _name(attachment: Attachment) -> str:
    return shorten(mask(normalize(attachment.name)), NAME_CHARACTERS) or "?"
