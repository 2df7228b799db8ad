"""What the bot may remember of a thread, given who may see what today."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from bots.desk import posts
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
    place, last, door = record.place, past.own_last, context.door
    channel, audience = context.policy.channel(place), door.audience(place)

    async def may_recall(other: Record) -> bool:
        return await door.allows(posts.stored_basis(other, past.cited[other.id]), audience)

    history: list[Turn] = []
    for other in past.earlier:
        is_own = door.may_pass_on(other, record.user_id)
        if other.text and other.state != State.DECLINED:
            history.append(Turn("user", other.text[:TURN_CHARACTERS], is_own))
        if other.answer and other.state in SHOWN and await may_recall(other):
            is_public = other.intent == "tool" or not other.internal_sources
            history.append(Turn("assistant", other.answer[:TURN_CHARACTERS], is_own and is_public))
    may_leave = door.may_pass_on(record, record.user_id)
    return Question(
        record.text,
        tuple(history),
        Asker(place.platform, record.user_id, place.channel_id),
        internal_sources=channel.internal_sources,
        tools=channel.tools if may_leave else frozenset(),
        outside=channel.outside if may_leave else frozenset(),
        use_model=use_model,
        memory=last.memory if last and last.memory and await may_recall(last) else {},
    )
