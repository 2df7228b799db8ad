"""What the bot is pointed at: the thread that it is called into, or one message.

Others' words are read from the platform for each question. Only those that become the question
are stored, under their author's id.
"""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Self

from sqlalchemy import Connection, Row

from bots.contract import Attachment, DeliveryError, Message, ReadsHistory
from bots.desk.cleaning import MAX_CHARACTERS, Note, clean
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.policy import Policy
from bots.ledger import leases, queue, readings, records
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State, questions
from rag.exchange import Reply
from rag.text.catalogue import say

log = logging.getLogger(__name__)

THREAD_MESSAGES = 30
CHANNEL_MESSAGES = 5
JUST_ABOVE = timedelta(minutes=30)
"""Outside a thread, "^" does not reach further back."""


@dataclass(frozen=True, slots=True)
class Said:
    """A message that was not put to the bot, masked."""

    key: str
    user_id: str
    user_name: str
    text: str
    notes: Sequence[str]
    files: Sequence[Attachment]
    sent_at: datetime
    is_staff: bool
    is_here: bool
    """Its author is a person in this channel, who can take the conversation up."""
    state: State | None = None
    """Of the question that it already is, or is a part of."""

    @classmethod
    def of(cls, message: Message, policy: Policy) -> Self:
        cleaned, author = clean(message), message.author
        return cls(
            records.key_of(message.place, message.id),
            author.id,
            author.name,
            cleaned.message.text,
            cleaned.notes,
            message.files,
            message.sent_at,
            policy.is_staff(author),
            is_here=not (message.forwarded or author.is_bot),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"sent_at": self.sent_at.isoformat()}

    @classmethod
    def pointed_at_by(cls, record: Record) -> Self | None:
        if not (stored := record.pointed_at):
            return None
        files = [Attachment(**file) for file in stored["files"]]
        sent_at = datetime.fromisoformat(stored["sent_at"])
        return replace(cls(**stored), files=files, sent_at=sent_at)


def authors(said: Sequence[Said]) -> dict[str, str]:
    return {one.key: one.user_id for one in said}


async def thread_before(context: Context, record: Record) -> list[Said] | None:
    """For a question that calls the bot into a thread. None if the platform refused."""
    is_called_in = record.kind in (Kind.DIRECT, Kind.SHADOW) and not record.place.direct
    if not is_called_in or record.place.thread_id in ("", record.message_id):
        return []
    return await _read(context, record, in_thread=True)


async def pointed_at(
    context: Context, record: Record, thread: Sequence[Said] | None
) -> list[Said] | None:
    """The unanswered request that "this" means, with what its author added. None if unreadable."""
    if named := Said.pointed_at_by(record):
        return [named]
    if record.message_id == record.place.thread_id and record.kind not in UNASKED:
        above = await _read(context, record, in_thread=False)
        thread = above and [one for one in above if record.asked_at - one.sent_at < JUST_ABOVE]
    if thread is None:
        return None
    ranks = {one.key: await _rank(context, one) for one in thread}
    candidates = [one for one in thread if ranks[one.key]]
    if not candidates:
        return []
    best = max(reversed(candidates), key=lambda one: (ranks[one.key], not one.is_staff))
    return [one for one in candidates[candidates.index(best) :] if one.user_id == best.user_id]


def adopt(db: Connection, row: Row[Any], record: Record, said: Sequence[Said]) -> Record | None:
    """Makes these words the question, and their author the asker. None without the lease."""
    first = said[0]
    text = "\n".join(filter(None, (one.text for one in said)))
    notes = {Note.POINTED, *record.notes, *(note for one in said for note in one.notes)}
    is_own = first.is_here and first.user_id == record.user_id
    columns = {
        "text": text[:MAX_CHARACTERS],
        "notes": sorted(notes | {Note.CUT} if len(text) > MAX_CHARACTERS else notes),
        "files": [*record.files, *(asdict(file) for one in said for file in one.files)],
        "called_by": "" if is_own else record.user_id,
        "pointed_at": {},
    }
    if first.is_here:
        columns |= {"user_id": first.user_id, "user_name": first.user_name}
    if not leases.is_held(db, questions, row):
        return None
    records.set_columns(db, record.id, **columns)
    readings.note(db, record.id, authors(said), is_question=True)
    # In `auto`, the same words may be waiting for an answer of their own.
    queue.cancel(db, questions.c.key.in_(authors(said)), questions.c.kind == Kind.AUTO)
    return records.by_id(db, record.id)


def files_for(record: Record, thread: Sequence[Said]) -> list[Attachment]:
    """The question's own, those that it points at, and then the asker's in the thread."""
    named = Said.pointed_at_by(record)
    others = [named] if named else []
    others += [one for one in reversed(thread) if one.user_id == record.user_id]
    own = [Attachment(**file) for file in record.files]
    return list(dict.fromkeys([*own, *(file for one in others for file in one.files)]))


async def withheld_hint(
    context: Context, record: Record, thread: Sequence[Said], reply: Reply
) -> str:
    """Names the shortcut, if the reply may have suffered from text that the platform kept back."""
    named = Said.pointed_at_by(record)
    if named and Note.WITHHELD in named.notes:
        return say("pointed_withheld", reply.language)
    if reply.intent == "greeting" or not any(Note.WITHHELD in one.notes for one in thread):
        return ""
    is_whole = not (await context.understand(record.text)).leans_on_thread
    is_served = is_whole and reply.outcome == "answered"
    return "" if is_served else say("thread_withheld", reply.language)


def note_context(db: Connection, record: Record, thread: Sequence[Said]) -> None:
    """The stored queries and log may repeat these messages."""
    named = Said.pointed_at_by(record)
    readings.note(db, record.id, authors([*thread, named] if named else thread), is_question=False)


async def _read(context: Context, record: Record, *, in_thread: bool) -> list[Said] | None:
    place = record.place
    platform = context.platforms[place.platform]
    if not isinstance(platform, ReadsHistory):
        return []
    before = "" if records.is_from_command(record) else record.message_id
    try:
        if in_thread:
            messages = await platform.read_thread(place, THREAD_MESSAGES, before)
        else:
            messages = await platform.read_channel(place, CHANNEL_MESSAGES, before)
    except DeliveryError as error:
        log.warning("Earlier messages were not read: %s", error, extra={"question_id": record.key})
        return None
    said = [Said.of(message, context.policy) for message in messages if not message.own]
    states = await context.persist(readings.asked, authors(said))
    return [replace(one, state=states.get(one.key)) for one in said]


async def _rank(context: Context, said: Said) -> int:
    """2 for a request for help, 1 for what may belong to one, and 0 for the rest."""
    if said.state in (State.POSTING, State.POSTED):
        return 0
    if not said.text:
        return int(bool(said.files) or Note.WITHHELD in said.notes)
    understood = await context.understand(said.text)
    if understood.act not in ("asks", "calculates", "pushes_back"):
        return 0
    return 2 if understood.seeks_help and not said.is_staff else 1
