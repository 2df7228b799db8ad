"""Limits on what enters the queue, and storing a question that passed or failed them."""

import logging
from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Message, Place
from bots.desk import floor, posts
from bots.desk.cleaning import MAX_CHARACTERS, Cleaned, Note
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.manners import is_addressed
from bots.desk.reading import Said, authors
from bots.ledger import marks, outbox, queue, readings, records, threads
from bots.ledger.records import Record, channel_of, conversation_of
from bots.ledger.tables import Kind, State

log = logging.getLogger(__name__)

MOST_JOINED_FILES = 20
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
NOTICES_IN_CHANNEL = 300, 5 * MINUTE


def see(db: Connection, context: Context, key: str) -> bool:
    """True only the first time. This outlives the question, so a replay can't bring it back."""
    return marks.first(db, seen_key(key), context.clock(), context.policy.limits.max_age + HOUR)


def seen_key(key: str) -> str:
    return f"seen:{key}"


def is_seen(db: Connection, context: Context, place: Place, message_id: str) -> bool:
    key = seen_key(records.key_of(place, message_id))
    return marks.counted(db, key, context.clock()) > 0


def continued(db: Connection, context: Context, message: Message) -> Record | None:
    """The question, not yet answered, of which this quick message is the next part."""
    if not context.timings.burst or message.pointed_at or floor.is_to_others(message):
        return None
    since = message.sent_at - timedelta(seconds=context.timings.burst)
    record = queue.unanswered_by(db, message, since)
    if record is None or record.act or records.is_from_command(record):
        return None
    is_whole = record.text.endswith("?")
    calls_anew = message.mentions_bot and message.text
    is_apart = (
        (is_whole and message.text.endswith("?"))
        or (calls_anew and (is_whole or context.understander.understand(record.text).seeks_help))
        or (record.kind == Kind.AUTO and is_addressed(message))
        or Note.POINTED in record.notes
        or len(record.text) + len(message.text) >= MAX_CHARACTERS
        or len(record.files) >= MOST_JOINED_FILES
    )
    return None if is_apart else record


def join(db: Connection, context: Context, cleaned: Cleaned) -> bool:
    """Adds a message to the question that it continues, if there is one."""
    message = cleaned.message
    record = continued(db, context, message)
    key = records.key_of(message.place, message.id)
    if record is None:
        return False
    if not see(db, context, key):
        return True
    is_joined = queue.restart(
        db,
        record,
        text=f"{record.text}\n{message.text}".strip(),
        notes=sorted({Note.JOINED, *record.notes, *cleaned.notes}),
        files=[*record.files, *map(asdict, message.files)],
        asked_at=message.sent_at,
    )
    if is_joined:
        readings.note(db, record.id, {key: message.author.id}, is_question=True)
    else:
        marks.drop(db, seen_key(key))
    return is_joined


def admit(db: Connection, context: Context, cleaned: Cleaned, kind: Kind) -> bool:
    """Queues a new question, or turns it down. True if it was turned down."""
    message = cleaned.message
    key = records.key_of(message.place, message.id)
    if not see(db, context, key):
        return False
    verdict = check_limits(db, context, message, kind)
    if isinstance(verdict, int):
        enqueue(db, context, cleaned, kind, verdict)
        return False
    log.info("Declined: %s", verdict, extra={"question_id": key})
    if kind not in UNASKED and _deserves_notice(db, context, message, verdict):
        record = records.add(db, message, kind, state=State.DECLINED)
        if record:
            post = posts.notice_post(record, verdict, offer_human=verdict != "off")
            outbox.add(db, record.place, post, record.id)
    return True


def enqueue(
    db: Connection, context: Context, cleaned: Cleaned, kind: Kind, turn: int
) -> Record | None:
    message, quoted = cleaned.message, cleaned.message.pointed_at
    pointed = [Said.of(quoted, context.policy)] if quoted and not quoted.own else []
    record = records.add(
        db,
        message,
        kind,
        turn=turn,
        notes=cleaned.notes,
        files=[asdict(file) for file in message.files],
        pointed_at=pointed[0].to_json() if pointed else {},
    )
    if record:
        readings.note(db, record.id, authors(pointed), is_question=True)
        if is_addressed(message) and kind != Kind.SHADOW:
            threads.note(db, message.place, "invited_at", message.sent_at)
        fields = {"question_id": record.key, "channel": channel_of(message.place)}
        log.info("Stored a question", extra=fields)
    return record


def check_limits(db: Connection, context: Context, message: Message, kind: Kind) -> str | int:
    """Counts the question. Returns its turn in the queue, or why it may not enter."""
    verdict = _verdict(db, context, message, kind)
    if isinstance(verdict, str):
        context.metrics.declined.labels(verdict).inc()
    return verdict


def _verdict(db: Connection, context: Context, message: Message, kind: Kind) -> str | int:
    place, limits, now = message.place, context.policy.limits, context.clock()
    if context.policy.is_unlisted_shared(place):
        return "off"
    # Overheard talk is counted apart, so that it never uses up a person's own questions.
    counter = "overheard" if kind in UNASKED else "asked"
    if marks.count(db, _personal(counter, message), now, MINUTE) > limits.per_person_minute:
        return "too_fast"
    thread = f"{counter}:{conversation_of(place)}"
    is_conversation = place.direct or place.thread_id not in ("", message.id)
    if is_conversation and marks.count(db, thread, now, HOUR) > limits.per_thread_hour:
        return "thread_full"
    backlog = queue.backlog(db, place)
    room = limits.queue / 2 if kind in UNASKED else limits.queue
    if backlog.total >= room or backlog.in_channel >= room / 2:
        return "busy"
    return backlog.next_turn


def _deserves_notice(db: Connection, context: Context, message: Message, why: str) -> bool:
    """One notice a person, however many of their questions are turned down."""
    now, channel = context.clock(), channel_of(message.place)
    window = MINUTE if why in ("too_fast", "busy") else HOUR
    most, period = NOTICES_IN_CHANNEL
    return (
        marks.first(db, _personal(f"told:{why.upper()}", message), now, window)
        and marks.count(db, f"notices:{channel}", now, period) <= most
    )


def _personal(counter: str, message: Message) -> str:
    return f"{counter}:{message.place.platform}:person:{message.author.id}"
