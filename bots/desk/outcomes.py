"""The ways a queued question ends. Each is one transaction, and void without the lease."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from bots.contract import DeliveryError, MarksSolved, Post
from bots.desk import handoff, incident, posts
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.manners import ENDINGS
from bots.ledger import cases, leases, outbox, queue, records, threads
from bots.ledger.erasure import ECHO_TURNS
from bots.ledger.records import APPROVED_SOURCE, RESTORED, Record
from bots.ledger.tables import Kind, State, questions
from rag.exchange import Reply
from rag.text.catalogue import say
from rag.text.markdown import escape

log = logging.getLogger(__name__)


def store(
    db: Connection,
    context: Context,
    row: Row[Any],
    record: Record,
    reply: Reply,
    notes: Sequence[str] = (),
    preface: str = "",
) -> bool:
    """`notes` are lines to show under the reply, and `preface` goes above it."""
    if reply.act == "wants_person" and record.kind not in UNASKED:
        return call_human(db, context, row, record)
    staff = context.staff_places(record.place.platform)
    notice = incident.above(db, context, reply)
    if notice and any(cited.passage.source != APPROVED_SOURCE for cited in reply.citations):
        reply = replace(reply, sure=False)  # The docs know nothing of the incident.
    state = _state_for(record, reply, has_staff_channel=bool(staff))
    if not _finish(db, row, state, kind=record.kind):
        return False
    searched = context.policy.channel(record.place).internal_sources
    records.store_reply(db, record.id, reply, context.clock(), searched)
    record = replace(record, internal_sources=sorted(searched))
    if reply.fault:
        report_fault(db, context, record, context.hide_secrets(reply.fault))
    maybe_sent = RESTORED in record.notes
    shown = replace(reply, text="\n\n".join(filter(None, [notice, preface, reply.text, *notes])))
    if state == State.POSTING:
        post = posts.answer_post(record, shown)
        outbox.add(db, record.place, post, record.id, is_answer=True, maybe_sent=maybe_sent)
        if reply.escalates:
            handoff.call_person(db, context, record, record.user_id, escalated=True)
    elif state == State.DRAFTED:
        outbox.add(db, staff[0], posts.draft_post(record, shown), record.id, maybe_sent=maybe_sent)
    if reply.act in ENDINGS:
        is_dropped = reply.act == "drops"
        cases.resolve(db, record.place, record.user_id, context.clock(), dropped=is_dropped)
    return True


def decline(
    db: Connection, context: Context, row: Row[Any], record: Record, notice: str | None
) -> None:
    if not _finish(db, row, State.DECLINED):
        return
    reason = notice or "the channel is off"
    log.info("Declined: %s", reason, extra={"question_id": record.key})
    is_told = record.kind not in UNASKED and (record.kind, notice) != (Kind.FOLLOW_UP, "paused")
    if notice and is_told:
        language, offer_human = _language(db, record), notice != "empty"
        post = posts.notice_post(record, notice, language, offer_human=offer_human)
        _tell(db, context, record, post)


def postpone(db: Connection, row: Row[Any], until: datetime) -> None:
    leases.release(db, questions, row, free_at=until, attempts=row.attempts - 1)


def call_human(db: Connection, context: Context, row: Row[Any], record: Record) -> bool:
    if is_held := _finish(db, row, State.DECLINED, act="wants_person"):
        _say(db, context, record, handoff.call_person(db, context, record, record.user_id))
    return is_held


def reassure(db: Connection, context: Context, row: Row[Any], record: Record) -> None:
    if _finish(db, row, State.DECLINED, act="chats"):
        _say(db, context, record, handoff.still_waiting(db, context, record))


def acknowledge(db: Connection, context: Context, row: Row[Any], record: Record) -> None:
    if _finish(db, row, State.DECLINED, act="chats"):
        _say(db, context, record, say("noted_for_team", _language(db, record)))


def pass_on(db: Connection, context: Context, row: Row[Any], record: Record) -> bool:
    """Whether the question is dealt with, because staff are answering this direct message."""
    if not leases.is_held(db, questions, row):
        return True
    return handoff.pass_on(db, context, record) and _finish(db, row, State.DECLINED)


async def mark_solved(context: Context, record: Record, *, by_staff: bool = False) -> None:
    """Only staff and the thread's own author can say so."""
    place = record.place
    platform = context.platforms.get(place.platform)
    is_theirs = by_staff or await context.ledger.fetch(threads.opener, place) == record.user_id
    may_tag = is_theirs and context.door.may_answer(record) and not place.direct
    if may_tag and isinstance(platform, MarksSolved):
        try:
            await platform.mark_solved(place)
        except DeliveryError as error:
            log.warning("Not marked as solved: %s", error, extra={"question_id": record.key})


def _finish(db: Connection, row: Row[Any], state: State, **columns: Any) -> bool:
    return leases.release(db, questions, row, state=state, **queue.NOTHING_TO_READ, **columns)


def report_fault(db: Connection, context: Context, record: Record, fault: str) -> None:
    log.error("%s", fault, extra={"question_id": record.key})
    key = f"fault:{context.clock():%Y%m%d%H}"
    context.alert_staff(db, Post(f"**The bot cannot answer.** {escape(fault)}", key))


def _say(db: Connection, context: Context, record: Record, text: str) -> None:
    if text:
        _tell(db, context, record, posts.in_thread(record, text, _language(db, record)))


def _language(db: Connection, record: Record) -> str:
    earlier = records.before(db, record, ECHO_TURNS)
    return posts.language_of([*(one.text for one in earlier), record.text])


def _tell(db: Connection, context: Context, record: Record, post: Post) -> None:
    records.set_columns(db, record.id, answer=post.text, language=post.language)
    if record.kind != Kind.PRIVATE:
        post = replace(post, text=incident.atop(db, context, post.text, post.language))
        outbox.add(db, record.place, post, record.id, maybe_sent=RESTORED in record.notes)


def _state_for(record: Record, reply: Reply, *, has_staff_channel: bool) -> State:
    is_chat = reply.intent == "greeting" or reply.outcome == "out_of_scope"
    match record.kind:
        case Kind.PRIVATE:
            return State.SILENT
        case Kind.SHADOW:
            return State.DRAFTED if has_staff_channel and not is_chat else State.SILENT
        case Kind.AUTO:
            is_wanted = reply.sure and (reply.intent, reply.outcome) == ("document", "answered")
            return State.POSTING if is_wanted else State.SILENT
        case _:
            return State.POSTING
