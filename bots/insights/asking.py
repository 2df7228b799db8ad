"""Asks a stored question again, from the docs alone."""

from dataclasses import replace

from sqlalchemy import Connection

from bots.desk.recall import TURN_CHARACTERS, load_past
from bots.ledger.records import Record
from rag.exchange import Question, Reply, Turn


def from_docs_alone(question: Question) -> Question:
    nothing: frozenset[str] = frozenset()
    return replace(question, use_model=False, tools=nothing, outside=nothing, memory={})


def as_first_asked(db: Connection, record: Record) -> Question:
    """With the thread's earlier questions but not its answers, which may no longer hold."""
    allowed = frozenset(record.internal_sources)
    earlier = (other.text for other in load_past(db, record).earlier if other.intent)
    turns = tuple(Turn("user", text[:TURN_CHARACTERS]) for text in earlier)
    return from_docs_alone(Question(record.text, turns, internal_sources=allowed))


def is_answer(reply: Reply) -> bool:
    return reply.outcome == "answered" and bool(reply.citations)
