"""When staff answer: `hours` of the `[bot]` table."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
EVERY_DAY = frozenset(range(7))
EXAMPLE = 'Write it like "Mon-Fri 09:00-18:00, Sat 10am-2pm".'

_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {
    spelling: number
    for number, (name, korean) in enumerate(zip(_NAMES, "월화수목금토일", strict=True))
    for spelling in (*(f"{name}s"[:n] for n in range(2, 11)), korean, f"{korean}요일")
}
_GROUPS = {
    **dict.fromkeys(("weekday", "weekdays", "평일", "주중"), frozenset(range(5))),
    **dict.fromkeys(("weekend", "weekends", "주말"), frozenset((5, 6))),
    **dict.fromkeys(("daily", "everyday", "매일"), EVERY_DAY),
}
_SPELLINGS = {
    r"\b([ap])\.m\.?": r"\1m",
    r"[~‐-―−]|\b(?:to|through|thru|until|till)\b|부터|에서": "-",
    r"\b24[/x]7\b": "daily 0-24",
    r"\b24 ?(?:hours|h\b)|24시간|\ball day\b": "0-24",
    r"\bevery day\b": "daily",
    r"\bnoon\b": "12pm",
    r"\bmidnight\b": "12am",
    r"\b(?:and|from|on)\b|까지|[,;&/·|]|(?<!\d)[:.]": " ",
}
_CLOCK = r"(오전|오후)?\s*(\d{1,2})(?:[:.h]?(\d\d)|시(?:\s*(\d{1,2})분)?)?(?!\d)\s*([ap]m)?"
_TOKEN = re.compile(
    rf"(?P<times>{_CLOCK}\s*-\s*{_CLOCK})|(?P<first>[^\W\d]+)(?:\s*-\s*(?P<last>[^\W\d]+))?|\S+"
)


@dataclass(frozen=True, slots=True)
class Hours:
    shifts: frozenset[tuple[int, timedelta, timedelta]]
    """Each is a weekday, with its start and end on the wall clock since that day's midnight."""
    zone: ZoneInfo

    def next_open(self, now: datetime) -> datetime:
        """`now` itself while staff are there."""
        today = datetime.combine(now.astimezone(self.zone).date(), time())
        # Two weeks, since the clocks may skip the whole of a week's only shift.
        spans = [
            (self._moment(day + start), self._moment(day + end))
            for day in (today + n * DAY for n in range(-1, 15))
            for weekday, start, end in self.shifts
            if weekday == day.weekday()
        ]
        return min(max(start, now) for start, end in spans if max(start, now) < end)

    def _moment(self, wall: datetime) -> datetime:
        """The first at which the clocks show this time or a later one."""
        while (moment := wall.replace(tzinfo=self.zone).astimezone(UTC)).astimezone(
            self.zone
        ).replace(tzinfo=None) != wall:
            wall += timedelta(minutes=1)
        return moment


def parse_hours(text: str, zone: ZoneInfo) -> Hours:
    """Days, then their times; or all of it the other way round. Raises ValueError."""
    plain = unicodedata.normalize("NFKC", text).lower()
    for pattern, spelling in _SPELLINGS.items():
        plain = re.sub(pattern, spelling, plain)
    tokens = list(_TOKEN.finditer(plain))
    if tokens and tokens[0]["times"] and not tokens[-1]["times"]:
        tokens.reverse()
    shifts: set[tuple[int, timedelta, timedelta]] = set()
    days, has_times = EVERY_DAY, True
    for token in tokens:
        if token["times"]:
            start, end = _span(token)
            shifts |= {(day, start, end) for day in days}
        else:
            days = _days(token) | (frozenset() if has_times else days)
        has_times = bool(token["times"])
    if not shifts or not has_times:
        raise ValueError(f"some days have no times. {EXAMPLE}")
    return Hours(frozenset(shifts), zone)


def _days(token: re.Match[str]) -> frozenset[int]:
    if token[0] in _GROUPS:
        return _GROUPS[token[0]]
    first, last = _DAYS.get(token["first"]), _DAYS.get(token["last"] or token["first"])
    if first is None or last is None:
        raise ValueError(
            f'"{token[0]}" is neither a day nor a range of times. {EXAMPLE} Leave out the days '
            "off, and give the zone in CITEDESK_TIMEZONE."
        )
    return frozenset((first + n) % 7 for n in range((last - first) % 7 + 1))


def _span(token: re.Match[str]) -> tuple[timedelta, timedelta]:
    """An end before the start is on the next day, but "9-5" and "1-5pm" are office hours."""
    first, last = token.groups()[1:6], token.groups()[6:11]
    start, end = _clock(token[0], *first), _clock(token[0], *last)
    half, is_plain = DAY / 2, [not (one[0] or one[4] or one[1][0] == "0") for one in (first, last)]
    if is_plain[1] and start - half < end < min(start, half) and start <= half:
        end += half
    elif is_plain[0] and (last[0] or last[4]) and start < half and start + half < (end or DAY):
        start += half
    if start == DAY or (start == end and start):
        raise ValueError(f'"{token[0].strip()}" is no range. For a whole day write 00:00-24:00.')
    return start, end if end > start else end + DAY


def _clock(
    written: str,
    korean: str | None,
    hour: str,
    minute: str | None,
    bun: str | None,
    half: str | None,
) -> timedelta:
    hours, minutes, half = int(hour), int(minute or bun or 0), half or korean
    if minutes > 59 or (hours, minutes) > (24, 0) or (half in ("am", "오전") and hours > 12):
        raise ValueError(f'"{written.strip()}" has a time that no clock shows.')
    if half:
        hours = hours % 12 + 12 * (half in ("pm", "오후"))
    return timedelta(hours=hours, minutes=minutes)
