"""Posts are stored before they are sent, and leave in the order of their thread."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, Update, bindparam, delete, exists, insert, select, update

from bots.contract import Basis, Button, Place, Post, SourceLink
from bots.ledger import leases, marks, records
from bots.ledger.records import Record, channel_of, conversation_of
from bots.ledger.tables import Errand, State, outbox, pauses, questions

KEYS_ARE_KEPT = timedelta(days=30)

_earlier = outbox.alias("earlier")
_IS_PAUSED = exists().where(pauses.c.channel.in_([marks.EVERYWHERE, outbox.c.channel]))
# A notice may pass an answer that a pause holds back.
_FIRST_IN_THREAD = ~exists().where(
    _earlier.c.conversation == outbox.c.conversation,
    _earlier.c.id < outbox.c.id,
    ~_earlier.c.is_answer | ~_IS_PAUSED.correlate(outbox),
)
_CLAIM = leases.claiming(
    outbox,
    select(outbox.c.id)
    .where(outbox.c.platform.in_(bindparam("platforms")), outbox.c.id.not_in(bindparam("skip")))
    .where(outbox.c.channel.not_in(bindparam("skip_channels")))
    .where(_FIRST_IN_THREAD, ~outbox.c.is_answer | ~_IS_PAUSED)
    .order_by(outbox.c.id),
)
_ADD = insert(outbox)
_DROP = delete(outbox).filter_by(lease=bindparam("held"))
_CHANGE_QUESTION = update(questions).filter_by(key=bindparam("post_key"))
"""By key, since a restore may renumber the question while its post is under way."""
_CHANGE_POSTING = _CHANGE_QUESTION.filter_by(state=State.POSTING)


def add(
    db: Connection,
    place: Place,
    post: Post,
    question_id: int | None = None,
    *,
    is_answer: bool = False,
    maybe_sent: bool = False,
    errand: Errand | None = None,
) -> None:
    """A pause holds back a post that `is_answer`. Under its question's key, it is the reply."""
    db.execute(
        _ADD,
        {
            "question_id": question_id,
            "is_answer": is_answer,
            "platform": place.platform,
            "channel": channel_of(place),
            "conversation": conversation_of(place),
            "place": asdict(place),
            "post": asdict(post),
            "attempts": int(maybe_sent),
            "errand": errand or "",
        },
    )


def add_once(
    db: Connection,
    place: Place,
    post: Post,
    now: datetime,
    question_id: int | None = None,
    *,
    is_answer: bool = False,
) -> None:
    if marks.first(db, f"post:{conversation_of(place)}:{post.key}", now, KEYS_ARE_KEPT):
        add(db, place, post, question_id, is_answer=is_answer)


def contents(row: Row[Any]) -> tuple[Place, Post]:
    return Place(**row.place), _post_of(row.post)


def _post_of(stored: dict[str, Any]) -> Post:
    basis = {name: _frozen(value) for name, value in stored.get("basis", {}).items()}
    parts: dict[str, Any] = {
        "sources": tuple(SourceLink(**link) for link in stored["sources"]),
        "buttons": tuple(Button(**button) for button in stored["buttons"]),
        "basis": Basis(**basis),
        "otherwise": _post_of(stored["otherwise"]) if stored.get("otherwise") else None,
    }
    return Post(**stored | parts)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def has_basis(row: Row[Any]) -> bool:
    return "basis" in row.post


def rewrite(db: Connection, row: Row[Any], post: Post, *, is_answer: bool) -> None:
    """Puts a claimed post back in line, as not yet tried."""
    leases.release(
        db, outbox, row, post=asdict(post), is_answer=is_answer, attempts=row.attempts - 1
    )


def forget(db: Connection, keys: Collection[str]) -> None:
    """Takes the words of these erased questions out of the posts that wait for staff."""
    for row in db.execute(select(outbox).where(~outbox.c.is_answer)).all():
        post = _post_of(row.post)
        if (kept := _without(post, frozenset(keys))) is None:
            db.execute(delete(outbox).filter_by(id=row.id))
        elif kept != post:
            db.execute(update(outbox).filter_by(id=row.id), {"post": asdict(kept)})


def _without(post: Post, keys: frozenset[str]) -> Post | None:
    otherwise = post.otherwise and _without(post.otherwise, keys)
    if post.basis.report_of or keys.intersection(post.basis.questions):
        return otherwise and replace(otherwise, key=post.key, ping=post.ping)
    return replace(post, otherwise=otherwise)


def claim(
    db: Connection,
    term: leases.Term,
    platforms: Collection[str],
    *,
    skip: Collection[int] = (),
    skip_channels: Collection[str] = (),
    longest_wait: timedelta = timedelta(),
) -> Row[Any] | None:
    wanted = {"platforms": [*platforms], "skip": [*skip], "skip_channels": [*skip_channels]}
    return leases.claim(db, _CLAIM, term, longest_wait, **wanted)


def delivered(db: Connection, row: Row[Any], references: Sequence[str], now: datetime) -> None:
    """Also for a cancelled answer that got through, so that it can still be corrected."""
    if row.is_answer:
        _change(db, _CHANGE_QUESTION, row, state=State.POSTED, posted=references, posted_at=now)
    db.execute(_DROP, {"held": row.lease})


def give_up(db: Connection, row: Row[Any]) -> None:
    if row.is_answer:
        _change(db, _CHANGE_POSTING, row, state=State.FAILED)
    db.execute(_DROP, {"held": row.lease})


def withhold(db: Connection, row: Row[Any], record: Record | None) -> None:
    """Drops a post that may no longer be shown. A reply's question is asked again."""
    is_dropped = db.execute(_DROP, {"held": row.lease}).rowcount
    if not (is_dropped and record and row.is_answer):
        return
    # An earlier try may have got through, so the next reply's courier looks first.
    notes = [*record.notes, *[records.RESTORED] * (row.attempts > 1)]
    unanswered: dict[str, Any] = {"answer": "", "intent": None, "outcome": None, "related": []}
    if _change(db, _CHANGE_POSTING, row, state=State.QUEUED, notes=notes, **unanswered):
        records.replace_citations(db, record.id, ())


def question_key(row: Row[Any]) -> str:
    """The key of every post about a question starts with that question's key."""
    return str(row.post["key"]).partition(":")[0] if row.question_id else ""


def _change(db: Connection, question: Update, row: Row[Any], **columns: Any) -> bool:
    return bool(db.execute(question, {"post_key": row.post["key"], **columns}).rowcount)
