"""What was set from chat, for all replicas: channels' modes, and the incident notice."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, select

from bots.ledger.database import upsert
from bots.ledger.tables import overrides

MODE = "mode:"
INCIDENT = "incident"

_INCIDENT = select(overrides.c.value).where(
    overrides.c.name == INCIDENT, overrides.c.expires_at > bindparam("now")
)


def modes(db: Connection) -> dict[str, str]:
    """By `channel_of`."""
    rows = db.execute(select(overrides).where(overrides.c.name.startswith(MODE)))
    return {row.name.removeprefix(MODE): row.value for row in rows}


def incident(db: Connection, now: datetime) -> str:
    return db.scalar(_INCIDENT, {"now": now}) or ""


def put(db: Connection, name: str, value: str, until: datetime | None = None) -> None:
    """An empty value ends the override."""
    if value:
        columns = {"value": value, "expires_at": until}
        new = upsert(db, overrides).values(name=name, **columns)
        db.execute(new.on_conflict_do_update(index_elements=["name"], set_=columns))
    else:
        db.execute(delete(overrides).filter_by(name=name))
