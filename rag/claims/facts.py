"""The hard part of the claim check: numbers, dates, addresses and commands that a source lacks."""

import re
from fractions import Fraction
from functools import cached_property

from rag.text.facts.amounts import Quantity, read_amounts
from rag.text.facts.dates import Moment, months_named
from rag.text.facts.literals import holds, parts_of, paths_and_chords, squeezed, take_literals
from rag.text.facts.numerals import DIGITS, ORDINALS, value_of
from rag.text.facts.units import units_named
from rag.text.facts.words import NEGATION
from rag.text.links import foreign_links, without_addresses

_ONCE_EVERY = re.compile(
    r"\b(?:an?|per|each|every|single|first|next|last) (minute|hour|day|week|month|year)\b"
    r"|\b(hour|dai|week|month|year|annual)(?:ly)\b|\b(annual)\b|(하루|매일|매주|매월|매달|매년)"
)
_PERIODS = {"dai": "day", "annual": "year", "하루": "day", "매일": "day", "매주": "week"}
_PERIODS |= {"매월": "month", "매달": "month", "매년": "year"}
_PAST_A_LIMIT = re.compile(r"\b(?:past|beyond|over|exceeds?|outside|too)\b|지[나났난]|초과")


class Facts:
    """What a source text states."""

    def __init__(self, text: str) -> None:
        self.text = text
        quantities, moments, self._plain = read_amounts(without_addresses(text))
        for match in _ONCE_EVERY.finditer(self._plain):
            period = match[match.lastindex or 0]
            quantities.append(Quantity(Fraction(1), _PERIODS.get(period, period)))
        self.kinds = {quantity.kind for quantity in quantities} - {""}
        """What it gives any amount of."""
        self._measures = {quantity.measure for quantity in quantities}
        self._bare = {quantity.value for quantity in quantities if not quantity.kind}
        # Also those inside dates, identifiers and fractions.
        self._numbers = {
            *(quantity.value for quantity in quantities),
            *map(value_of, re.findall(DIGITS, self._plain)),
            *(Fraction(n) for word, n in ORDINALS.items() if holds(self._plain, word)),
        }
        self._minutes = {minute for moment in moments for minute in moment.minutes}
        self._dates = {(moment.year, moment.month, moment.day) for moment in moments}
        self._squeezed = squeezed(text)
        self._alphanumeric = re.sub(r"[^a-z0-9.]+|\.(?!\d)|(?<![a-z])v(?=\d)", " ", text.lower())

    @cached_property
    def _units(self) -> set[str | None]:
        return units_named(self._plain)

    def has_code(self, code: str) -> bool:
        return holds(self._squeezed, squeezed(code))

    def has_identifier(self, identifier: str) -> bool:
        parts = re.findall(r"[a-z]+|[\d.]+", re.sub(r"^v(?=\d)", "", identifier.lower()))
        return holds(self._alphanumeric, " ".join(parts))

    def has_quantity(self, wanted: Quantity) -> bool:
        if wanted.unit is None:
            return wanted.value in self._numbers
        in_a_table = wanted.value in self._bare and wanted.unit in self._units
        return in_a_table or wanted.measure in self._measures

    def has_moment(self, wanted: Moment) -> bool:
        if wanted.minutes:
            # "9 to 5pm" gives its first hour as a bare number.
            hours = {at // 60 % 12 or 12 for at in wanted.minutes if self._minutes and not at % 60}
            return bool(wanted.minutes & self._minutes or hours & self._bare)
        if wanted.year and wanted.year not in self._numbers:
            return False
        dates = {(year, day) for year, month, day in self._dates if month == wanted.month}
        if wanted.day is None:
            return bool(dates) or wanted.month in months_named(self._plain)
        years = {year for year, day in dates if day == wanted.day}
        if years and (not wanted.year or years & {None, wanted.year}):
            return True
        # "March 3-5" names its last day as a bare number.
        last_day = rf"\d ?(?:[-–~]|to|and) ?{wanted.day}(?![\d-])"
        return bool(dates and re.search(last_day, self._plain))


def lacking(claim: str, source: Facts, question: Facts) -> list[str]:
    """The claim's facts that the source does not state.

    A fact from the question may be repeated, but of an address only the site's name, and an amount
    only to be denied or compared: "Is it 30 days?" is no evidence for "Yes, it is 30 days."
    """
    known = (source, question)
    literals, prose = take_literals(claim)
    amounts, moments, plain = read_amounts(prose)
    denies = NEGATION.search(plain) or _PAST_A_LIMIT.search(plain)
    compared = {amount.kind for amount in amounts if source.has_quantity(amount)} - {""}

    def is_given(amount: Quantity) -> bool:
        is_counted = bool(amount.unit) or amount.kind in source.kinds
        # "One of the" and "two ways" are a writer's own counting, unless the source counts those.
        if amount.spelled and amount.value <= (1 if is_counted else 12) and not amount.unit:
            return True
        may_repeat = bool(denies) or amount.kind in compared or not is_counted
        return source.has_quantity(amount) or (may_repeat and question.has_quantity(amount))

    # With no part in the source, a path may be a translation.
    paths = [p for p in paths_and_chords(prose) if any(map(source.has_code, parts_of(p)))]
    return [
        *(a for a in foreign_links(claim, [source.text]) if "/" in a or not question.has_code(a)),
        *(part for code in (*literals.code, *paths) for part in _lacking_parts(code, *known)),
        *(i for i in literals.identifiers if not any(f.has_identifier(i) for f in known)),
        *(m.text for m in moments if not any(f.has_moment(m) for f in known)),
        *(amount.text for amount in amounts if not is_given(amount)),
    ]


def lacking_code(block: str, source: Facts) -> list[str]:
    """The lines of a code block that the source does not have. Brackets alone state nothing."""
    lines = (line.strip().rstrip(",;\\ ") for line in block.split("\n"))
    stating = (line for line in lines if re.search(r"\w", line))
    return [part for line in stating for part in _lacking_parts(line, source)]


def _lacking_parts(code: str, *known: Facts) -> list[str]:
    return [part for part in parts_of(code) if not any(facts.has_code(part) for facts in known)]
