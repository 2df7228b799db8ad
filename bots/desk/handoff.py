"""Calls a human: one ping for a thread, with a summary in the staff channel."""

import logging
from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import Basis, Post
from bots.desk import posts
from bots.desk.context import Context
from bots.ledger import feedback, outbox, records, threads
from bots.ledger.records import Record
from bots.ledger.tables import Kind
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import escape, quote, shorten

log = logging.getLogger(__name__)

SUMMARY_QUESTIONS = 3
WHAT_THE_BOT_DID = {
    "not_found": "The bot found nothing in the docs.",
    "out_of_scope": "The bot took it as off topic.",
    "error": "The bot could not answer.",
}


def hand_off(db: Connection, context: Context, record: Record, user_id: str) -> str:
    """Returns what to tell the person."""
    place = record.place
    staff = next(iter(context.staff_places(place.platform)), None)
    has_thread = not place.direct and record.kind != Kind.PRIVATE
    group_here = context.handoff_group(place.platform) if has_thread else ""
    is_new = feedback.request_handoff(db, record, user_id, context.clock())
    if is_new:
        context.metrics.handoffs.inc()
        log.info("A human was asked for", extra={"question_id": record.key})
    if not staff and not group_here:
        return "nobody_to_ask"
    invited_at = threads.get(db, place).invited_at or record.asked_at
    threads.note(db, place, "quiet_at", max(invited_at, record.asked_at))
    if not is_new:
        return "already_handed_off"
    key = f"{record.key}:human"
    group_there = context.handoff_group(staff.platform) if staff else ""
    pings_here = bool(group_here) and not (staff and staff.platform == place.platform)
    if staff:
        summary = replace(
            _summary(db, context, record), key=key, ping="" if pings_here else group_there
        )
        outbox.add(db, staff, summary, record.id)
    if pings_here:
        language = detect_language(record.text)
        call = posts.in_thread(record, say("human_wanted", language), language)
        outbox.add(db, place, replace(call, key=key, ping=group_here), record.id)
    return "handed_off"


def _summary(db: Connection, context: Context, record: Record) -> Post:
    """With the bot's answers; failing that with the questions; failing that, only where."""
    head = f"**A human was asked for** in {posts.where(record)}."
    thread = [*records.before(db, record, SUMMARY_QUESTIONS - 1), record]
    cited = records.citations_of(db, [asked.id for asked in thread])
    # A request for a human is not searched, so it does not say what its channel may read.
    here = Basis(internal_sources=tuple(context.policy.channel(record.place).internal_sources))
    questions = Post(
        "\n\n".join([head, *(quote(shorten(asked.text, 400)) for asked in thread if asked.text)]),
        basis=Basis.of_all([here, *map(posts.words_basis, thread)]),
        otherwise=Post(f"{head} {posts.WITHHELD}"),
    )
    lines = [line for asked in thread for line in (quote(shorten(asked.text, 400)), _reply(asked))]
    return Post(
        "\n\n".join(filter(None, [head, *lines])),
        basis=Basis.of_all([here, *(posts.stored_basis(one, cited[one.id]) for one in thread)]),
        otherwise=questions,
    )


def _reply(asked: Record) -> str:
    said = asked.answer and f"The bot said: {escape(shorten(asked.answer.lstrip('> '), 300))}"
    return WHAT_THE_BOT_DID.get(asked.outcome or "", said)
