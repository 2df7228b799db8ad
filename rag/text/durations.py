"""Reads how long something lasts."""

import re
from datetime import timedelta

from rag.errors import UsageError

LONGEST_LIFE = timedelta(days=3650)
_UNITS = {
    timedelta(minutes=1): "m|mins?|minutes?|분",
    timedelta(hours=1): "h|hrs?|hours?|시간",
    timedelta(days=1): "d|days?|일",
    timedelta(weeks=1): "w|weeks?|주",
}
UNIT_NAMES = "|".join(_UNITS.values())


def parse_duration(typed: str) -> timedelta | None:
    """None unless it is a number and a unit, above zero and up to ten years."""
    for unit, names in _UNITS.items():
        pattern = rf"([0-9]{{1,7}}(?:\.[0-9]{{1,3}})?) *(?:{names})"
        if match := re.fullmatch(pattern, typed.strip().lower()):
            duration = unit * float(match[1])
            return duration if timedelta(0) < duration <= LONGEST_LIFE else None
    return None


def parse_lifetime(typed: str) -> timedelta | None:
    """None for an empty text, which means for ever."""
    if typed.strip().lower() in ("", "never"):
        return None
    if lifetime := parse_duration(typed):
        return lifetime
    raise UsageError("Give the expiry as 30m, 4h, 2d or 1w, up to ten years, or leave it empty.")
