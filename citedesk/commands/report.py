from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.files import check_target, write_file
from rag.errors import CitedeskError, UsageError
from rag.text.json_line import json_line

if TYPE_CHECKING:
    from bots.insights.shapes import Report
    from citedesk.settings import Settings

_File = Path | None


def report(
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    html: Annotated[_File, typer.Option(metavar="FILE", help="Write one page with charts.")] = None,
    csv: Annotated[_File, typer.Option(metavar="FILE", help="Write it for a spreadsheet.")] = None,
    questions: Annotated[
        _File, typer.Option(metavar="FILE", help="Write real questions for `citedesk eval`.")
    ] = None,
    draft: Annotated[
        str | None,
        typer.Option(metavar="GAP", help="Print a draft article from staff's answers to this gap."),
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=36500, help="Count only the last so many days.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many questions to write at most.")] = 500,
) -> None:
    """Show cases, doc gaps and outdated answers."""
    from bots.insights.review import QUICKLY
    from citedesk.settings import load_settings
    from citedesk.wiring.insights import after_sync

    settings = load_settings()
    _check_targets([path for path in (html, csv, questions) if path])
    if draft is not None and (as_json or html or csv or questions):
        raise UsageError("--draft prints an article, so it goes with no form of the report.")
    after_sync(settings, QUICKLY)
    if draft is not None:
        _print_draft(settings, draft)
        return
    if questions:
        write_file(questions, _exported(settings, days, limit))
    if as_json or html or csv or not questions:
        _show(_gathered(settings, days), as_json, html, csv)


def _show(figures: "Report", as_json: bool, html: _File, csv: _File) -> None:
    from rich.console import Console

    from bots.insights.report.page import render_html
    from bots.insights.report.spreadsheet import render_csv
    from bots.insights.report.terminal import print_report

    if html:
        write_file(html, render_html(figures))
    if csv:
        write_file(csv, render_csv(figures))
    if as_json:
        typer.echo(figures.to_json())
    elif not html and not csv:
        print_report(figures, Console())


def _gathered(settings: "Settings", days: int | None) -> "Report":
    from bots.insights.report.gather import gather, list_syncs, start_of
    from bots.insights.shapes import Report, Tally, Usage
    from citedesk.wiring.index import open_store
    from citedesk.wiring.ledger import has_ledger, open_ledger

    now = datetime.now(settings.zone).replace(microsecond=0)
    figures = Report(now, Tally(), Usage())
    if has_ledger(settings):
        with open_ledger(settings) as ledger, ledger.snapshot() as db:
            figures = gather(db, now, days)
    return replace(figures, syncs=list_syncs(open_store(settings).history(), start_of(now, days)))


def _exported(settings: "Settings", days: int | None, limit: int) -> str:
    from bots.insights.export import exported_questions
    from bots.insights.report.gather import start_of
    from citedesk.wiring.ledger import has_ledger, open_ledger

    cases = []
    if has_ledger(settings):
        with open_ledger(settings) as ledger, ledger.snapshot() as db:
            cases = list(exported_questions(db, start_of(datetime.now(settings.zone), days), limit))
    if not cases:
        raise CitedeskError("No question to export yet. They come from `citedesk serve`.")
    return "".join(json_line(case) + "\n" for case in cases)


def _print_draft(settings: "Settings", gap: str) -> None:
    import asyncio

    from bots.insights.gaps.article import material_for, write_article
    from citedesk.wiring.chat_model import build_chat_model
    from citedesk.wiring.ledger import has_ledger, open_ledger
    from rag.run import Run
    from rag.text.markdown import CONTROL

    if not has_ledger(settings):
        raise CitedeskError("There is no gap yet. They come from `citedesk serve`.")
    with open_ledger(settings) as ledger, ledger.snapshot() as db:
        material = material_for(db, gap)
    run = Run(settings.deadline_seconds)
    article = asyncio.run(write_article(material, build_chat_model(settings), run))
    typer.echo(CONTROL.sub(" ", article.markdown), nl=False)
    typer.echo(article.note, err=True)


def _check_targets(paths: list[Path]) -> None:
    if len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("Give each form of the report a file of its own.")
    for path in paths:
        check_target(path)
