"""The numbers of a text with their units, so that "7 days", "seven days" and "7일" are equal."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from rag.text.decoding import folded
from rag.text.facts.dates import Moment, take_moments
from rag.text.facts.numerals import DIGITS_WITH_SCALE, ENGLISH, NATIVE, SINO_WITH_DIGITS, value_of
from rag.text.facts.units import SIZES, UNIT
from rag.text.facts.words import is_filler
from rag.text.language import detect_language

_PARTICLE = r"(?![가-힣])|이[내상하후전며고]|[입간안은는을를에의이가도만까부씩동째으]"
_NUMBER = re.compile(
    rf"(?:(?P<currency>[$€£₩¥]|\b(?:usd|eur|gbp|krw|jpy)) ?)?(?P<numeral>{SINO_WITH_DIGITS}"
    rf"|{ENGLISH}"
    rf"|(?<![가-힣]){NATIVE}(?= ?(?:시간|달|주|개|번|명|회)(?:{_PARTICLE}))"
    rf"|(?<![가-힣])(?!만일|일일|오일|[일이사구]원|이일)[일이삼사오육칠팔구십백천만]{{1,8}}"
    rf"(?= ?(?:개월|퍼센트)|(?<![일이사구]) ?[일년](?:{_PARTICLE})"
    rf"|(?<=[십백천만]) ?원(?:{_PARTICLE}))"
    rf"|[一二三四五六七八九十百千]{{1,6}}(?=天|日間|个月|小时|時間)|(?<![a-z]){DIGITS_WITH_SCALE})"
)
_LINK_TO_NEXT = re.compile(r" ?(?:[-–—~/]|to|or|and|through|에서|또는) ?")
_BEFORE_UNIT = re.compile(
    r"\)?\+?(?:st|nd|rd|th)?[ -]?(?:\(\d+\) )?(?:or (?:more|fewer|less) )?"
    r"(?:(?:business|working|calendar|full|whole|consecutive|additional|extra|more|free)[ -]){0,2}"
)
_NOUN = re.compile(r"[ -]([a-z]{3,})| ?([개번명회])")
_LIST_NUMBER = re.compile(r"^[ \t>#*]*(?:\d{1,3}\.|\(?\d\d?\))\** ", re.MULTILINE)
_POINTER = re.compile(
    r"\b(?:steps?|passages?|sources?|documents?|options?|methods?|excerpts?|questions?) #?\d\d?"
    r"(?:(?:,? and|,? or|,| ?[-&]| to) ?\d\d?)*\b(?![.,]\d| ?%)|\d\d? ?(?:단계|번째)|\(\d\d?\)"
)
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[*\\`]|(?<![a-z])_|_(?![a-z])", ""),
        (r"[^\S\n]+", " "),
        (r"(?<![\w.])\.(?=\d)", "0."),
        (r"(?<=\d)(?=[a-z]{3,}\b)|(?<=\d)(?=x\d)|(?<=\dx)(?=\d)", " "),
        (r"\bhalf an hour\b", "30 minutes"),
        (r"\b(?:a )?fortnight\b", "14 days"),
        (
            r"\b(within|after|takes?|lasts?|up to) an? (?=minute|hour|day|week|month|year)",
            r"\1 one ",
        ),
        # A stage of life is no figure.
        (r"\b(?:your|their|his|her) (?:early |mid |late )?\d0s(?: (?:or|and) \d0s)?\b", ""),
        (r"\bdozen\b", "twelve"),
        (r"\btwice\b", "two times"),
        ("일주일", "7일"),
        ("이틀", "2일"),
        ("사흘", "3일"),
        ("나흘", "4일"),
        ("닷새", "5일"),
        ("열흘", "10일"),
        ("보름", "15일"),
        (r"하루(?= ?(?:이내|안에|만에|뒤|후))", "1일"),
    )
]
_DECIMAL_COMMA_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt", "ru", "uk")


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction
    unit: str | None = None
    text: str = field(default="", compare=False)
    noun: str = field(default="", compare=False)
    """What is counted, where that is not a known unit."""
    spelled: bool = field(default=False, compare=False)

    @property
    def measure(self) -> tuple[str | None, Fraction]:
        """Equal for one week and 7 days."""
        dimension, size = SIZES.get(self.unit or "", (self.unit, 1))
        return dimension, self.value * size

    @property
    def kind(self) -> str:
        """Equal for amounts of the same thing; empty for a bare number."""
        return self.measure[0] or self.noun


class Amounts(NamedTuple):
    quantities: list[Quantity]
    moments: list[Moment]
    text: str
    """As it was read: in lower case, without emphasis or numbering, with idioms as numbers."""


def _normalised(text: str) -> str:
    text = re.sub(r"(?<=\d)([¼-¾])", r" \1", text)
    text = folded(text).replace("’", "'")
    text = re.sub(r"(?<=\d)M\b", " million", text)
    text = _LIST_NUMBER.sub("", text).lower()
    if re.search(r"\d[.,]\d", text) and detect_language(text) in _DECIMAL_COMMA_LANGUAGES:
        text = re.sub(
            r"(?<=\d),(?=\d\d?(?!\d))", ".", re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", ",", text)
        )
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return text


def read_amounts(markdown: str) -> Amounts:
    """ "Step 2" and "passage 3" state no amount."""
    normalised = _normalised(markdown)
    moments, text = take_moments(_POINTER.sub(" ; ", normalised))
    found: list[Quantity] = []
    next_start = len(text)
    for match in reversed(list(_NUMBER.finditer(text))):
        quantity = _quantity(match)
        # In "3 to 5 days", 3 has the unit of 5.
        linked = found and _LINK_TO_NEXT.fullmatch(text, match.end(), next_start)
        if linked and not quantity.unit:
            quantity = replace(quantity, unit=found[-1].unit, noun=found[-1].noun)
        found.append(quantity)
        next_start = match.start()
    return Amounts(found[::-1], moments, normalised)


def _quantity(match: re.Match[str]) -> Quantity:
    text, end, value = match.string, match.end(), value_of(match["numeral"])
    gap = _BEFORE_UNIT.match(text, end)
    named = UNIT.match(match["currency"] or "") or UNIT.match(text, gap.end() if gap else end)
    unit = named.lastgroup if named else None
    if unit == "year" and 1900 <= value <= 2200:
        unit = None
    noun = ""
    if not unit and (word := _NOUN.match(text, end)) and not is_filler(word[1] or word[2]):
        noun, end = (word[1] or word[2]).removesuffix("s"), word.end()
    elif named and not match["currency"]:
        end = named.end()
    spelled = not re.search(r"\d", match["numeral"])
    return Quantity(value, unit, text[match.start() : end], noun, spelled)
