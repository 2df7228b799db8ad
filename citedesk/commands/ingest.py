import atexit
import gc
from typing import Annotated

import typer

from citedesk import source_options as option
from rag.errors import UsageError


def ingest(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="A file, a folder, an http(s) address, zendesk:URL, intercom:URL, freshdesk:URL, "
            "confluence:URL, discourse:URL, notion:, github:OWNER/REPO, or a known source's name. "
            "Default: all known.",
        ),
    ] = None,
    as_json: option.Json = False,
    force: Annotated[
        bool, typer.Option("--force", help="Go ahead with a sync that would be held.")
    ] = False,
    page: Annotated[
        str, typer.Option(help="Sync only this page of a known source, by id or address.")
    ] = "",
    name: option.Name = "",
    internal: option.Internal = None,
    base_url: option.BaseUrl = None,
    include: option.Include = None,
    exclude: option.Exclude = None,
    space: option.Space = None,
) -> None:
    """Sync these sources into the index, and remember them."""
    # Loading libraries makes many objects and no garbage, so frequent collections only cost time.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    from citedesk.settings import load_settings
    from citedesk.sync_output import finish, progress_bars
    from citedesk.wiring.sync import build_syncer

    typed = sources or []
    options = option.given(internal, base_url, include, exclude, space)
    if (name or options) and (page or not typed):
        raise UsageError("Options of a source need that SOURCE, and do not go with --page.")
    if (name or page) and len(typed) > 1:
        raise UsageError("--name and --page go with a single SOURCE.")
    settings = load_settings()
    with progress_bars() as progress:
        syncer = build_syncer(settings, progress)
        if force:
            syncer.catalog.store.reset_unreadable_state()
        if typed and not page:
            specs = [syncer.catalog.resolve(one, name, **options) for one in typed]
            record = syncer.ingest(specs, force=force)
        else:
            target = " ".join([*(syncer.catalog.named(one).name for one in typed), page])
            record = syncer.sync(syncer.request_for(target, force=force, trigger="command"))
    finish(settings, record, as_json=as_json)
