"""Backup, restore and the move to servers: each concerns both the ledger and the index."""

from functools import partial
from pathlib import Path

from filelock import Timeout

from bots.ledger import transfer
from bots.ledger.backups import open_backup, write_backup
from bots.ledger.database import Ledger, rows_of
from citedesk.settings import Settings
from citedesk.wiring.index import open_store
from citedesk.wiring.ledger import has_ledger, open_ledger, serving_lock
from rag.errors import CitedeskError, UsageError
from rag.index.transfer import export_state, import_state, move_index


def back_up(settings: Settings, path: Path) -> int:
    """Returns the number of questions."""
    _require_data(settings)
    with open_ledger(settings) as ledger:
        return write_backup(ledger, path, export_state(open_store(settings)))


def restore_from(settings: Settings, path: Path) -> tuple[int, Path | None]:
    """Returns the number of questions, and where the replaced ones were saved."""
    with open_backup(path) as backup, open_ledger(settings) as ledger:
        import_state(open_store(settings), backup.sources)
        previous = _save_previous(settings, ledger, path)
        with ledger.write() as db:
            transfer.restore(db, backup.rows_of)
        return backup.rows["questions"], previous


def move_to_servers(settings: Settings) -> int:
    """The ledger goes last and in one transaction, so a failed move can simply be repeated."""
    if not settings.database_url:
        raise UsageError("Set CITEDESK_DATABASE_URL, and CITEDESK_CHROMA_URL, to the new servers.")
    embedded = settings.model_copy(update={"database_url": None, "chroma_url": None})
    _require_data(embedded)
    try:
        with serving_lock(embedded), open_ledger(embedded) as old, open_ledger(settings) as new:
            with new.read() as db:
                if transfer.count_questions(db):
                    raise CitedeskError("The database already holds questions. Use an empty one.")
            if settings.chroma_url:
                move_index(open_store(embedded), open_store(settings))
            with old.snapshot() as source, new.write() as target:
                transfer.copy_in(target, partial(rows_of, source))
                return transfer.count_questions(target)
    except Timeout:
        raise CitedeskError("The bot is serving from the embedded ledger. Stop it first.") from None


def _require_data(settings: Settings) -> None:
    if not has_ledger(settings) and not open_store(settings).history():
        raise UsageError(f"Nothing is stored in {settings.data_dir}. Check CITEDESK_DATA_DIR.")


def _save_previous(settings: Settings, ledger: Ledger, restoring: Path) -> Path | None:
    with ledger.read() as db:
        if not transfer.count_questions(db):
            return None
    path = settings.data_dir / "before-restore.zip"
    if path.resolve() == restoring.resolve():
        path = path.with_stem("before-undo")
    write_backup(ledger, path, export_state(open_store(settings)))
    return path
