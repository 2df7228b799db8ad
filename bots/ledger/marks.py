"""Small facts that all replicas share: counters that expire, bookmarks and pauses."""

from datetime import UTC, datetime, timedelta
from functools import cache

from sqlalchemy import Connection, Executable, bindparam, case, delete, select

from bots.contract import Place
from bots.ledger.database import upsert, upsert_in
from bots.ledger.records import channel_of
from bots.ledger.tables import bookmarks, marks, pauses
from rag.index.history import CLOCK_SKEW

EVERYWHERE = "*"

_COUNTED = select(marks.c["count"]).where(
    marks.c.key == bindparam("key"), marks.c.expires_at > bindparam("now")
)
_PAUSED = select(pauses.c.channel).order_by(pauses.c.channel)


def count(db: Connection, key: str, now: datetime, window: timedelta, add: int = 1) -> int:
    """The total so far in a window that starts with its first addition."""
    times = {"now": now, "expires_at": now + window, "latest": now + window + CLOCK_SKEW}
    total = db.execute(_counting(db.dialect.name), {"key": key, "count": add, **times})
    return int(total.scalar_one())


@cache
def _counting(dialect: str) -> Executable:
    new, ends = upsert_in(dialect, marks), marks.c.expires_at
    expired, added = (
        (ends <= bindparam("now")) | (ends > bindparam("latest")),
        new.excluded["count"],
    )
    changes = {
        "count": case((expired, added), else_=marks.c["count"] + added),
        "expires_at": case((expired, new.excluded.expires_at), else_=ends),
    }
    statement = new.on_conflict_do_update(index_elements=["key"], set_=changes)
    return statement.returning(marks.c["count"])


def first(db: Connection, key: str, now: datetime, window: timedelta) -> bool:
    """True for exactly one caller in each window."""
    return count(db, key, now, window) == 1


def counted(db: Connection, key: str, now: datetime) -> int:
    return db.scalar(_COUNTED, {"key": key, "now": now}) or 0


def keep_until(db: Connection, key: str, until: datetime) -> None:
    """Times only move forward, so a replayed message changes nothing."""
    new = upsert(db, marks).values(key=key, count=1, expires_at=until)
    changes, later = {"expires_at": until}, marks.c.expires_at < until
    db.execute(new.on_conflict_do_update(index_elements=["key"], set_=changes, where=later))


def moments(db: Connection, prefix: str, at: datetime, window: timedelta) -> dict[str, datetime]:
    """Of the marks that were kept for a window, and last at this time: key endings and expiries."""
    query = select(marks.c.key, marks.c.expires_at).where(
        marks.c.expires_at.between(at, at + window + CLOCK_SKEW),
        marks.c.key.startswith(prefix, autoescape=True),
    )
    return {key.removeprefix(prefix): until for key, until in db.execute(query)}


def drop(db: Connection, key: str) -> bool:
    return db.execute(delete(marks).where(marks.c.key == key)).rowcount > 0


def drop_expired(db: Connection, now: datetime) -> None:
    db.execute(delete(marks).where(marks.c.expires_at <= now))


def moment(db: Connection, name: str, now: datetime) -> datetime | None:
    """A bookmark in time. One that a wrong clock wrote counts as long ago."""
    position = db.scalar(select(bookmarks.c.position).filter_by(name=name))
    if position is None:
        return None
    return datetime.fromtimestamp(0 if position > _ms(now + CLOCK_SKEW) else position / 1000, UTC)


def start_moment(db: Connection, name: str, at: datetime) -> None:
    db.execute(upsert(db, bookmarks).values(name=name, position=_ms(at)).on_conflict_do_nothing())


def advance_moment(db: Connection, name: str, to: datetime, now: datetime) -> None:
    stored = bookmarks.c.position
    db.execute(
        upsert(db, bookmarks)
        .values(name=name, position=_ms(to))
        .on_conflict_do_update(
            index_elements=["name"],
            set_={"position": _ms(to)},
            where=(stored < _ms(to)) | (stored > _ms(now + CLOCK_SKEW)),
        )
    )


def _ms(at: datetime) -> int:
    return round(at.timestamp() * 1000)


def pause(db: Connection, channel: str, now: datetime) -> None:
    db.execute(upsert(db, pauses).values(channel=channel, since=now).on_conflict_do_nothing())


def resume(db: Connection, channel: str) -> None:
    """Resuming everywhere also ends the pauses of single channels."""
    everything = delete(pauses)
    db.execute(everything if channel == EVERYWHERE else everything.filter_by(channel=channel))


def paused_channels(db: Connection) -> list[str]:
    return list(db.scalars(_PAUSED))


def is_paused(db: Connection, place: Place) -> bool:
    return not {EVERYWHERE, channel_of(place)}.isdisjoint(paused_channels(db))
