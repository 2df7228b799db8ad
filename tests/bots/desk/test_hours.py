import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bots.desk.hours import parse_hours

SEOUL, NEW_YORK = ZoneInfo("Asia/Seoul"), ZoneInfo("America/New_York")
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
WEEKDAYS, WEEK = range(5), range(7)


def shifts(text):
    hour = timedelta(hours=1)
    return {(day, start / hour, end / hour) for day, start, end in parse_hours(text, SEOUL).shifts}


@pytest.mark.parametrize(
    ("text", "days", "start", "end"),
    [
        ("Mon-Fri 09:00-18:00", WEEKDAYS, 9, 18),
        ("monday to friday, 9am to 6pm", WEEKDAYS, 9, 18),
        ("MON – FRI: 9:30 a.m. – 5:30 p.m.", WEEKDAYS, 9.5, 17.5),
        ("weekdays 9-5", WEEKDAYS, 9, 17),
        ("9.00-17.00 on weekdays", WEEKDAYS, 9, 17),
        ("Mo-Fr 0900-1700", WEEKDAYS, 9, 17),
        ("Tues & Thurs 1-5pm", [1, 3], 13, 17),
        ("Tue/Thu 9-11pm", [1, 3], 21, 23),
        ("Sat 9-5pm", [5], 9, 17),
        ("Sat 9-11am", [5], 9, 11),
        ("Sat 12-4", [5], 12, 16),
        ("Saturdays noon-midnight", [5], 12, 24),
        ("Fri-Mon 22:00-06:00", [4, 5, 6, 0], 22, 30),
        ("Fri 10pm-6am", [4], 22, 30),
        ("Fri 09:00-05:00", [4], 9, 29),
        ("09:00-18:00", WEEK, 9, 18),
        ("24/7", WEEK, 0, 24),
        ("weekends all day", [5, 6], 0, 24),
        ("월-금 09:00~18:00", WEEKDAYS, 9, 18),
        ("평일 오전 9시부터 오후 6시 30분까지", WEEKDAYS, 9, 18.5),
        ("월요일~금요일 ９시~１８시", WEEKDAYS, 9, 18),
    ],
)
def test_hours_are_read_as_people_write_them(text, days, start, end):
    assert shifts(text) == {(day, start, end) for day in days}


def test_several_ranges():
    expected = {(0, 9, 12), (0, 13, 18), (5, 10, 14)}
    assert shifts("Mon 9:00-12:00, 13:00-18:00; Sat 10am-2pm") == expected
    assert shifts("9:00-12:00 and 13:00-18:00 Mon, 10am-2pm Sat") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mon-Fri", "no times"),
        ("Mon 9-5, Sat", "no times"),
        ("Mon-Fry 9-5", '"mon-fry" is neither'),
        ("Mon-Fri 9-5 EST", "CITEDESK_TIMEZONE"),
        ("Mon 9:00", '"9:00" is neither'),
        ("Mon 9:75-18:00", "no clock shows"),
        ("Mon 09:00-25:00", "no clock shows"),
        ("Mon 09:00-09:00", "no range"),
        (",", "no times"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_hours(text, SEOUL)


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("Mon-Fri 9-5", "2026-03-06T22:00", "2026-03-09T13:00"),  # The clocks go forward between.
        ("Sun 02:30-08:00", "2026-03-08T05:00", "2026-03-08T07:00"),  # There is no 02:30.
        ("Sun 02:00-02:30", "2026-03-08T05:00", "2026-03-15T06:00"),
        ("Sat 22:00-06:00", "2026-11-01T10:59", "2026-11-01T10:59"),  # A shift of nine hours.
        ("Sat 22:00-06:00", "2026-11-01T11:00", "2026-11-08T03:00"),
    ],
)
def test_when_the_clocks_change(text, now, expected):
    now, expected = (datetime.fromisoformat(f"{at}Z") for at in (now, expected))
    assert parse_hours(text, NEW_YORK).next_open(now) == expected


def test_the_next_opening_is_the_first_that_the_wall_clock_shows():
    chance, step = random.Random(7), timedelta(minutes=30)
    for _ in range(200):
        zone = chance.choice([SEOUL, NEW_YORK, ZoneInfo("Australia/Lord_Howe")])
        first, count = chance.randrange(7), chance.randint(1, 7)
        # The hour that comes twice is left to the examples above.
        start, end = chance.sample([0, *range(5, 48)], 2)
        clock = chance.choice(["{:%H:%M}", "{:%I:%M %p}"]).format
        times = (clock(datetime(2026, 1, 1, tzinfo=UTC) + n * step) for n in (start, end))
        days = f"{DAYS[first]}-{DAYS[(first + count - 1) % 7]}"
        text = f"{days} {chance.choice(['-', ' to ', '~']).join(times)}"
        slots = {
            ((first + day) * 48 + start + n) % (7 * 48)
            for day in range(count)
            for n in range((end - start) % 48)
        }
        month, day = chance.choice([(3, 3), (3, 30), (9, 29), (10, 27)])
        now = expected = datetime(2026, month, day, tzinfo=UTC) + chance.randrange(400) * step
        while (
            at := expected.astimezone(zone)
        ).weekday() * 48 + at.hour * 2 + at.minute // 30 not in slots:
            expected += step
        assert parse_hours(text, zone).next_open(now) == expected, (text, zone, now)


def test_any_text_is_read_or_refused():
    chance = random.Random(7)
    pieces = [*DAYS, *"-:,~ 0192시월", "am", "pm", "24", "to", "오후", "daily"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        try:
            found = shifts(text)
        except ValueError as error:
            assert str(error).endswith("."), text
        else:
            assert all(0 <= start < 24 and start < end <= start + 24 for _, start, end in found), (
                text
            )
