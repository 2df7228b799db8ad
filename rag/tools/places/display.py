"""The nearest-place tool's result, as people read it."""

from collections.abc import Mapping
from typing import Any

from rag.text.catalogue import say
from rag.text.markdown import link, literal
from rag.tools.places.table import DETAILS


def describe(result: Mapping[str, Any], language: str) -> str:
    if ask := result.get("ask"):
        options = [f"{n}. {literal(area)}" for n, area in enumerate(result.get("options", ()), 1)]
        return _paragraphs(
            say(f"places_ask_{ask}", language, how=say("places_how", language)), "\n".join(options)
        )
    if not result["places"]:
        return say("places_no_more", language)
    origin = result.get("from") or say("places_middle", language, area=result["from_middle_of"])
    return _paragraphs(
        say("places_from", language, origin=literal(origin)),
        "\n".join(_line(place, language) for place in result["places"]),
        footnote(result, language),
    )


def footnote(result: Mapping[str, Any], language: str) -> str:
    if result.get("geocoded"):
        return say("places_attribution", language)
    return say("places_approximate", language) if result.get("approximate") else ""


def _line(place: Mapping[str, Any], language: str) -> str:
    details = [
        say(f"places_detail_{name}", language, value=place[name])
        for name in DETAILS
        if name in place
    ]
    facts = [literal(fact) for fact in (place["distance"], place["address"], *details) if fact]
    on_map = link(say("places_map", language), place["map"])
    return f"{place['rank']}. " + " · ".join([f"**{literal(place['name'])}**", *facts, on_map])


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
