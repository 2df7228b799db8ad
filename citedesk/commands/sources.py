import json
from typing import Annotated

import typer

from citedesk import source_options as option
from rag.errors import UsageError

SourceName = Annotated[str, typer.Argument(metavar="NAME", help="A source's name or location.")]


def _default(context: typer.Context, as_json: option.Json = False) -> None:
    """List, add and remove sources."""
    if context.invoked_subcommand is None:
        list_sources(as_json)


def list_sources(as_json: option.Json = False) -> None:
    """List the sources, each with its number of documents and its last result."""
    from bots.terminal import printable
    from citedesk.settings import load_settings
    from citedesk.wiring.index import open_catalog
    from ingestion.overview import overview

    sources = overview(open_catalog(load_settings()))
    if as_json:
        typer.echo(json.dumps([source.to_json() for source in sources]))
    elif sources:
        typer.echo(printable("\n".join(source.describe() for source in sources)))
    else:
        typer.echo("There is no source yet. Add one with `citedesk ingest SOURCE`.")


def show(name: SourceName, as_json: option.Json = False) -> None:
    """Show a source's documents, and what its last sync skipped."""
    from bots.terminal import printable
    from citedesk.settings import load_settings
    from citedesk.wiring.index import open_catalog
    from ingestion.overview import overview

    catalog = open_catalog(load_settings())
    wanted = catalog.named(name)
    source = next(source for source in overview(catalog) if source.spec == wanted)
    if as_json:
        typer.echo(json.dumps(source.to_json(in_full=True)))
    else:
        typer.echo(printable(source.describe(in_full=True)))


def add(
    source: Annotated[str, typer.Argument(help="As for `citedesk ingest`.")],
    name: option.Name = "",
    internal: option.Internal = None,
    base_url: option.BaseUrl = None,
    include: option.Include = None,
    exclude: option.Exclude = None,
    space: option.Space = None,
) -> None:
    """Remember a source for the next sync, or change a remembered one's options."""
    from citedesk.settings import load_settings
    from citedesk.wiring.index import open_catalog

    catalog = open_catalog(load_settings())
    options = option.given(internal, base_url, include, exclude, space)
    spec = catalog.remember(catalog.resolve(source, name, **options))
    typer.echo(f"Remembered {spec.name}. To read it now: citedesk ingest {spec.name}")


def remove(name: SourceName, as_json: option.Json = False) -> None:
    """Forget a source, and take its documents out of the index."""
    from citedesk.settings import load_settings
    from citedesk.sync_output import finish, progress_bars
    from citedesk.wiring.sync import build_syncer
    from rag.index.status import live_entries

    settings = load_settings()
    with progress_bars() as progress:
        syncer = build_syncer(settings, progress)
        catalog = syncer.catalog
        indexed = any(entry.source == name for entry in live_entries(catalog.store))
        if name in catalog.specs() or not indexed:
            name = catalog.named(name).name
            if (origin := catalog.origin(name)) != "remembered":
                raise UsageError(f"{name} comes from {origin}. Take it out there, then run this.")
        record = syncer.remove(name)
    finish(settings, record, as_json=as_json)


def register(app: typer.Typer) -> None:
    sources = typer.Typer(rich_markup_mode=None)
    sources.callback(invoke_without_command=True)(_default)
    sources.command("list")(list_sources)
    for command in (show, add, remove):
        sources.command()(command)
    app.add_typer(sources, name="sources")
