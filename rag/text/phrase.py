"""Fixed wording in English and Korean."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>~|]")


def count_of(number: int, noun: str) -> str:
    """For English nouns whose plural ends in s."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def literal(value: object) -> str:
    """One line of Markdown that shows the value as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
