"""The geometry of the page's bar charts, in percent, so that they fit any width."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from bots.insights.shapes import Day, Tally, Usage

MOST_DAYS = 60
FEWEST_DAYS = 7


@dataclass(frozen=True, slots=True)
class Bar:
    band: str
    x: float
    y: float
    width: float
    height: float
    day: Day


@dataclass(frozen=True, slots=True)
class Chart:
    bars: tuple[Bar, ...]
    ticks: tuple[int, ...]
    """The values at the top, middle and bottom."""
    labels: tuple[str, ...]
    """The first, middle and last day."""


def recent_days(days: Sequence[Day]) -> list[Day]:
    """The latest days, with the quiet ones filled in."""
    known = {day.date: day for day in days}
    last = days[-1].date
    span = min(max((last - days[0].date).days + 1, FEWEST_DAYS), MOST_DAYS)
    dates = [last - timedelta(days=back) for back in reversed(range(span))]
    return [known.get(date) or Day(date, Tally(), Usage()) for date in dates]


def stacked_chart(days: Sequence[Day], bands: Callable[[Day], Mapping[str, int]]) -> Chart:
    half = _round_up(max(sum(bands(day).values()) for day in days) / 2)
    slot = 100 / len(days)
    bars = []
    for column, day in enumerate(days):
        y = 100.0
        for band, value in bands(day).items():
            height = 50 * value / half
            y -= height
            if value:
                bars.append(Bar(band, slot * (column + 0.12), y, slot * 0.76, height, day))
    labelled = (days[0].date, days[len(days) // 2].date, days[-1].date)
    return Chart(tuple(bars), (2 * half, half, 0), tuple(f"{d:%b} {d.day}" for d in labelled))


def _round_up(value: float) -> int:
    """To a whole number that reads well on an axis."""
    power: int = 10 ** max(math.floor(math.log10(max(value, 1))) - 1, 0)
    steps = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
    return next(step * power for step in steps if step * power >= value)
