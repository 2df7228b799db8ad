"""What the bot may remember of a thread, given who may see what today."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import itemgetter

from sqlalchemy import Connection

from bots.contract import Person
from bots.desk import posts
from bots.desk.context import Context
from bots.desk.reading import Said
from bots.ledger import records, threads
from bots.ledger.erasure import ECHO_TURNS
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.exchange import Asker, Citation, Question, Speaker, Turn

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
    own = threads.latest_for(db, record.place, record.user_id, record.asked_at)
    own = own if own and own.id != record.id and is_recent(own) else None
    ids = [other.id for other in (*earlier, own) if other]
    return Past(earlier, own, records.citations_of(db, ids))


async def question_for(
    context: Context, record: Record, past: Past, use_model: bool, thread: Sequence[Said] = ()
) -> Question:
    """`thread` has the messages around the earlier questions."""
    place, last, door = record.place, past.own_last, context.door
    channel, audience = context.policy.channel(place), door.audience(place)

    async def may_recall(other: Record) -> bool:
        return await door.allows(posts.stored_basis(other, past.cited[other.id]), audience)

    def turn(text: str, user_id: str, *, is_staff: bool, is_own: bool = False) -> Turn:
        other: Speaker = "staff" if is_staff else "customer"
        speaker = "asker" if user_id == record.user_id else other
        return Turn("user", text[:TURN_CHARACTERS], is_own, speaker)

    def heard(said: Said) -> Turn:
        return turn(said.text, said.user_id, is_staff=said.is_staff)

    turns = [(said.sent_at, heard(said)) for said in thread if said.text]
    for other in past.earlier:
        is_own, at = door.may_pass_on(other, record.user_id), other.asked_at
        if other.text and other.state != State.DECLINED:
            is_staff = context.policy.is_staff(Person(other.user_id))
            turns.append((at, turn(other.text, other.user_id, is_staff=is_staff, is_own=is_own)))
        if other.answer and other.state in SHOWN and await may_recall(other):
            is_public = other.intent == "tool" or not other.internal_sources
            answer = other.answer[:TURN_CHARACTERS]
            turns.append((at, Turn("assistant", answer, is_own and is_public)))
    memory = last.memory if last and last.memory and await may_recall(last) else {}
    if last and (record.called_by or last.user_id != record.user_id):
        # What was shown is everyone's to know. A tool's results are not.
        memory = {key: value for key, value in memory.items() if key == "case"}
    may_leave, named = door.may_pass_on(record, record.user_id), Said.pointed_at_by(record)
    return Question(
        record.text,
        tuple(said for _, said in sorted(turns, key=itemgetter(0))),
        Asker(place.platform, record.user_id, place.channel_id),
        internal_sources=channel.internal_sources,
        tools=channel.tools if may_leave else frozenset(),
        outside=channel.outside if may_leave else frozenset(),
        use_model=use_model,
        memory=memory,
        pointed_at=heard(named) if named and named.text else None,
        act=None if record.text else record.act or None,
    )
