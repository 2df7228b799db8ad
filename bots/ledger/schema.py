"""Brings a database to the schema that this version uses."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from rag.errors import CitedeskError

MIGRATIONS = Path(__file__).parent / "migrations"
VERSION_TABLE = "ledger_version"


def known_versions() -> list[str]:
    """Oldest first. Read from the file names, because importing Alembic is slow."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def is_current(db: Connection) -> bool:
    if not inspect(db).has_table(VERSION_TABLE):
        return False
    version = db.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    known = known_versions()
    if version is not None and version not in known:
        raise CitedeskError(
            f"The ledger has schema {version}, and this citedesk knows only up to {known[-1]}. "
            "Upgrade citedesk."
        )
    return bool(version == known[-1])


def upgrade(db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
