"""Opens the ledger that the settings name."""

from pathlib import Path

from bots.ledger.database import Ledger
from citedesk.settings import Settings


def ledger_path(settings: Settings) -> Path:
    return settings.data_dir / "ledger.sqlite3"


def has_ledger(settings: Settings) -> bool:
    """False on an embedded installation that has never served."""
    return settings.database_url is not None or ledger_path(settings).exists()


def open_ledger(settings: Settings) -> Ledger:
    """Creates or upgrades it as needed. Close it, or use it in a `with` block."""
    if settings.database_url:
        return Ledger.at_url(settings.database_url.get_secret_value())
    return Ledger.at_path(ledger_path(settings))
