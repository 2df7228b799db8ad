"""Turning a message, and what was said before, into the tool's arguments by rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag.exchange import Question
from rag.tools.memory import Call, recall
from rag.tools.places.finder import NAME, Finder
from rag.tools.places.geometry import find_coordinates
from rag.tools.places.request import MAX_LENGTH, RequestReader, changes_subject


@dataclass(frozen=True, slots=True)
class PlaceQuery:
    location: str = ""
    rank: int | None = None
    """Only the place of this rank is wanted."""
    first: int = 1


class PlacesDialogue:
    def __init__(self, finder: Finder, nouns: Sequence[str]) -> None:
        self._finder = finder
        self._reader = RequestReader(nouns)

    def read(self, question: Question) -> PlaceQuery | None:
        text = question.text.strip()
        if len(text) > MAX_LENGTH:
            return None
        last = next(reversed(recall(question.memory, [NAME])), None)
        if last and open_request(question) and (query := self._completion(text, last)):
            return query
        if last and "places" in last.result and (query := self._follow_up(text, last)):
            return query
        return self._new_request(text)

    async def look_up(self, query: PlaceQuery) -> Call:
        first = query.rank or query.first
        result = await self._finder.look_up(query.location, first)
        if query.rank and "places" in result:
            result["places"] = result["places"][:1]
        return Call(NAME, {"location": query.location, "first": first}, result)

    def _new_request(self, text: str) -> PlaceQuery | None:
        rank, text = self._reader.rank(text)
        if not (request := self._reader.read(text)):
            return None
        if location := self._known(text, request.rest) or self._known("", request.stated):
            return PlaceQuery(location, rank or None)
        # Amid chatter, one word of an address may be chance; two are not.
        known = self._finder.gazetteer.find(request.rest).known
        implied = " ".join(known) if len(known) > 1 else ""
        if request.plain or (request.seeks and implied):
            return PlaceQuery(request.stated or implied, rank or None)
        return None

    def _completion(self, text: str, asked: Call) -> PlaceQuery | None:
        rest = self._reader.location_words(text)
        if options := asked.result.get("options"):
            rank, others = self._reader.rank(f"{rest}번" if rest.isdecimal() else text)
            if rank and rank <= len(options) and not self._reader.location_words(others):
                return PlaceQuery(options[rank - 1])
            if both := rest and self._known("", f"{rest} {asked.arguments['location']}"):
                return PlaceQuery(both)
        if location := self._known(text, rest):
            return PlaceQuery(location)
        if not rest or changes_subject(text) or self._reader.read(text):
            return None
        # After one miss, more unknown words are likelier a new subject than a location.
        missed = asked.result["ask"] == "unknown"
        looks_like_address = any(mark.isdigit() or mark == "," for mark in rest)
        return (
            None
            if missed and len(rest.split()) > 3 and not looks_like_address
            else PlaceQuery(rest)
        )

    def _follow_up(self, text: str, last: Call) -> PlaceQuery | None:
        rank, others = self._reader.rank(text)
        rest = self._reader.location_words(others)
        if rank is None:
            # "What about Northgate?", but not a sentence that happens to hold two numbers.
            location = self._known(text, rest) if len(rest.split()) <= 4 else ""
            return PlaceQuery(location) if location else None
        if rest:
            return None
        shown = [place["rank"] for place in last.result["places"]]
        after = max(shown, default=last.arguments.get("first", 1)) + 1
        return PlaceQuery(last.arguments["location"], rank or None, after)

    def _known(self, text: str, words: str) -> str:
        """Coordinates in the text, or else the words if the file knows them all."""
        if point := find_coordinates(text) or find_coordinates(words):
            return str(point)
        match = self._finder.gazetteer.find(words)
        unknown = [word for word in match.unknown if not word[0].isdigit()]
        return words if match.spots and not unknown else ""


def open_request(question: Question) -> bool:
    """Whether the last reply asked for a location."""
    calls = recall(question.memory, [NAME])
    return question.memory.get("awaiting") == NAME and bool(calls) and "ask" in calls[-1].result
