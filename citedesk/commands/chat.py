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
    answerer = build_answerer(settings, index)
    parts = answerer.parts
    with parts.wording.in_use():
        Terminal(answerer).chat(parts.introduction.in_terminal(translates=bool(parts.writer)))
