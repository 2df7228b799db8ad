"""Whether a message is meant for the bot."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection

from bots.contract import Message, Place
from bots.desk import floor
from bots.desk.policy import Mode, Policy
from bots.ledger import cases, marks, pairs, records, threads
from bots.ledger.cases import Handoff
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.routing.understanding import Understanding
from rag.search.repeats import Case

log = logging.getLogger(__name__)

LISTENING = ("auto", "shadow")
ENDINGS = ("closes", "drops")
STANDS_ALONE = (*ENDINGS, "talks_to_others")
"""Never the next part of a question."""
TO_THE_BOT = ("pushes_back", "wants_person")
"""Under its answer these are meant for the bot, whoever else has spoken."""
NOTED_LASTS = timedelta(days=1)


def is_addressed(message: Message) -> bool:
    return message.mentions_bot or message.place.direct


def is_reply(message: Message) -> bool:
    return message.place.thread_id not in ("", message.id)


def kind_of_addressed(mode: Mode) -> Kind:
    return Kind.SHADOW if mode == "shadow" else Kind.DIRECT


def kind_of_overheard(
    db: Connection, message: Message, understood: Understanding, policy: Policy
) -> Kind | None:
    """For a message without a mention, outside a thread, in a channel where the bot listens."""
    wants_person = understood.act == "wants_person"
    # "And on Free?" continues somebody's talk, and opens nothing.
    is_opener = wants_person or (understood.seeks_help and not understood.leans_on_thread)
    is_request = is_opener and not policy.is_staff(message.author)
    if floor.joins_talk(db, message) or not is_request:
        return None
    if policy.channel(message.place).mode == "shadow":
        return Kind.SHADOW
    return Kind.DIRECT if wants_person else Kind.AUTO


def kind_of_reply(
    db: Connection, message: Message, understood: Understanding, policy: Policy
) -> Kind | None:
    """For a message without a mention in a thread. Notes staff replies and others' talk."""
    place = message.place
    opening = records.opening(db, place)
    if opening is None:
        return None
    own = threads.latest_of(db, place, message.author.id)
    if policy.is_staff(message.author) and not _is_staff_asking(message, opening, own):
        pairs.note_answer(db, message, policy.channel(place).internal_sources)
        for key in threads.staff_replied(db, place, message.author, message.sent_at):
            log.info("Cancelled: staff replied", extra={"question_id": key})
        return None
    if understood.thanks:
        pairs.note_thanks(db, message)
    own = own or threads.latest_for(db, place, message.author.id, message.sent_at)
    if own is None or _is_aside(message, understood, own):
        threads.note(db, place, "others_at", message.sent_at)
    elif policy.channel(place).mode != "shadow" and (message.text or message.files):
        return _kind_of_follow_up(db, message, understood, own)
    return None


def is_awaited(own: Record) -> bool:
    """The bot asked something back."""
    was_shown = own.state in (State.POSTING, State.POSTED)
    awaits = bool(own.memory.get("awaiting")) or Case.in_memory(own.memory).offered
    return was_shown and (own.outcome == "clarify" or awaits)


def is_nudge(understood: Understanding) -> bool:
    return understood.nudges or understood.act in ("wants_person", "points")


def is_waiting(db: Connection, place: Place) -> bool:
    """A person was called, and has not written yet."""
    handoff = cases.latest_handoff(db, place)
    return handoff is not None and not (handoff.closed_at or handoff.staff_replied_at)


def adds_to_handoff(db: Connection, record: Record) -> bool:
    """It was written without a mention, after the bot had left the thread to the team."""
    if record.kind != Kind.FOLLOW_UP:
        return False
    thread, at = threads.get(db, record.place), record.asked_at
    is_after = thread.quiet_at is not None and thread.quiet_at < at and thread.is_quiet(at)
    return is_after and is_waiting(db, record.place)


def follows_handoff(db: Connection, place: Place, at: datetime) -> bool:
    """A hand-off has ended, and the bot has answered nothing there since."""
    handoff = cases.latest_handoff(db, place)
    if handoff is None or (ended := handoff.closed_at) is None:
        return False
    is_old = place.direct and at - ended > cases.DIRECT_CASE_LASTS
    return not is_old and (threads.last_answered(db, place) or ended) <= ended


def calls_person(understood: Understanding, after_handoff: bool) -> bool:
    """After a hand-off, "still not fixed" and "anyone there?" are meant for the team."""
    is_back = understood.nudges or understood.act == "pushes_back"
    return understood.act == "wants_person" or (after_handoff and is_back)


def _is_aside(message: Message, understood: Understanding, own: Record) -> bool:
    if floor.is_to_others(message):
        return True
    if own.called_by == message.author.id != own.user_id:  # They called it in for someone else.
        return understood.act not in TO_THE_BOT
    if own.user_id != message.author.id:  # Someone else asked about what they wrote.
        return understood.act not in (*TO_THE_BOT, *ENDINGS) and not understood.nudges
    return understood.act == "talks_to_others" and not is_awaited(own)


def _is_staff_asking(message: Message, opening: Record, own: Record | None) -> bool:
    """Staff who began the thread with a question, or whom the bot asked back, are askers."""
    began = opening.user_id == message.author.id and opening.message_id == message.place.thread_id
    return began or (own is not None and not own.called_by and is_awaited(own))


def _kind_of_follow_up(
    db: Connection, message: Message, understood: Understanding, own: Record
) -> Kind | None:
    thread, act = threads.get(db, message.place), understood.act
    is_done = act in ENDINGS
    answered_at = threads.last_answered(db, message.place)
    if thread.quiet_at and thread.is_quiet(message.sent_at):
        handoff = cases.latest_handoff(db, message.place)
        if handoff and _is_heard_around(db, message, understood, handoff, thread.quiet_at):
            return Kind.FOLLOW_UP
        ended = handoff.closed_at if handoff else None
        if not (ended and answered_at and thread.quiet_at <= ended < answered_at):
            return Kind.AUTO if is_done else None
    if not (thread.invited_at or answered_at):
        return Kind.AUTO if own.state == State.QUEUED and act == "asks" else None
    if is_awaited(own) or act in TO_THE_BOT or not thread.is_crowded(answered_at):
        return Kind.FOLLOW_UP
    return Kind.AUTO if understood.seeks_help or is_done else None


def _is_heard_around(
    db: Connection, message: Message, understood: Understanding, handoff: Handoff, quiet: datetime
) -> bool:
    """In a thread that was left to the team at `quiet`."""
    if handoff.closed_at:
        if understood.nudges or understood.act == "wants_person":
            return True
        is_free = quiet <= handoff.closed_at  # Else staff have gone on talking.
        is_first = follows_handoff(db, message.place, message.sent_at)
        return is_free and is_first and not understood.is_social
    if handoff.staff_replied_at:
        return False
    if understood.act in ENDINGS or is_nudge(understood):
        return True
    # One acknowledgement, because more would bury what the team has to read.
    return not understood.small_talk and marks.first(
        db, handoff.key("noted"), message.sent_at, NOTED_LASTS
    )
