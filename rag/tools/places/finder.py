"""The nearest places to a location, and the tool that the model calls for them."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from rag.remote import RemoteError
from rag.text.markdown import one_line
from rag.tools.places.gazetteer import Gazetteer, Spot
from rag.tools.places.geocoder import Geocoder
from rag.tools.places.geometry import Point, distances_km, find_coordinates
from rag.tools.places.table import Place
from rag.tools.tool import Tool

NAME = "nearest_places"
COUNT = 3
MAX_OPTIONS = 5
WIDEST_GUESS_KM = 3.0
"""The middle of a wider area says nothing about an unknown street in it."""

logger = logging.getLogger(__name__)


class Finder:
    def __init__(self, places: Sequence[Place], geocoder: Geocoder | None = None) -> None:
        self.gazetteer = Gazetteer(places)
        self._places = places
        self._points = np.array([place.point for place in places])
        self._geocoder = geocoder

    def nearest(self, origin: Point, count: int = COUNT) -> list[tuple[Place, float]]:
        """Each with its distance in km; the file's order settles a tie."""
        distances = distances_km(origin, self._points)
        rows = np.argsort(distances, kind="stable")[:count]
        return [(self._places[row], float(distances[row])) for row in rows]

    async def look_up(self, location: str, first: int = 1) -> dict[str, Any]:
        """The tool's result. Its "ask" key says why another location is needed."""
        location = one_line(location)
        if not location:
            return {"ask": "missing"}
        if point := find_coordinates(location):
            if not point.on_globe:
                return {"ask": "off_globe"}
            return self._around(Spot(str(point), point), first)
        return await self._look_up_words(location, first)

    async def _look_up_words(self, location: str, first: int) -> dict[str, Any]:
        match = self.gazetteer.find(location)
        failure = "unknown"
        if match.unknown and self._geocoder:
            try:
                if spot := await self._geocoder.find(location):
                    return {**self._around(spot, first), "geocoded": True}
            except RemoteError as error:
                logger.warning("%s", error)
                failure = "geocoder_down"
        if not match.spots:
            return {"ask": failure}
        if len(match.spots) > 1:
            options = [spot.label for spot in match.spots[:MAX_OPTIONS]]
            return {"ask": "ambiguous", "options": options}
        (spot,) = match.spots
        if not match.unknown:
            return self._around(spot, first)
        if spot.spread_km > WIDEST_GUESS_KM:
            return {"ask": failure}
        return {**self._around(spot, first), "approximate": True}

    def _around(self, origin: Spot, first: int) -> dict[str, Any]:
        ranked = list(enumerate(self.nearest(origin.point, first - 1 + COUNT), 1))[first - 1 :]
        places = [
            {
                "rank": rank,
                "name": place.name,
                "distance": _distance(km),
                "address": next(iter(place.addresses), ""),
                **place.details,
                "map": place.point.map_link,
            }
            for rank, (place, km) in ranked
        ]
        return {"from" if origin.exact else "from_middle_of": origin.label, "places": places}

    def as_tool(self, nouns: Sequence[str]) -> Tool:
        async def nearest_places(
            location: Annotated[str, Field(max_length=300)] = "",
            first: Annotated[int, Field(ge=1, le=100)] = 1,
        ) -> dict[str, Any]:
            return await self.look_up(location, first)

        nearest_places.__doc__ = (
            f"The {COUNT} nearest places ({', '.join(nouns)}), with distance, address and map "
            "link. `location` is 'latitude, longitude', an address or a district, exactly as the "
            "person wrote it; leave it empty if they gave none. `first` is the rank to start at."
        )
        return Tool(nearest_places)


def _distance(km: float) -> str:
    return f"{km * 1000:.0f} m" if km < 0.9995 else f"{km:,.2f} km"
