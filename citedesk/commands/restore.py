from pathlib import Path
from typing import Annotated

import typer

from rag.text.plurals import count_of


def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Replace the ledger with a backup. Works while the bot runs."""
    from citedesk.backups import restore_from
    from citedesk.settings import load_settings
    from citedesk.wiring.index import open_store

    settings = load_settings()
    done = restore_from(settings, file)
    typer.echo(f"Restored {count_of(done.questions, 'question')} from {file}.")
    for line, subject in (
        ("The ledger as it was is in {}.", done.previous),
        ("The ledger was damaged, and is set aside as {}. So there is no undo.", done.damaged),
        ("Sources added, for the next sync to read: {}.", ", ".join(done.added)),
        ("Sources removed again: {}.", ", ".join(done.dropped)),
        ("Sources that stay removed until you add them: {}.", ", ".join(done.still_removed)),
    ):
        if subject:
            typer.echo(line.format(subject))
    if open_store(settings).state().live is None:
        typer.echo("Run `citedesk ingest` to build the index.")
