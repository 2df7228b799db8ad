"""What a reader tells the desk of a file that someone attached."""

from dataclasses import dataclass, field
from typing import Literal

Shortfall = Literal[
    "too_large",
    "too_many",
    "too_many_pixels",
    "too_many_pages",
    "too_slow",
    "unsupported",
    "damaged",
    "empty",
    "illegible",
    "no_hangul",
    "pages_left_out",
    "errors_only",
    "start_only",
    "elsewhere",
    "gone",
    "no_access",
    "unavailable",
]
"""Why a file, or a part of it, was not read. Each has a phrase `file_…` in the catalogue."""


@dataclass(frozen=True, slots=True)
class Reading:
    text: str = field(default="", repr=False)
    """Not yet masked."""
    errors: str = field(default="", repr=False)
    """Its chief error messages, one a line."""
    jpeg: bytes = field(default=b"", repr=False)
    shortfall: Shortfall | None = None
    limit: float = 0
    """The one that it is over."""
