from pathlib import Path
from typing import Annotated

import typer


def models(
    to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where to put them; by default the model cache."),
    ] = None,
    english: Annotated[
        bool, typer.Option("--english", help="Leave out the models for other languages.")
    ] = False,
) -> None:
    """Fetch the local models ahead, for a machine without a network."""
    from citedesk.settings import load_settings
    from citedesk.wiring.search import model_cache, needed_models
    from rag.models.encoders import REVISIONS
    from rag.models.store import ModelStore

    settings = load_settings()
    store = ModelStore(to.expanduser() if to else model_cache(settings), REVISIONS)
    for name, role in needed_models(settings, multilingual=not english):
        size = sum(file.stat().st_size for file in store.prepared(name, role).iterdir())
        typer.echo(f"{name}: {size / 1e6:.0f} MB")
    typer.echo(
        f"The models are in {store.folder}. To use them on another machine, copy that folder "
        "and set CITEDESK_MODEL_CACHE to the copy."
    )
