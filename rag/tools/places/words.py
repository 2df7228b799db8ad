"""The nearest-place tool's result, as people read it."""

from collections.abc import Mapping
from typing import Any

from rag.text.phrase import Phrase, literal

_HOW = Phrase(
    "Send an address, a district, or coordinates (latitude, longitude).",
    "주소나 동네 이름, 또는 좌표(위도, 경도)를 보내 주세요.",
)
_ASKS = {
    "missing": Phrase("Where are you? {how}", "현재 위치가 어디인가요? {how}"),
    "unknown": Phrase("I couldn't find that location. {how}", "그 위치를 찾지 못했습니다. {how}"),
    "geocoder_down": Phrase(
        "I can't look up that address right now. Send a district, or coordinates "
        "(latitude, longitude).",
        "지금은 그 주소를 검색할 수 없습니다. 동네 이름이나 좌표(위도, 경도)를 보내 주세요.",
    ),
    "off_globe": Phrase(
        "Latitude goes from -90 to 90 and longitude from -180 to 180. Please send them again.",
        "위도는 -90에서 90, 경도는 -180에서 180 사이여야 합니다. 다시 보내 주세요.",
    ),
    "ambiguous": Phrase(
        "That fits more than one area. Which do you mean?",
        "해당하는 지역이 여러 곳입니다. 어느 곳인가요?",
    ),
}
_FROM = Phrase(
    "Nearest to {origin}, in a straight line:", "{origin}에서 가까운 곳입니다(직선거리)."
)
_MIDDLE = Phrase("the middle of {area}", "{area} 중심")
_APPROXIMATE = Phrase(
    "I know only part of that address; coordinates would give exact distances.",
    "주소의 일부만 찾았습니다. 좌표를 보내 주시면 정확한 거리를 알려 드립니다.",
)
_NO_MORE = Phrase("The list has no more places.", "목록에 더 이상 장소가 없습니다.")
_MAP = Phrase("Map", "지도")
_DETAILS = {
    "capacity": Phrase("capacity {value}", "수용 인원 {value}"),
    "phone": Phrase("phone {value}", "전화 {value}"),
    "hours": Phrase("open {value}", "운영 시간 {value}"),
}
_ATTRIBUTION = Phrase(
    "Location data © OpenStreetMap contributors", "위치 데이터 © OpenStreetMap 기여자"
)


def describe(result: Mapping[str, Any], language: str) -> str:
    if ask := result.get("ask"):
        options = [f"{n}. {literal(area)}" for n, area in enumerate(result.get("options", ()), 1)]
        return _paragraphs(_ASKS[ask](language, how=_HOW(language)), "\n".join(options))
    if not result["places"]:
        return _NO_MORE(language)
    origin = result.get("from") or _MIDDLE(language, area=result["from_middle_of"])
    return _paragraphs(
        _FROM(language, origin=literal(origin)),
        "\n".join(_line(place, language) for place in result["places"]),
        footnote(result, language),
    )


def footnote(result: Mapping[str, Any], language: str) -> str:
    if result.get("geocoded"):
        return _ATTRIBUTION(language)
    return _APPROXIMATE(language) if result.get("approximate") else ""


def _line(place: Mapping[str, Any], language: str) -> str:
    details = [say(language, value=place[name]) for name, say in _DETAILS.items() if name in place]
    facts = [literal(fact) for fact in (place["distance"], place["address"], *details) if fact]
    link = f"[{_MAP(language)}]({place['map']})"
    return f"{place['rank']}. " + " · ".join([f"**{literal(place['name'])}**", *facts, link])


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
