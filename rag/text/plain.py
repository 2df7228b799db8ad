"""Markdown reduced to its words, which is what the models were trained on."""

import re

LINK_TARGET = re.compile(r"(?<=\])\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"\n]{0,300}\")?\)")

SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\d\.)\s+(?![a-z])|(?<=[。！？])")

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


def sentences(markdown: str) -> list[str]:
    """A line also ends one, because list items and table rows have no full stop."""
    return [part for line in markdown.split("\n") for part in SENTENCE_BREAK.split(line) if part]
