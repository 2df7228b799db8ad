import re
from typing import Annotated

import typer

from rag.errors import UsageError
from rag.text.plurals import count_of


def forget(
    user: Annotated[str, typer.Argument(help="The person's Slack member id or Discord user id.")],
) -> None:
    """Delete a person's questions, votes and other traces from the ledger."""
    from citedesk.backups import forget_everywhere
    from citedesk.settings import load_settings

    settings = load_settings()
    given = re.fullmatch(r"(?:slack:|discord:|<?@!?)?([\w-]+)(?:\|[^>]*)?>?", user.strip())
    if not given:
        raise UsageError("Name the person by id, such as U0123ABCD or 80351110224678912.")
    questions, others, notes = forget_everywhere(settings, given[1])
    if questions or others or notes:
        counts = count_of(questions, "question"), count_of(others, "other record")
        typer.echo(f"Deleted for {given[1]}: {', '.join(counts)}.")
        typer.echo("\n".join([*notes, "Backups kept elsewhere still hold them."]), err=True)
    else:
        typer.echo(f"Nothing is stored about {given[1]}. The ledger knows people by id, not name.")
