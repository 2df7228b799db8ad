"""The copies of a ledger that lie beside it: backups, and damaged files that were set aside."""

import mmap
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from bots.ledger import transfer
from bots.ledger.backups import SCRATCH, is_backup, open_backup, scratch_file, write_backup
from bots.ledger.database import Ledger
from bots.ledger.erasure import forget_person
from rag.errors import CitedeskError, UsageError

_PARTS = ("", "-wal", "-shm")


def set_aside(path: Path, *, replacement: Path) -> Path:
    """Returns where the file went. A running bot follows to the replacement."""
    aside = Path(f"{path}.damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    with FileLock(f"{path}.lock"):
        for part in _PARTS:
            with suppress(FileNotFoundError):
                Path(f"{path}{part}").rename(f"{aside}{part}")
        replacement.rename(path)
    return aside


def forget_in(ledger_path: Path, user_id: str, *, is_known: bool) -> list[str]:
    """Returns a line for each file that changed. `is_known`: the ledger itself held the person."""
    folder, notes, unreadable = ledger_path.parent, [], []
    for leftover in folder.glob(f"{SCRATCH}*"):
        shutil.rmtree(leftover, ignore_errors=True)
    for aside in sorted(folder.glob(f"{ledger_path.name}.damaged-*[0-9]")):
        parts = [Path(f"{aside}{part}") for part in _PARTS]
        # The damage may have taken the id and left the words.
        if is_known or any(_holds(part, user_id) for part in parts):
            for part in parts:
                part.unlink(missing_ok=True)
            notes.append(f"Deleted {aside}, which is too damaged to be edited.")
    for path in filter(is_backup, sorted(folder.glob("*.zip"))):
        try:
            if _forget_in_backup(path, user_id):
                notes.append(f"Also deleted from {path}.")
        except UsageError:
            unreadable.append(str(path))
    if unreadable:
        raise CitedeskError(
            f"{user_id} is gone from the ledger, but these backups cannot be read and may still "
            f"hold them. Delete them: {', '.join(unreadable)}"
        )
    return notes


def _holds(path: Path, user_id: str) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(user_id.encode()) >= 0


def _forget_in_backup(path: Path, user_id: str) -> bool:
    """By way of a ledger, so that a backup loses exactly what the ledger did."""
    with open_backup(path) as backup:
        if not backup.holds(user_id):
            return False
        with scratch_file(path.parent) as draft, Ledger.at_path(draft) as ledger:
            with ledger.write() as db:
                transfer.copy_in(db, backup.rows_of)
            forget_person(ledger, user_id)
            write_backup(ledger, path, backup.sources, backup.undo)
    return True
