from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citedesk.settings import Settings


def chat() -> None:
    """Talk to the bot in the terminal."""
    from citedesk.settings import load_settings
    from citedesk.wiring.sample import own_or_sample

    converse(own_or_sample(load_settings()))


def converse(settings: "Settings") -> None:
    from bots.terminal import Terminal
    from citedesk.wiring.answers import build_answerer
    from citedesk.wiring.index import open_index

    index = open_index(settings)
    if not settings.places:
        index.view()  # Says at once how to make an index if there is none.
    Terminal(build_answerer(settings, index)).chat()
