"""Posts are stored before they are sent, and leave in the order of their thread."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, Update, delete, exists, insert, select, update

from bots.contract import Button, Place, Post, SourceLink
from bots.ledger import leases, marks
from bots.ledger.records import channel_of, conversation_of
from bots.ledger.tables import State, outbox, pauses, questions

KEYS_ARE_KEPT = timedelta(days=30)

_earlier = outbox.alias("earlier")
_IS_PAUSED = exists().where(pauses.c.channel.in_([marks.EVERYWHERE, outbox.c.channel]))
# A notice may pass an answer that a pause holds back.
_FIRST_IN_THREAD = ~exists().where(
    _earlier.c.conversation == outbox.c.conversation,
    _earlier.c.id < outbox.c.id,
    ~_earlier.c.is_answer | ~_IS_PAUSED.correlate(outbox),
)


def add(
    db: Connection,
    place: Place,
    post: Post,
    question_id: int | None = None,
    *,
    is_answer: bool = False,
    maybe_sent: bool = False,
) -> None:
    db.execute(
        insert(outbox),
        {
            "question_id": question_id,
            "is_answer": is_answer,
            "platform": place.platform,
            "channel": channel_of(place),
            "conversation": conversation_of(place),
            "place": asdict(place),
            "post": asdict(post),
            "attempts": int(maybe_sent),
        },
    )


def add_once(
    db: Connection, place: Place, post: Post, now: datetime, question_id: int | None = None
) -> None:
    if marks.first(db, f"post:{conversation_of(place)}:{post.key}", now, KEYS_ARE_KEPT):
        add(db, place, post, question_id)


def contents(row: Row[Any]) -> tuple[Place, Post]:
    parts = {
        "sources": tuple(SourceLink(**link) for link in row.post["sources"]),
        "buttons": tuple(Button(**button) for button in row.post["buttons"]),
    }
    return Place(**row.place), Post(**row.post | parts)


def claim(
    db: Connection,
    term: leases.Term,
    platforms: Collection[str],
    *,
    skip: Collection[int] = (),
    skip_channels: Collection[str] = (),
) -> Row[Any] | None:
    wanted = (
        select(outbox.c.id)
        .where(outbox.c.platform.in_(platforms), outbox.c.channel.not_in(skip_channels))
        .where(outbox.c.id.not_in(skip), _FIRST_IN_THREAD, ~outbox.c.is_answer | ~_IS_PAUSED)
        .order_by(outbox.c.id)
    )
    return leases.claim(db, outbox, wanted, term)


def delivered(db: Connection, row: Row[Any], references: Sequence[str], now: datetime) -> None:
    """Also for a cancelled answer that got through, so that it can still be corrected."""
    if row.is_answer:
        db.execute(_question(row).values(state=State.POSTED, posted=references, posted_at=now))
    db.execute(delete(outbox).filter_by(lease=row.lease))


def give_up(db: Connection, row: Row[Any]) -> None:
    if row.is_answer:
        db.execute(_question(row).filter_by(state=State.POSTING).values(state=State.FAILED))
    db.execute(delete(outbox).filter_by(lease=row.lease))


def question_key(row: Row[Any]) -> str:
    """The key of every post about a question starts with that question's key."""
    return str(row.post["key"]).partition(":")[0] if row.question_id else ""


def _question(row: Row[Any]) -> Update:
    """By key, since a restore may renumber the question while its post is under way."""
    return update(questions).filter_by(key=question_key(row))
