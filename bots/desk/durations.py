"""Reads how long something is to last."""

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


def parse_lifetime(typed: str) -> timedelta | None:
    """None for an empty text, which means for ever."""
    text = typed.strip().lower()
    if text in ("", "never"):
        return None
    for unit, names in _UNITS.items():
        if match := re.fullmatch(rf"([0-9]{{1,7}}(?:\.[0-9]{{1,3}})?) *(?:{names})", text):
            if timedelta(0) < (lifetime := unit * float(match[1])) <= LONGEST_LIFE:
                return lifetime
            break
    raise UsageError("Give the expiry as 30m, 4h, 2d or 1w, up to ten years, or leave it empty.")
