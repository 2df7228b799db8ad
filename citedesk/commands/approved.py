import json
from typing import Annotated

import typer

from rag.errors import UsageError

_Json = Annotated[bool, typer.Option("--json", help="Print them as JSON.")]


def _default(context: typer.Context, as_json: _Json = False) -> None:
    """List and remove the answers that staff approved."""
    if context.invoked_subcommand is None:
        list_answers(as_json)


def list_answers(as_json: _Json = False) -> None:
    """List those that have not expired."""
    from dataclasses import asdict
    from datetime import UTC, datetime

    from bots.insights.approved import list_approved
    from bots.terminal import printable
    from citedesk.settings import load_settings
    from citedesk.wiring.ledger import has_ledger, open_ledger

    settings, answers = load_settings(), []
    if has_ledger(settings):
        with open_ledger(settings) as ledger, ledger.read() as db:
            answers = list_approved(db, datetime.now(UTC))
    if as_json:
        typer.echo(json.dumps([asdict(answer) for answer in answers], default=datetime.isoformat))
        return
    entries = (
        "\n  ".join(filter(None, (f"#{a.id} {a.terms(settings.zone)}", a.question, a.text, a.link)))
        for a in answers
    )
    none = 'No answer is approved. Staff use "Approve as answer" on their reply in a thread.'
    typer.echo(printable("\n\n".join(entries)) or none)


def remove(number: Annotated[str, typer.Argument(help="As the list shows it.")]) -> None:
    """Stop using an approved answer, at once and on every replica."""
    from bots.insights.approved import remove_by_id
    from citedesk.settings import load_settings
    from citedesk.wiring.ledger import has_ledger, open_ledger

    settings = load_settings()
    if not has_ledger(settings):
        raise UsageError("No answer is approved.")
    with open_ledger(settings) as ledger, ledger.write() as db:
        remove_by_id(db, number)
    typer.echo("Removed.")


def register(app: typer.Typer) -> None:
    approved = typer.Typer(rich_markup_mode=None)
    approved.callback(invoke_without_command=True)(_default)
    approved.command("list")(list_answers)
    approved.command()(remove)
    app.add_typer(approved, name="approved")
