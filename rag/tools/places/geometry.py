"""Points on the globe."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS_KM = 6371.0088

_LATITUDE = r"(?:\blat(?:itude)?|위도)"
_LONGITUDE = r"(?:\b(?:lon(?:gitude|g)?|lng)|경도)"
_NUMBER = r"([-+−]?\d{1,3}\.\d+)(?!\d|\.\d)\s*°?\s*([NSEW](?![a-z]))?"
_PAIR = re.compile(
    rf"(?:(?:{_LATITUDE}|({_LONGITUDE}))\s*[:=]?\s*)?(?<![\w.]){_NUMBER}[\s,;/]+"
    rf"(?:(?:{_LATITUDE}|{_LONGITUDE})\s*[:=]?\s*)?{_NUMBER}",
    re.IGNORECASE,
)
_WHOLE_PAIR = re.compile(r"\(?([-+]?\d{1,3}(?:\.\d+)?)\s*,\s*([-+]?\d{1,3}(?:\.\d+)?)\)?")


class Point(NamedTuple):
    latitude: float
    longitude: float

    @property
    def on_globe(self) -> bool:
        return abs(self.latitude) <= 90 and abs(self.longitude) <= 180

    @property
    def map_link(self) -> str:
        latitude, longitude = self
        return f"https://www.openstreetmap.org/?mlat={latitude:.5f}&mlon={longitude:.5f}&zoom=17"

    def __str__(self) -> str:
        return f"{round(self.latitude, 6)}, {round(self.longitude, 6)}"


def distances_km(
    origin: Point, points: Sequence[Point] | NDArray[np.float64]
) -> NDArray[np.float64]:
    """Great-circle distances."""
    latitude, longitude = np.radians(origin)
    latitudes, longitudes = np.radians(np.asarray(points)).T
    across = np.cos(latitude) * np.cos(latitudes) * np.sin((longitudes - longitude) / 2) ** 2
    haversine = np.sin((latitudes - latitude) / 2) ** 2 + across
    angles: NDArray[np.float64] = 2 * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return angles * EARTH_RADIUS_KM


def middle(points: Sequence[Point]) -> Point:
    """The median, which one misplaced point cannot drag away."""
    return Point(median(p.latitude for p in points), median(p.longitude for p in points))


def find_coordinates(text: str) -> Point | None:
    """Latitude comes first, unless labels or the numbers say otherwise. May be off the globe."""
    if pair := _PAIR.search(text):
        longitude_label, first, first_side, second, second_side = pair.groups("")
        point = Point(_signed(first, first_side), _signed(second, second_side))
        swapped = bool(longitude_label) or first_side.upper() in ("E", "W")
    elif pair := _WHOLE_PAIR.fullmatch(text.strip()):
        point, swapped = Point(float(pair[1]), float(pair[2])), False
    else:
        return None
    return Point(point[1], point[0]) if swapped or abs(point[0]) > 90 >= abs(point[1]) else point


def _signed(number: str, side: str) -> float:
    value = float(number.replace("−", "-"))
    return -abs(value) if side.upper() in ("S", "W") else value
