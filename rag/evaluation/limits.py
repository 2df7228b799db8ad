"""The floors and ceilings that a run must keep to, for an operator's CI."""

import re
from dataclasses import dataclass

from rag.errors import UsageError
from rag.evaluation.scoring import GRADED, SHARES, Metrics

MEASURES = (
    *SHARES,
    "errors",
    "median_characters",
    "median_ms",
    "p95_ms",
    "llm_calls",
    "unreadable",
)

_LIMIT = re.compile(r"(?:([^=]+?) *= *)?(\d{1,12}(?:\.\d*)?|\.\d+) *(%?)")


@dataclass(frozen=True, slots=True)
class Limit:
    measure: str
    value: float
    is_floor: bool

    @property
    def needs_grader(self) -> bool:
        return self.measure in GRADED

    def breach(self, metrics: Metrics) -> str | None:
        """A limit on something that was not measured is not kept."""
        measured = metrics.get(self.measure)
        if measured is None:
            return f"{self.measure} has a limit, but none of the questions measures it"
        # A mean can miss an equal limit in its last bit.
        over = round(measured - self.value, 9)
        if over < 0 if self.is_floor else over > 0:
            side = "under the floor" if self.is_floor else "over the ceiling"
            return f"{self.measure} is {round(measured, 4):g}, {side} of {self.value:g}"
        return None


def read_limit(text: str, *, is_floor: bool) -> Limit:
    """MEASURE=VALUE. A bare floor is for `solved`, and a bare ceiling for `wrong`."""
    option, usual = ("--floor", "solved") if is_floor else ("--ceiling", "wrong")
    if not (match := _LIMIT.fullmatch(text.strip().lower())):
        raise UsageError(f"{option} {text}: write a measure and a number, such as {usual}=0.5.")
    measure, value = match[1] or usual, float(match[2]) / (100 if match[3] else 1)
    if measure not in MEASURES:
        raise UsageError(f"{option} {text}: no such measure. Choose from {', '.join(MEASURES)}.")
    if measure in SHARES and value > 1:
        raise UsageError(f"{option} {text}: {measure} is a share. Write it as 0.5 or 50%.")
    return Limit(measure, value, is_floor)
