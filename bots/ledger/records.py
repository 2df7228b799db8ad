"""A stored question, its reply and the passages that the reply cited."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal, Self

from sqlalchemy import Connection, Executable, Row, Table, bindparam, delete, insert, select, update

from bots.contract import Message, Place
from bots.ledger.database import upsert_in
from bots.ledger.tables import Kind, State, citations, passages, questions
from rag.exchange import Act, Citation, Intent, Outcome, Reply, article_json
from rag.passage import Passage

APPROVED_SOURCE = "approved"
NO_MESSAGE = "command:"
RESTORED = "RESTORED"
"""A note on a question that was unfinished in a backup, and may have been answered since."""
SENT_BY_STAFF = "SENT_BY_STAFF"
"""A note on a shadow draft that staff have sent on."""

_CHANGE = update(questions).filter_by(id=bindparam("question"))
_CITE = insert(citations)


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    key: str
    """Names the question in buttons and logs. Unlike `id`, it means the same after a restore."""
    place: Place
    message_id: str
    user_id: str
    text: str
    link: str
    notes: Sequence[str]
    """What the asker is told about their message, such as an unread attachment."""
    kind: Kind
    state: State
    asked_at: datetime
    attempts: int
    answered_at: datetime | None
    intent: Intent | None
    outcome: Outcome | None
    answer: str
    """Empty before the reply is stored, and once it is retracted."""
    language: str
    log: Sequence[str]
    checks: Sequence[str]
    tried_queries: Sequence[str]
    generation: str
    internal_sources: Sequence[str]
    """The internal sources that the search was allowed to read."""
    related: Sequence[dict[str, Any]]
    """The source, doc_id, title and url of the closest articles.

    One that was offered also has its passage's digest, its excerpt, and whether it was opened.
    """
    memory: dict[str, Any]
    posted: Sequence[str]
    """The platform's references to the parts of the posted reply."""
    act: Act | Literal[""] = ""
    """Empty until it is known."""
    called_by: str = ""
    """Who pointed the bot at these words, unless their author did."""
    user_name: str = ""
    files: Sequence[dict[str, Any]] = ()
    """References to its attachments, until it is answered."""
    pointed_at: dict[str, Any] = field(default_factory=dict)
    """The message that it replies to or forwards, until it is answered."""
    lacks: str = ""
    """What the help center does not say, beside an answer to the rest."""

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        """From a row that has all columns of `questions`."""
        values = row._asdict()
        values["place"] = Place(**{one.name: values[one.name] for one in fields(Place)})
        values |= {"kind": Kind(row.kind), "state": State(row.state)}
        return cls(**{one.name: values[one.name] for one in fields(cls)})


def channel_of(place: Place) -> str:
    return f"{place.platform}:{place.channel_id}"


def conversation_of(place: Place) -> str:
    return f"{channel_of(place)}:{place.thread_id}"


def key_of(place: Place, message_id: str) -> str:
    return _hash(channel_of(place), message_id)[:20]


def is_from_command(record: Record) -> bool:
    """Or from a button: such a question has no message of its own."""
    return record.message_id.startswith(NO_MESSAGE)


def add(db: Connection, message: Message, kind: Kind, **columns: Any) -> Record | None:
    """None if the message is already there."""
    place = message.place
    values = {
        **{one.name: getattr(place, one.name) for one in fields(Place)},
        "key": key_of(place, message.id),
        "message_id": message.id,
        "conversation": conversation_of(place),
        "user_id": message.author.id,
        "user_name": message.author.name,
        "text": message.text,
        "link": message.link,
        "kind": kind,
        "state": State.QUEUED,
        "asked_at": message.sent_at,
    }
    row = db.execute(_adding(db.dialect.name, questions), values | columns).first()
    return Record.of(row) if row else None


def by_id(db: Connection, question_id: int) -> Record | None:
    return _first(db, "id", question_id)


def by_key(db: Connection, key: str) -> Record | None:
    return _first(db, "key", key)


def opening(db: Connection, place: Place) -> Record | None:
    """The first question of this conversation."""
    return _first(db, "conversation", conversation_of(place))


