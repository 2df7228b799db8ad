"""Opens the ledger that the settings name. Light to import."""

from pathlib import Path
from typing import TYPE_CHECKING

from citedesk.settings import Settings

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from bots.ledger.database import Ledger


def ledger_path(settings: Settings) -> Path:
    return settings.data_dir / "ledger.sqlite3"


def has_ledger(settings: Settings) -> bool:
    """False on an embedded installation that has never served."""
    return settings.database_url is not None or ledger_path(settings).exists()


def open_ledger(settings: Settings) -> "Ledger":
    """Creates or upgrades it as needed. Close it, or use it in a `with` block."""
    import bots.insights.tables  # noqa: F401 - backup, restore and forget go by the declared tables
    from bots.ledger.database import Ledger

    if settings.database_url:
        return Ledger.at_url(settings.database_url.get_secret_value())
    return Ledger.at_path(ledger_path(settings))


def serving_lock(settings: Settings) -> "BaseFileLock":
    """Held while a bot serves from the embedded ledger."""
    from filelock import FileLock

    return FileLock(settings.data_dir / "serve.lock", blocking=False)
