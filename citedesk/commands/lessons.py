import json
from typing import Annotated

import typer

from rag.errors import UsageError

_Json = Annotated[bool, typer.Option("--json", help="Print them as JSON.")]


def _default(context: typer.Context, as_json: _Json = False) -> None:
    """List and undo what staff taught by retracting answers and picking articles."""
    if context.invoked_subcommand is None:
        list_all(as_json)


def list_all(as_json: _Json = False) -> None:
    """List the passages that are barred for a question, and the articles picked for one."""
    from dataclasses import asdict
    from datetime import datetime

    from bots.insights.lessons import list_lessons
    from bots.terminal import printable
    from citedesk.settings import load_settings
    from citedesk.wiring.ledger import has_ledger, open_ledger

    settings, lessons = load_settings(), []
    if has_ledger(settings):
        with open_ledger(settings) as ledger, ledger.read() as db:
            lessons = list_lessons(db)[::-1]
    if as_json:
        typer.echo(json.dumps([asdict(lesson) for lesson in lessons], default=datetime.isoformat))
        return
    entries = (
        f"#{one.id} {one.question}\n  {one.verb} {one.title} ({one.source}: {one.doc_id})"
        for one in lessons
    )
    none = 'Nothing has been taught. Staff retract an answer under "Why this answer?".'
    typer.echo(printable("\n\n".join(entries)) or none)


def undo(numbers: Annotated[list[str], typer.Argument(help="As the list shows them.")]) -> None:
    """Forget a lesson, at once and on every replica."""
    from bots.insights import lessons
    from citedesk.settings import load_settings
    from citedesk.wiring.ledger import has_ledger, open_ledger

    settings = load_settings()
    if not has_ledger(settings):
        raise UsageError("Nothing has been taught.")
    with open_ledger(settings) as ledger, ledger.write() as db:
        lessons.undo(db, " ".join(numbers))
    typer.echo("Undone.")


def register(app: typer.Typer) -> None:
    lessons = typer.Typer(rich_markup_mode=None)
    lessons.callback(invoke_without_command=True)(_default)
    lessons.command("list")(list_all)
    lessons.command()(undo)
    app.add_typer(lessons, name="lessons")
