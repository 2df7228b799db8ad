"""Pieces of SQL that the insights share."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, and_, case, func, select

from bots.contract import Place
from bots.ledger.database import upsert
from bots.ledger.tables import Kind, bookmarks, questions, votes

BATCH = 200
OVERLAP = timedelta(minutes=1)
"""Rows are stamped before they commit, and by other replicas' clocks."""
T = TypeVar("T")

VOTE = case((votes.c.helpful, 1), else_=-1)
NET_VOTES = (
    select(func.sum(VOTE))
    .where(votes.c.question_id == questions.c.id)
    .correlate(questions)
    .scalar_subquery()
)
"""Helpful less unhelpful votes of a question; null without any."""
IS_RETRACTED = and_(
    questions.c.outcome == "answered", questions.c.answer == "", questions.c.intent != "greeting"
)
"""By staff, or because its section has gone."""


def in_plain_sight(place: Place) -> ColumnElement[bool]:
    """Questions that every reader of this channel can see there.

    A thread counts only if a message of the channel began it, since any other may be private.
    """
    opening = questions.alias()
    threads = select(opening.c.conversation).where(
        opening.c.platform == place.platform,
        opening.c.channel_id == place.channel_id,
        opening.c.message_id == opening.c.thread_id,
        ~opening.c.direct,
    )
    return questions.c.conversation.in_(threads) & (questions.c.kind != Kind.PRIVATE)


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """Keeps each statement under the databases' limits, and each write short."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def bookmark(db: Connection, name: str) -> int:
    query = select(bookmarks.c.position).where(bookmarks.c.name == f"insights:{name}")
    return db.scalar(query) or 0


def set_bookmark(db: Connection, name: str, position: int) -> None:
    statement = upsert(db, bookmarks).values(name=f"insights:{name}", position=position)
    db.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"position": position})
    )


def unread_since(db: Connection, name: str, now: datetime) -> datetime:
    """Reads a bookmark that holds a time in seconds. One from a clock that ran ahead is void."""
    moment = datetime.fromtimestamp(bookmark(db, name), UTC) - OVERLAP
    return moment if moment <= now else datetime.fromtimestamp(0, UTC)
