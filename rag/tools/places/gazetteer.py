"""Finding a location among the addresses and names of the places themselves."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from rag.tools.places.addresses import (
    STREET_WORDS,
    Address,
    area_of,
    is_korean,
    label,
    names_of,
    parse,
    words,
)
from rag.tools.places.geometry import Point, distances_km, middle
from rag.tools.places.table import Place

SAME_SPOT_KM = 2.0
MAX_WORDS = 20
PARTICLE = (
    r"(?:에서|에|의|쪽|앞|옆|번지|이에요|예요|입니다|이야|야|이요|요|인데|은|는|으로|로|부터)*"
)
_PARTICLE = re.compile(PARTICLE)


@dataclass(frozen=True, slots=True)
class Spot:
    label: str
    point: Point
    exact: bool = True
    """False for the middle of an area."""
    spread_km: float = 0.0
    """Half of the area's places are this close to its middle."""


@dataclass(frozen=True, slots=True)
class Match:
    spots: tuple[Spot, ...] = ()
    """Several when the words fit different areas; the one with most places first."""
    known: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """Words that no address there has."""


class Gazetteer:
    def __init__(self, places: Sequence[Place]) -> None:
        addresses, names = [], []
        for place in places:
            paths = [path for address in place.addresses for path in parse(address)]
            addresses += [(path, place.point) for path in paths]
            areas = {area_of(path) for path in paths} or {()}
            names += [((*area, place.name), place.point) for area in areas]
        self._addresses, self._names = _Paths(addresses), _Paths(names)

    def find(self, text: str) -> Match:
        said = [piece for word in words(text)[:MAX_WORDS] for piece in self._split(word)]
        by_address = self._addresses.find(said)
        if not by_address.unknown:
            return by_address
        by_name = self._names.find(said)
        return by_address if by_name.unknown else by_name

    def _knows(self, word: str) -> bool:
        return word in self._addresses.rows or word in self._names.rows

    def _split(self, word: str) -> list[str]:
        """Korean is often typed without spaces, and with a particle at the end."""
        if not is_korean(word) or word in self._addresses.rows:
            return [word]
        # 화봉 for 화봉동, and the administrative 자양2동 for 자양동.
        for guess in (f"{word}동", f"{word}읍", f"{word}면", re.sub(r"제?\d+동", "동", word)):
            if guess in self._addresses.rows:
                return [guess]
        pieces: list[str] = []
        rest = word[:60]
        while not (pieces and _PARTICLE.fullmatch(rest)):
            ends = range(len(rest), 0 if rest[:1].isdigit() else 1, -1)
            known = next((rest[:end] for end in ends if self._knows(rest[:end])), None)
            if known is None:
                return [word]
            pieces.append(known)
            rest = rest[len(known) :]
        return pieces


class _Paths:
    def __init__(self, paths: Sequence[tuple[Address, Point]]) -> None:
        self._paths = paths
        self.rows: dict[str, set[int]] = {}
        for row, (path, _) in enumerate(paths):
            for part in path:
                for name in names_of(part):
                    self.rows.setdefault(name, set()).add(row)

    def find(self, said: Sequence[str]) -> Match:
        rows: set[int] = set()
        known: list[str] = []
        # A house number only narrows down what the words found.
        for word in sorted(said, key=lambda word: (word[0].isdigit(), word in STREET_WORDS)):
            having = self.rows.get(word, set())
            if word[0].isdigit() or word in STREET_WORDS:
                having = {row for row in having & rows if self._adjoins(row, known, word)}
            if narrowed := having & rows if known else having:
                rows = narrowed
                known.append(word)
        unknown = tuple(word for word in said if word not in known)
        return Match(self._spots(rows, known) if rows else (), tuple(known), unknown)

    def _adjoins(self, row: int, known: Sequence[str], word: str) -> bool:
        """A number or "road" counts only beside a part that was named, not anywhere in town."""
        path = self._paths[row][0]
        named = {_depth(path, other) for other in known}
        depth = _depth(path, word)
        return depth in named or (word[0].isdigit() and depth - 1 in named)

    def _spots(self, rows: set[int], known: Sequence[str]) -> tuple[Spot, ...]:
        whole: dict[Address, set[Point]] = defaultdict(set)
        partial: dict[Address, set[Point]] = defaultdict(set)
        for row in sorted(rows):
            path, point = self._paths[row]
            depth = max(_depth(path, word) for word in known)
            # "Harbour" means the district before it means Harbour Road.
            in_full = is_korean(path[depth]) or names_of(path[depth]) <= set(known)
            (whole if in_full else partial)[path[: depth + 1]].add(point)
        groups = sorted((whole or partial).items(), key=lambda group: -len(group[1]))
        spots: list[Spot] = []
        for path, points in groups:
            exact = len(points) == 1 and path[-1][:1].isdigit()
            centre = middle(list(points))
            spot = Spot(label(path), centre, exact, median(distances_km(centre, list(points))))
            if not spots or distances_km(spot.point, [s.point for s in spots]).min() > SAME_SPOT_KM:
                spots.append(spot)
        return tuple(spots)


def _depth(path: Address, word: str) -> int:
    return next(depth for depth, part in enumerate(path) if word in names_of(part))
