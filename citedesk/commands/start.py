import typer

from rag.errors import CitedeskError

SAMPLE_NOTE = (
    "This is the sample help center of Mossbird, an invented shop. Try: how do I turn on 2FA?\n"
    "To use your own, run `citedesk init` (in a clone, `./run init`)."
)


def start() -> None:
    """Serve if chat tokens or the API are set; else index your sources, or the sample, and chat."""
    from bots.terminal import printable
    from citedesk.commands.chat import converse
    from citedesk.commands.serve import serve
    from citedesk.settings import load_settings
    from citedesk.sync_output import progress_bars, report
    from citedesk.wiring.index import sample_settings
    from citedesk.wiring.sample import has_own_docs
    from citedesk.wiring.sync import build_syncer

    settings = load_settings()
    if settings.can_serve:
        serve()
        return
    if not has_own_docs(settings):
        settings = sample_settings(settings)
        typer.echo(SAMPLE_NOTE, err=True)
    with progress_bars() as progress:
        record = build_syncer(settings, progress).sync()
    if record.status == "failed" and not record.generation:
        raise CitedeskError(printable(record.failed[0]["reason"]))
    typer.echo(printable(report(record)), err=True)
    converse(settings)
