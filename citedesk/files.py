"""The files that a command is told to write."""

from pathlib import Path

import typer

from rag.errors import CitedeskError, UsageError

MAKE_ROOM = "Free some space, or set CITEDESK_DATA_DIR to a folder on another disk."


def check_target(path: Path) -> None:
    """Called before the work, so that none is done in vain."""
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8", "replace", newline="")
    except OSError as error:
        raise CitedeskError(f"Cannot write {path}: {error.strerror}.") from error
    typer.echo(f"Wrote {path}", err=True)
