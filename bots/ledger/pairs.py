"""A question that the bot could not answer, with what staff answered."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select, update

from bots.contract import Basis, Message, Place
from bots.ledger import cases, marks, records
from bots.ledger.database import upsert
from bots.ledger.records import Record, conversation_of, key_of
from bots.ledger.tables import PairState, State, handoffs, pairs, questions, staff_answers, votes

MOST_ANSWERS = 10
"""Of one pair. What staff write after that is talk."""
UNDECIDED = (PairState.OPEN, PairState.OFFERED)
THANKED, THANKS_LAST = "thanked:", timedelta(days=7)
"""With a pair's key, a mark. Thanks resolve no case, since they may be mere courtesy."""

_KEPT = select(
    *(
        exists().where(table.c.key == bindparam("key"))
        for table in (questions, pairs, staff_answers)
    )
)


@dataclass(frozen=True, slots=True)
class StaffAnswer:
    key: str
    user_id: str
    text: str
    link: str
    said_at: datetime


@dataclass(frozen=True, slots=True)
class Pair:
    """Its texts are masked, but still hold names and addresses."""

    key: str
    """That of the question's message."""
    question_id: int | None
    """None for a past thread, which the bot never saw."""
    place: Place
    question: str
    link: str
    internal_sources: Sequence[str]
    """Those that could be read where it was said."""
    state: PairState
    answers: Sequence[StaffAnswer]
    """Oldest first; at least one."""
    asker_name: str = ""

    @property
    def basis(self) -> Basis:
        keys = (self.key, *(answer.key for answer in self.answers))
        return Basis(internal_sources=tuple(self.internal_sources), questions=keys)


def find(db: Connection, *conditions: ColumnElement[bool]) -> list[Pair]:
    """Oldest first. A condition may name `pairs` and `questions`."""
    asked = func.coalesce(questions.c.text, pairs.c.text).label("question")
    said = staff_answers.c["key", "user_id", "text", "link", "said_at"]
    own = pairs.c["key", "question_id", "place", "link", "internal_sources", "state"]
    query = select(*own, asked, questions.c.user_name, *said)
    query = query.select_from(pairs.join(staff_answers).outerjoin(questions))
    query = query.where(*conditions).order_by(pairs.c.id, staff_answers.c.said_at)
    found: dict[str, Pair] = {}
    for key, question_id, place, link, sources, state, question, name, *answer in db.execute(query):
        answers = (*(found[key].answers if key in found else ()), StaffAnswer(*answer))
        found[key] = Pair(
            key,
            question_id,
            Place(**place),
            question,
            link,
            sources,
            PairState(state),
            answers,
            name or "",
        )
    return list(found.values())


def is_kept(db: Connection, key: str) -> bool:
    """Whether the words of this message are still in the ledger."""
    return any(db.execute(_KEPT, {"key": key}).one())


def note_answer(db: Connection, message: Message, internal_sources: Collection[str]) -> None:
    """Keeps what staff wrote, if the bot had not settled the question before it."""
    here = questions.c.conversation == conversation_of(message.place)
    latest = select(questions).where(here, questions.c.asked_at <= message.sent_at)
    row = db.execute(latest.order_by(questions.c.asked_at.desc()).limit(1)).first()
    if not (row and message.text and (asked := asked_in(db, Record.of(row)))):
        return
    if _is_unsettled(db, asked):
        columns = {"question_id": asked.id, "user_id": asked.user_id, "link": asked.link}
        sources = sorted({*internal_sources, *asked.internal_sources})
        columns |= {"internal_sources": sources, "asked_at": asked.asked_at}
        _add(db, asked.key, asked.place, columns, [message])


def note_thanks(db: Connection, message: Message) -> None:
    """Marks the author's questions here that staff had answered by then."""
    answered = select(pairs.c.key).select_from(pairs.join(staff_answers).join(questions))
    answered = answered.where(
        questions.c.conversation == conversation_of(message.place),
        pairs.c.user_id == message.author.id,
        pairs.c.state == PairState.OPEN,
        staff_answers.c.said_at <= message.sent_at,
    )
    for key in db.scalars(answered.distinct()).all():
        marks.keep_until(db, THANKED + key, message.sent_at + THANKS_LAST)