def before(db: Connection, record: Record, limit: int) -> list[Record]:
    """The latest earlier questions of its conversation, oldest first."""
    rows = db.execute(
        select(questions)
        .where(questions.c.conversation == conversation_of(record.place))
        .where(questions.c.asked_at <= record.asked_at, questions.c.id != record.id)
        .where((questions.c.asked_at < record.asked_at) | (questions.c.id < record.id))
        .order_by(questions.c.asked_at.desc(), questions.c.id.desc())
        .limit(limit)
    )
    return [Record.of(row) for row in reversed(rows.all())]


def set_columns(db: Connection, question_id: int, **columns: Any) -> None:
    db.execute(_CHANGE, {"question": question_id, **columns})


def store_reply(
    db: Connection,
    question_id: int,
    reply: Reply,
    now: datetime,
    internal_sources: Collection[str] = (),
    **columns: Any,
) -> None:
    copied = ("intent", "outcome", "language", "log", "tried_queries", "generation", "ms")
    set_columns(
        db,
        question_id,
        **{
            name: getattr(reply, name)
            for name in (*copied, "llm_calls", "tokens", "checks", "off_topic", "act", "lacks")
        },
        answer=reply.text,
        confidence=float(reply.confidence),
        memory=dict(reply.memory),
        related=related_of(reply),
        internal_sources=sorted(internal_sources),
        answered_at=now,
        **columns,
    )
    _add_citations(db, question_id, reply.citations)


def related_of(reply: Reply) -> list[dict[str, Any]]:
    offered = [
        {**article_json(passage), "digest": passage.digest, "excerpt": excerpt}
        for passage, excerpt in zip(reply.related, reply.excerpts, strict=False)
    ]
    return offered or [article_json(passage) for passage in reply.related]


def mark_opened(db: Connection, record: Record, article: dict[str, Any]) -> None:
    related = [{**one, "opened": True} if one == article else one for one in record.related]
    set_columns(db, record.id, related=related)


def replace_citations(db: Connection, question_id: int, cited: Sequence[Citation]) -> None:
    db.execute(delete(citations).where(citations.c.question_id == question_id))
    _add_citations(db, question_id, cited)


def citations_of(db: Connection, question_ids: Collection[int]) -> dict[int, list[Citation]]:
    found: dict[int, list[Citation]] = {question_id: [] for question_id in question_ids}
    if found:
        query = select(citations, passages).join(passages).order_by(citations.c.n)
        for row in db.execute(query.where(citations.c.question_id.in_(found))):
            found[row.question_id].append(Citation(row.n, passage_of(row), row.quote))
    return found


def passage_of(row: Row[Any]) -> Passage:
    """From a row that has all columns of `passages`."""
    headings = tuple(row.headings)
    return Passage(row.source, row.doc_id, row.title, row.text, headings, row.url, row.position)


def passage_hash(passage: Passage) -> str:
    return _hash(passage.source, passage.doc_id, passage.url, passage.digest)


def _add_citations(db: Connection, question_id: int, cited: Sequence[Citation]) -> None:
    if not cited:
        return
    cited = [replace(citation, passage=_impersonal(citation.passage)) for citation in cited]
    by_hash = {passage_hash(citation.passage): citation.passage for citation in cited}
    names = [one.name for one in fields(Passage)] + ["digest"]
    # In the order of their hashes, so that two writers cannot deadlock.
    db.execute(
        _adding(db.dialect.name, passages),
        [
            {"hash": h} | {name: getattr(by_hash[h], name) for name in names}
            for h in sorted(by_hash)
        ],
    )
    db.execute(
        _CITE,
        [
            {
                "question_id": question_id,
                "n": n,
                "passage_hash": passage_hash(citation.passage),
                "quote": citation.quote,
            }
            for n, citation in {citation.n: citation for citation in cited}.items()
        ],
    )


def _impersonal(passage: Passage) -> Passage:
    """An approved answer's heading may be an asker's words, which `forget` would not find here."""
    return replace(passage, headings=()) if passage.source == APPROVED_SOURCE else passage


@cache
def _adding(dialect: str, table: Table) -> Executable:
    """Skips what is already there. A new question comes back whole."""
    statement = upsert_in(dialect, table).on_conflict_do_nothing()
    return statement.returning(table) if table is questions else statement


def _first(db: Connection, column: str, value: object) -> Record | None:
    row = db.execute(_first_with(column), {"value": value}).first()
    return Record.of(row) if row else None


@cache
def _first_with(column: str) -> Executable:
    query = select(questions).where(questions.c[column] == bindparam("value"))
    return query.order_by(questions.c.asked_at, questions.c.id).limit(1)


def _hash(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
