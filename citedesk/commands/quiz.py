from typing import Annotated

import typer


def quiz(topic: Annotated[list[str], typer.Argument(help="What to be asked about.")]) -> None:
    """Hold a practice interview on a topic."""
    from bots.terminal import Terminal
    from citedesk.settings import load_settings
    from citedesk.wiring.answers import build_answerer
    from citedesk.wiring.index import open_index
    from citedesk.wiring.sample import own_or_sample

    settings = own_or_sample(load_settings())
    index = open_index(settings)
    if not settings.model:
        index.view()  # Says at once how to make an index if there is none.
    terminal = Terminal(build_answerer(settings, index))
    if terminal.exchange(f"quiz me on {' '.join(topic)}").outcome == "error":
        raise typer.Exit(1)
