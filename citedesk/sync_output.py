"""How the commands that change the index show their progress and their result."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from bots.terminal import printable
from citedesk.settings import Settings
from citedesk.wiring.insights import after_sync
from ingestion.progress import Progress, silent
from rag.index.history import SyncRecord, problem_line
from rag.text.plurals import count_of


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, on a terminal only."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
    )
    tasks: dict[str, rich.TaskID] = {}
    lock = threading.Lock()
    console = Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bars:

        def show(stage: str, done: int, total: int | None) -> None:
            with lock:
                if stage not in tasks:
                    tasks[stage] = bars.add_task(stage, total=total)
                bars.update(tasks[stage], completed=done, total=total)

        yield show


def finish(settings: Settings, record: SyncRecord, *, as_json: bool) -> None:
    """Prints the report, lets the ledger catch up, and exits with 1 if it failed or was held."""
    typer.echo(json.dumps(record.to_json()) if as_json else printable(report(record)))
    if record.generation:
        after_sync(settings)
    if record.status == "held":
        _fail("The sync is held. If these changes are right, run it again with --force.")
    if record.status == "failed":
        _fail(printable(record.failed[0]["reason"]))


def report(record: SyncRecord) -> str:
    lines = [problem_line("Skipped", problem) for problem in record.skipped]
    lines += [problem_line("Failed", problem) for problem in record.failed if problem["id"]]
    embedded = f" Embedded {count_of(record.embedded, 'passage')}." * bool(record.embedded)
    return "\n".join([*lines, record.headline + embedded, *record.held, *record.notes])


def _fail(message: str) -> None:
    typer.echo(f"citedesk: {message}", err=True)
    raise typer.Exit(1)
