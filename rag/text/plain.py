"""Markdown reduced to its words, which is what the models were trained on."""

import re

LINK_TARGET = re.compile(r"(?<=\])\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"\n]{0,300}\")?\)")

_MARKUP = re.compile(
    r"^ *(?:```|~~~).*$"
    r"|^[ |:-]{4,}$"
    r"|^[ >]*(?:[-*+]|#{1,6}) "
    r"|\\(?=[^\w\s]|_)"
    r"|\*\*|`|!?\[|\]",
    re.MULTILINE,
)


def plain(markdown: str) -> str:
    """Link targets and marks would take up a third of a model's time, and only distract it."""
    return " ".join(_MARKUP.sub("", LINK_TARGET.sub("", markdown)).split())
