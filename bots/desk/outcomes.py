"""The ways a queued question ends. Each is one transaction, and void without the lease."""

import logging
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from bots.contract import Post
from bots.desk import posts
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.handoff import hand_off
from bots.ledger import leases, outbox, records
from bots.ledger.records import RESTORED, Record
from bots.ledger.tables import Kind, State, questions
from rag.exchange import Reply
from rag.text.markdown import escape

log = logging.getLogger(__name__)


def store(db: Connection, context: Context, row: Row[Any], record: Record, reply: Reply) -> bool:
    staff = context.staff_places(record.place.platform)
    state = _state_for(record, reply, has_staff_channel=bool(staff))
    if not leases.release(db, questions, row, state=state, kind=record.kind):
        return False
    searched = context.policy.channel(record.place).internal_sources
    records.store_reply(db, record.id, reply, context.clock(), searched)
    record = replace(record, internal_sources=sorted(searched))
    if reply.fault:
        _report_fault(db, context, record, context.hide_secrets(reply.fault))
    maybe_sent = RESTORED in record.notes
    if state == State.POSTING:
        post = posts.answer_post(record, reply)
        outbox.add(db, record.place, post, record.id, is_answer=True, maybe_sent=maybe_sent)
    elif state == State.DRAFTED:
        outbox.add(db, staff[0], posts.draft_post(record, reply), record.id, maybe_sent=maybe_sent)
    return True


def decline(db: Connection, row: Row[Any], record: Record, notice: str | None) -> None:
    if not leases.release(db, questions, row, state=State.DECLINED):
        return
    reason = notice or "the channel is off"
    log.info("Declined: %s", reason, extra={"question_id": record.key})
    is_told = record.kind not in UNASKED and (record.kind, notice) != (Kind.FOLLOW_UP, "paused")
    if notice and is_told:
        _tell(db, record, notice, offer_human=notice != "empty")


def call_human(db: Connection, context: Context, row: Row[Any], record: Record) -> None:
    if leases.release(db, questions, row, state=State.DECLINED):
        _tell(db, record, hand_off(db, context, record, record.user_id), offer_human=False)


def _report_fault(db: Connection, context: Context, record: Record, fault: str) -> None:
    log.error("%s", fault, extra={"question_id": record.key})
    key = f"fault:{context.clock():%Y%m%d%H}"
    context.alert_staff(db, Post(f"**The bot cannot answer.** {escape(fault)}", key))


def _tell(db: Connection, record: Record, notice: str, *, offer_human: bool) -> None:
    post = posts.notice_post(record, notice, offer_human=offer_human)
    records.set_columns(db, record.id, answer=post.text, language=post.language)
    if record.kind != Kind.PRIVATE:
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
