"""Counts in English, for what operators read."""


def count_of(number: int, noun: str) -> str:
    """For English nouns whose plural ends in s."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
