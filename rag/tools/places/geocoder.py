"""A Nominatim-compatible geocoder."""

import asyncio
import time
from collections.abc import Callable

from cachetools import FIFOCache
from pydantic import BaseModel, Field

from rag.remote import Remote
from rag.tools.places.gazetteer import Spot
from rag.tools.places.geometry import Point

SECONDS_BETWEEN_REQUESTS = 1.0
"""Nominatim's usage policy, which also asks for a cache."""
CACHE_SIZE = 1000


class _Result(BaseModel):
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    display_name: str = ""


class Geocoder:
    def __init__(self, url: str, clock: Callable[[], float] = time.monotonic) -> None:
        base_url = url.rstrip("/").removesuffix("/search")
        self._remote = Remote("The geocoder", base_url, fixes={404: "Check CITEDESK_GEOCODER_URL."})
        self._clock = clock
        self._next_turn = 0.0
        self._cache: FIFOCache[str, Spot | None] = FIFOCache(CACHE_SIZE)

    async def find(self, text: str) -> Spot | None:
        """Raises RemoteError."""
        if text not in self._cache:
            await self._wait_turn()
            results = await self._remote.fetch(
                "/search", list[_Result], params={"q": text, "format": "jsonv2", "limit": 1}
            )
            spots = (Spot(r.display_name[:200] or text, Point(r.lat, r.lon)) for r in results)
            self._cache[text] = next(spots, None)
        return self._cache[text]

    async def _wait_turn(self) -> None:
        now = self._clock()
        turn = max(now, self._next_turn)
        self._next_turn = turn + SECONDS_BETWEEN_REQUESTS
        await asyncio.sleep(turn - now)
