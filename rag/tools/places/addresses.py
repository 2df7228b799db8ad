"""An address as a path of parts, from the widest area to the house number."""

import re
import unicodedata
from functools import lru_cache

Address = tuple[str, ...]

_WORD = re.compile(r"\w+(?:-\d+)?")
_HANGUL = re.compile("[가-힣]")
_BRACKETS = re.compile(r"\(([^)]*)\)")
_HOUSE_NUMBER = re.compile(r"(\d+\w?(?:-\d+)?)\s+(.+)")
_CITY = re.compile(r"(..+?)(?:특별자치시|특별자치도|특별시|광역시|시|군|구|도)")
_PROVINCES = {
    "충북": "충청북도",
    "충남": "충청남도",
    "전북": "전라북도",
    "전남": "전라남도",
    "경북": "경상북도",
    "경남": "경상남도",
}
_RENAMED = {"전라북도": "전북특별자치도", "강원도": "강원특별자치도", "제주도": "제주특별자치도"}
_SHORT_FORMS = {
    "st": "street",
    "rd": "road",
    "ave": "avenue",
    "blvd": "boulevard",
    "ln": "lane",
    "dr": "drive",
    "sq": "square",
}
STREET_WORDS = frozenset({*_SHORT_FORMS.values(), "way", "north", "south", "east", "west", "new"})


def is_korean(text: str) -> bool:
    return bool(_HANGUL.search(text))


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    return [_SHORT_FORMS.get(word, word).removesuffix("-0") for word in _WORD.findall(plain)]


def parse(address: str) -> list[Address]:
    """A Korean road address that names its neighbourhood in brackets has a second path."""
    if not is_korean(address):
        return [_parse_western(address)] if address.strip() else []
    parts = _BRACKETS.sub(" ", address).replace(",", " ").split()
    path = tuple(_RENAMED.get(part, part) for part in parts)
    named = [inside.split(",")[0].strip() for inside in _BRACKETS.findall(address)]
    area = area_of(path)
    extra = [(*area, name) for name in named if name.endswith(("동", "가", "리")) and area]
    return [path, *extra] if path else []


def _parse_western(address: str) -> Address:
    first, *wider = [part.strip() for part in re.split("[,\n]", address) if part.strip()] or [""]
    numbered = _HOUSE_NUMBER.fullmatch(first)
    return (*reversed(wider), *((numbered[2], numbered[1]) if numbered else (first,)))


def area_of(path: Address) -> Address:
    """The path above the street, or above the neighbourhood of a lot number."""
    if not is_korean(path[0] if path else ""):
        return path[: -2 if path and path[-1][:1].isdigit() else -1]
    numbers = [depth for depth, part in enumerate(path) if part[:1].isdigit()]
    return path[: max(numbers[0] - 1, 0)] if numbers else path


def label(path: Address) -> str:
    if is_korean(path[0]):
        return " ".join(path)
    if len(path) > 1 and path[-1][:1].isdigit():
        path = (*path[:-2], f"{path[-1]} {path[-2]}")
    return ", ".join(reversed(path))


@lru_cache(maxsize=4096)
def names_of(part: str) -> frozenset[str]:
    """The words by which people name this part: 울산광역시 is also 울산 and 울산시."""
    names = set(words(part))
    if city := _CITY.fullmatch(part):
        names |= {city[1], city[1] + part[-1]}
    for short, full in _PROVINCES.items():
        if names & {short, full}:
            names |= {short, full}
    return frozenset(names)