def add_past(
    db: Connection, asked: Message, answers: Sequence[Message], internal_sources: Collection[str]
) -> bool:
    """False if the thread has been offered already."""
    key = key_of(asked.place, asked.id)
    unoffered = update(pairs).filter_by(key=key, state=PairState.OPEN)
    if db.scalar(select(pairs.c.id).filter_by(key=key)):
        return db.execute(unoffered.values(state=PairState.OFFERED)).rowcount > 0
    record = records.by_key(db, key)
    columns = {
        **({"question_id": record.id} if record else {"text": asked.text}),
        "user_id": asked.author.id,
        "link": asked.link,
        "internal_sources": sorted(internal_sources),
        "asked_at": asked.sent_at,
        "state": PairState.OFFERED,
    }
    _add(db, key, asked.place, columns, answers)
    return True


def reword(db: Connection, message: Message) -> None:
    key = key_of(message.place, message.id)
    db.execute(update(staff_answers).filter_by(key=key).values(text=message.text))
    db.execute(update(pairs).filter_by(key=key, question_id=None).values(text=message.text))


def undecided(db: Connection, key: str) -> Pair | None:
    return next(iter(find(db, pairs.c.key == key, pairs.c.state.in_(UNDECIDED))), None)


def holding(db: Connection, message: Message) -> Pair | None:
    """The one that this message answers."""
    key = key_of(message.place, message.id)
    pair_id = db.scalar(select(staff_answers.c.pair_id).filter_by(key=key))
    return next(iter(find(db, pairs.c.id == pair_id)), None)


def move(db: Connection, key: str, state: PairState) -> bool:
    """False if it is already approved or dismissed."""
    movable = update(pairs).where(pairs.c.key == key, pairs.c.state.in_(UNDECIDED))
    return db.execute(movable.values(state=state)).rowcount > 0


def asked_in(db: Connection, record: Record) -> Record | None:
    """The last message of its case, up to this one, that asks something of the docs."""
    return next(filter(asks, reversed(cases.questions_up_to(db, record))), None)


def asks(record: Record) -> bool:
    is_about_docs = record.intent not in ("greeting", "calc", "quiz", "tool")
    return bool(record.text) and record.act in ("", "asks", "points") and is_about_docs


def _is_unsettled(db: Connection, asked: Record) -> bool:
    if not (asked.state == State.POSTED and asked.outcome == "answered" and asked.answer):
        return True
    since = select(questions.c.id).where(
        questions.c.conversation == conversation_of(asked.place), questions.c.id >= asked.id
    )
    doubts = (
        since.where((questions.c.act == "pushes_back") | (questions.c.lacks != "")),
        since.join(handoffs),
        since.join(votes).where(~votes.c.helpful),
    )
    return any(db.execute(select(*(doubt.exists() for doubt in doubts))).one())


def _add(
    db: Connection, key: str, place: Place, columns: dict[str, object], answers: Sequence[Message]
) -> None:
    row = {"key": key, "place": asdict(place), **columns}
    db.execute(upsert(db, pairs).on_conflict_do_nothing(), row)
    pair_id = db.scalar(select(pairs.c.id).filter_by(key=key))
    kept = db.scalar(select(func.count()).select_from(staff_answers).filter_by(pair_id=pair_id))
    for answer in answers[: max(0, MOST_ANSWERS - (kept or 0))]:
        db.execute(
            upsert(db, staff_answers).on_conflict_do_nothing(),
            {
                "key": key_of(answer.place, answer.id),
                "pair_id": pair_id,
                "user_id": answer.author.id,
                "text": answer.text,
                "link": answer.link,
                "said_at": answer.sent_at,
            },
        )
