"""How a sync tells what it is doing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Told a stage's name, how much of it is done, and its total once known; from any thread."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""
