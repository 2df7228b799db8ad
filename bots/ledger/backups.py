"""A backup is a zip file: a manifest, and each table as JSON Lines. It fits either database."""

import errno
import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Table
from sqlalchemy.exc import StatementError

from bots.ledger import schema, transfer
from bots.ledger.columns import Moment
from bots.ledger.database import Ledger, rows_of
from bots.ledger.tables import handoffs, metadata, questions
from rag.errors import CitedeskError, UsageError

FORMAT = 1
MANIFEST = "citedesk-backup.json"
SCRATCH = ".backup-"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError)


@dataclass(frozen=True, slots=True)
class Backup:
    archive: zipfile.ZipFile
    rows: dict[str, int]
    sources: Any
    undo: Any
    """In a backup taken before a restore: what that restore brought which must go again."""

    def holds(self, text: str) -> bool:
        for name in self.rows:
            with self.archive.open(f"{name}.jsonl") as member:
                if any(text.encode() in line for line in member):
                    return True
        return False

    def rows_of(self, table: Table) -> Iterator[transfer.Values]:
        if table.name not in self.rows:
            return
        moments = [column.name for column in table.columns if isinstance(column.type, Moment)]
        with self.archive.open(f"{table.name}.jsonl") as member:
            for line in io.TextIOWrapper(member, encoding="ascii"):
                row = json.loads(line)
                if table is questions and "off_topic" not in row:  # As migration 0003 does.
                    row["off_topic"] = any(line.startswith("route: scope") for line in row["log"])
                if table is handoffs and "told_at" not in row:  # As migration 0004 does.
                    replied = row["staff_replied_at"]
                    row |= {"told_at": row["requested_at"], "claimed_at": replied}
                    row |= {"closed_at": replied, "closed_as": "handled" if replied else ""}
                yield row | {n: datetime.fromisoformat(row[n]) for n in moments if row.get(n)}


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """A path that only its owner can reach, from which a file can be moved into `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=SCRATCH) as scratch:
            yield Path(scratch) / "draft"
    except OSError as error:
        fix = " Free some space there." * (error.errno in (errno.ENOSPC, errno.EDQUOT))
        raise CitedeskError(f"Cannot write to {folder}: {error.strerror}.{fix}") from error


def write_backup(ledger: Ledger, path: Path, sources: Any, undo: Any = None) -> int:
    """Returns the number of questions. The file is private to its owner, and never partial."""
    if path.is_dir() or (path.exists() and path.stat().st_size and not is_backup(path)):
        raise UsageError(f"{path} exists and is not a backup. Name another file.")
    with scratch_file(path.parent) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                count = _write(ledger, archive, {"sources": sources, "undo": undo})
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return count


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Checks the whole file first. Damage that shows later also becomes a UsageError."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file. Name one that `citedesk backup` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT or manifest["schema"] not in schema.known_versions():
                raise UsageError(f"A newer citedesk wrote {path}. Upgrade citedesk to restore it.")
            if member := archive.testzip():
                raise zipfile.BadZipFile(member)
            yield Backup(archive, manifest["rows"], manifest["sources"], manifest.get("undo"))
    except (*_DAMAGE, StatementError) as error:
        message = f"{path} is not a citedesk backup, or it is damaged. The ledger is unchanged."
        raise UsageError(message) from error


def _write(ledger: Ledger, archive: zipfile.ZipFile, notes: dict[str, Any]) -> int:
    counts = dict.fromkeys(metadata.tables, 0)
    with ledger.snapshot() as db:
        for name, table in metadata.tables.items():
            with archive.open(f"{name}.jsonl", "w", force_zip64=True) as member:
                for row in rows_of(db, table):
                    member.write(json.dumps(row, default=datetime.isoformat).encode() + b"\n")
                    counts[name] += 1
    version = schema.known_versions()[-1]
    manifest = {"format": FORMAT, "schema": version, "rows": counts, **notes}
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return counts["questions"]


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return False
