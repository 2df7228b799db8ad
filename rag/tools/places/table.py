"""Reading the operator's table of places."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rag.errors import UsageError
from rag.files.table import Row, read_table
from rag.text.markdown import one_line
from rag.tools.places.addresses import Address, area_of, label, parse
from rag.tools.places.geometry import Point, distances_km, middle

COLUMNS = {
    "name": (
        *("place", "place name", "shelter", "shelter name", "shop", "shop name", "store"),
        *("store name", "branch", "branch name", "facility", "facility name", "title", "이름"),
        *("명칭", "시설명", "시설명칭", "대피소명", "대피소", "대피장소명", "장소명", "매장명"),
        *("지점명", "상호명", "상호", "사업장명", "센터명"),
    ),
    "latitude": ("lat", "위도", "y", "y좌표", "좌표y"),
    "longitude": ("lon", "lng", "long", "경도", "x", "x좌표", "좌표x"),
    "address": (
        *("street address", "road address", "full address", "addr", "street", "도로명주소"),
        *("소재지도로명주소", "도로명전체주소", "주소", "소재지"),
    ),
    "lot": ("lot address", "지번주소", "소재지지번주소", "소재지전체주소", "상세주소"),
    "district": ("neighborhood", "neighbourhood", "suburb"),
    "city": ("town",),
    "capacity": ("최대수용인원수", "최대수용인원", "수용인원", "수용가능인원"),
    "phone": ("phone number", "telephone", "tel", "전화번호", "연락처"),
    "hours": ("opening hours", "영업시간", "운영시간"),
}
REQUIRED = ("name", "latitude", "longitude")
DETAILS = ("capacity", "phone", "hours")
BAD_ROWS_SHOWN = 20
MAX_CELL = 200
STRAY_KM = 100
"""A place this far from a compact area that its address names has wrong coordinates."""
COMPACT_KM = 25

logger = logging.getLogger(__name__)
_DEGREES = re.compile(
    r"([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)\s*°?\s*(?:(\d+(?:\.\d+)?)['′]\s*)?"
    r"(?:(\d+(?:\.\d+)?)(?:\"|′′)\s*)?([nsew]?)"
)


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    point: Point
    addresses: tuple[str, ...] = ()
    """The one to show comes first."""
    details: Mapping[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class PlaceTable:
    places: list[Place]
    bad_rows: list[str]
    """Why each was left out, with its row number."""


def read_places(path: Path) -> PlaceTable:
    rows: dict[Place, int] = {}
    problems: dict[int, str] = {}
    for row in read_table(path, COLUMNS, REQUIRED, skip=problems.__setitem__):
        try:
            place = _place(row)
        except ValueError as error:
            problems[row.number] = str(error)
            continue
        if place in rows:
            problems[row.number] = f"it repeats row {rows[place]}"
        rows.setdefault(place, row.number)
    for place, problem in list(_strays(list(rows))):
        problems[rows.pop(place)] = problem
    bad_rows = [f"row {number}: {problem}" for number, problem in sorted(problems.items())]
    if not rows:
        cause = f" ({bad_rows[0]})" if bad_rows else ""
        raise UsageError(f"{path} has no usable place{cause}. Correct it or unset CITEDESK_PLACES.")
    if bad_rows:
        more = len(bad_rows) - BAD_ROWS_SHOWN
        listed = "\n  ".join(bad_rows[:BAD_ROWS_SHOWN]) + (
            f"\n  and {more} more" if more > 0 else ""
        )
        logger.warning("%s: using %d places. Left out:\n  %s", path, len(rows), listed)
    return PlaceTable(list(rows), bad_rows)


def _place(row: Row) -> Place:
    cells = {name: one_line(text)[:MAX_CELL] for name, text in row.values.items()}
    if not cells["name"]:
        raise ValueError("the name is missing")
    point = Point(_degrees(cells, "latitude", 90), _degrees(cells, "longitude", 180))
    if point == (0, 0):
        raise ValueError("the coordinates are 0, 0")
    street = cells["address"]
    wider = [cells[name] for name in ("district", "city") if not street.endswith(cells[name])]
    addresses = (", ".join(filter(None, [street, *wider])), cells["lot"])
    details = {name: cells[name] for name in DETAILS if cells[name]}
    return Place(cells["name"], point, tuple(filter(None, addresses)), details)


def _degrees(cells: Mapping[str, str], name: str, limit: int) -> float:
    if not (text := cells[name]):
        raise ValueError(f"the {name} is missing")
    # No coordinate reaches a thousand, so a comma can only be the decimal mark.
    plain = unicodedata.normalize("NFKC", text).lower().replace(",", ".").replace("−", "-")
    if not (match := _DEGREES.fullmatch(plain)):
        raise ValueError(f'the {name} "{text}" is not a number')
    degrees, minutes, seconds = (float(number) for number in match.groups("0")[:3])
    value = abs(degrees) + minutes / 60 + seconds / 3600
    if value > limit:
        raise ValueError(f"the {name} {text} is not between -{limit} and {limit} degrees")
    return -value if plain.startswith("-") or match[4] in ("s", "w") else value


def _strays(places: list[Place]) -> Iterator[tuple[Place, str]]:
    areas: dict[Address, list[Place]] = defaultdict(list)
    for place in places:
        paths = [path for address in place.addresses[:1] for path in parse(address)]
        if paths and (area := area_of(paths[0])):
            areas[area].append(place)
    for area, members in areas.items():
        points = [place.point for place in members]
        distances = distances_km(middle(points), points)
        if len(members) >= 5 and np.mean(distances <= COMPACT_KM) >= 0.8:
            for place, km in zip(members, distances, strict=True):
                if km > STRAY_KM:
                    yield place, f"its coordinates are {km:,.0f} km from {label(area)}"
