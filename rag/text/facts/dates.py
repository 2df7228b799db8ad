"""Dates and times of day in lower-case text, in English, Korean, Chinese and numeric forms."""

import re
from dataclasses import dataclass

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d{1,3}\b)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\d.]){_YEAR}(?P<s>[-/]|\. ?)(?P<month>1[0-2]|0?[1-9])(?P=s)"
        r"(?P<day>[0-3]?\d)(?!\d)t?",
        rf"(?<![\d.])(?P<month>1[0-2]|0?[1-9])/(?P<day>[0-3]?\d)/{_YEAR}",
        rf"(?<![\d.])(?P<day>[0-3]?\d)[./](?P<month>1[0-2]|0?[1-9])[./]{_YEAR}",
        rf"(?:{_YEAR}[년年] ?)?(?<!\d)(?P<month>1[0-2]|0?[1-9])[월月](?: ?(?P<day>\d\d?)[일日号])?",
        rf"\b{_DAY} (?:of )?(?!may (?!\d)){_MONTH}(?:,? {_YEAR})?",
        rf"\b{_MONTH} (?:the )?{_DAY}(?: ?,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
    )
]
_TIMES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\d:.])(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.? ?m\b\.?",
        r"(?:(?P<half>오전|오후|아침|저녁|밤|새벽|上午|下午|午前|午後) ?)?"
        r"(?<![\d:.])(?P<hour>[012]?\d)"
        r"(?::(?P<minute>[0-5]\d)(?::\d\d)?(?!\d)|(?:시(?!간)|時(?!間)|点| o'?clock)"
        r"(?: ?(?P<minutes>[0-5]?\d)[분分]| (?P<thirty>반)(?![가-힣]{3}))?)",
        r"\b(?P<noon>noon|midday|midnight)\b|(?P<noon_ko>정오|자정)",
    )
]
_AFTERNOON = ("p", "오후", "저녁", "밤", "下午", "午後")


@dataclass(frozen=True, slots=True)
class Moment:
    """A date with the parts that were given, or the minutes of the day that a time may mean."""

    text: str
    year: int | None = None
    month: int | None = None
    day: int | None = None
    minutes: frozenset[int] = frozenset()


def take_moments(text: str) -> tuple[list[Moment], str]:
    """The dates and times, and the text without them."""
    moments = []
    for patterns, read in ((_DATES, _date), (_TIMES, _time)):
        for pattern in patterns:
            moments += [read(match) for match in pattern.finditer(text)]
            text = pattern.sub(" ; ", text)
    return moments, text


def months_named(text: str) -> set[int]:
    return {_month(match["month"]) for match in re.finditer(rf"\b{_MONTH}", text)}


def _month(name: str) -> int:
    return int(name) if name.isdigit() else _MONTHS.split().index(name[:3]) + 1


def _date(match: re.Match[str]) -> Moment:
    year, day = (int(part) if (part := match.groupdict().get(n)) else None for n in ("year", "day"))
    return Moment(
        match[0].strip(" .t" if match[0][0].isdigit() else " ."), year, _month(match["month"]), day
    )


def _time(match: re.Match[str]) -> Moment:
    parts = {name: part for name, part in match.groupdict().items() if part}
    if "hour" not in parts:
        return Moment(match[0], minutes=frozenset({0 if match[0] in ("midnight", "자정") else 720}))
    hour = int(parts["hour"])
    minute = int(parts.get("minute") or parts.get("minutes") or 30 * ("thirty" in parts))
    if "half" in parts and hour <= 12:
        hours = {hour % 12 + 12 * (parts["half"] in _AFTERNOON)}
    elif hour > 12 or parts["hour"].startswith("0"):
        hours = {hour % 24}
    else:
        hours = {hour % 12, hour % 12 + 12}
    return Moment(match[0].strip(" ."), minutes=frozenset(60 * hour + minute for hour in hours))
