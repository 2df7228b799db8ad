"""What the bot may remember of a thread, given who may see what today."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Place
from bots.desk.context import Context
from bots.ledger import records, threads
from bots.ledger.erasure import ECHO_TURNS
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.exchange import Asker, Citation, Question, Turn

TURN_CHARACTERS = 2000
DIRECT_MESSAGE_MEMORY = timedelta(hours=12)
"""Direct messages are one endless conversation, in which an old subject only misleads."""
SHOWN = (State.POSTING, State.POSTED, State.DRAFTED)


@dataclass(frozen=True, slots=True)
class Past:
    earlier: Sequence[Record]
    own_last: Record | None
    cited: dict[int, list[Citation]]


def load_past(db: Connection, record: Record) -> Past:
    if record.kind == Kind.PRIVATE or record.message_id == record.place.thread_id:
        return Past((), None, {})

    def is_recent(other: Record) -> bool:
        is_thread = bool(record.place.thread_id)
        return is_thread or record.asked_at - other.asked_at < DIRECT_MESSAGE_MEMORY

    earlier = [other for other in records.before(db, record, ECHO_TURNS) if is_recent(other)]
    own = threads.latest_of(db, record.place, record.user_id, until=record.asked_at)
    own = own if own and own.id != record.id and is_recent(own) else None
    ids = [other.id for other in (*earlier, own) if other]
    return Past(earlier, own, records.citations_of(db, ids))


async def question_for(context: Context, record: Record, past: Past, use_model: bool) -> Question:
    place, own = record.place, past.own_last
    channel = context.policy.channel(place)
    history: list[Turn] = []
    for other in past.earlier:
        if other.text and other.state != State.DECLINED:
            history.append(Turn("user", other.text[:TURN_CHARACTERS]))
        was_shown = other.answer and other.state in SHOWN
        if was_shown and await may_show(context, other, past.cited[other.id], place):
            history.append(Turn("assistant", other.answer[:TURN_CHARACTERS]))
    remembers = own and own.memory and await may_show(context, own, past.cited[own.id], place)
    # Nobody asked the bot, so their words go to no tool and to no search engine.
    is_unasked = record.kind == Kind.AUTO
    return Question(
        record.text,
        tuple(history),
        Asker(place.platform, record.user_id, place.channel_id),
        internal_sources=channel.internal_sources,
        tools=frozenset() if is_unasked else channel.tools,
        outside=frozenset() if is_unasked else channel.outside,
        use_model=use_model,
        memory=own.memory if own and remembers else {},
    )


async def may_show(
    context: Context, record: Record, cited: Sequence[Citation], place: Place
) -> bool:
    """False once the place has lost a source, or a document has turned internal or gone."""
    allowed, library = context.policy.channel(place).internal_sources, context.library
    if not allowed.issuperset(record.internal_sources):
        return False
    documents = {(article["source"], article["doc_id"]) for article in record.related}
    if record.intent in ("document", "quiz"):
        documents |= {(citation.passage.source, citation.passage.doc_id) for citation in cited}
    documents = {document for document in documents if document[0] != records.APPROVED_SOURCE}
    if library is None or not documents:
        return True
    return await asyncio.to_thread(
        lambda: all(library.shows(source, doc_id, allowed) for source, doc_id in documents)
    )
