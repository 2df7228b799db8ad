import json

import typer

from citedesk.source_options import Json


def status(as_json: Json = False) -> None:
    """Show the index, the last sync, the queue and today's use of the model."""
    from dataclasses import asdict
    from datetime import UTC, datetime

    from bots.desk.status import status_lines
    from bots.ledger.totals import Totals, totals
    from bots.terminal import printable
    from citedesk.settings import load_settings
    from citedesk.wiring.index import index_status, sample_settings
    from citedesk.wiring.ledger import has_ledger, open_ledger

    settings = load_settings()
    index, figures = index_status(settings), Totals()
    if has_ledger(settings):
        with open_ledger(settings) as ledger, ledger.read() as db:
            figures = totals(db, datetime.now(UTC))
    if as_json:
        typer.echo(json.dumps(index.to_json() | asdict(figures), ensure_ascii=False))
    else:
        lines = [index.summary, *status_lines(figures, settings.daily_model_calls)]
        if not index.generation and index_status(sample_settings(settings)).generation:
            lines.insert(1, "Until you add a source, the terminal answers from the sample.")
        typer.echo(printable("\n".join(lines)))
