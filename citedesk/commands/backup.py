from pathlib import Path
from typing import Annotated

import typer

from rag.text.plurals import count_of


def backup(file: Annotated[Path, typer.Argument(help="The zip file to write.")]) -> None:
    """Save the ledger and the list of sources. Works while the bot runs."""
    from citedesk.backups import back_up
    from citedesk.settings import load_settings

    questions = back_up(load_settings(), file)
    typer.echo(f"Saved {count_of(questions, 'question')} to {file}.")
