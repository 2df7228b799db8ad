"""Which other messages went into a question, so that deletion and `forget` reach its copies."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, case, select

from bots.ledger.database import upsert
from bots.ledger.tables import Kind, State, questions, readings


def note(
    db: Connection, question_id: int, authors: Mapping[str, str], *, is_question: bool
) -> None:
    """`authors` is by message key. `is_question`: their words are in the question's own row."""
    rows = [{"message_key": key, "user_id": author} for key, author in sorted(authors.items())]
    if rows:
        statement = upsert(db, readings).values(question_id=question_id, is_question=is_question)
        same = ["question_id", "message_key"]
        changes = {"is_question": is_question}
        db.execute(statement.on_conflict_do_update(index_elements=same, set_=changes), rows)


def asked(db: Connection, keys: Collection[str]) -> dict[str, State]:
    """Those of these messages that are a question or a part of one, with that question's state.

    One that was put to the bot and still waits counts as posting: its answer is on the way.
    """
    is_owed = questions.c.kind.in_([Kind.DIRECT, Kind.FOLLOW_UP]) & (
        questions.c.state == State.QUEUED
    )
    state = case((is_owed, State.POSTING), else_=questions.c.state)
    whole = select(questions.c.key, state).where(questions.c.key.in_(keys))
    parts = (
        select(readings.c.message_key, state)
        .join(questions)
        .where(readings.c.is_question, readings.c.message_key.in_(keys))
        .order_by(questions.c.id)
    )
    return {key: State(name) for query in (whole, parts) for key, name in db.execute(query)}
