"""The hard part of the claim check: numbers, dates, addresses and commands that a source lacks."""

import re
from fractions import Fraction
from functools import cached_property

from rag.claims.dates import Moment, months_named
from rag.claims.literals import bare_address, holds, squeezed, take_addresses, take_literals
from rag.claims.quantities import Quantity, plain, read_amounts
from rag.claims.units import names_unit

_ONCE_EVERY = re.compile(
    r"\b(?:an?|per|each|every|single|first|next|last) (minute|hour|day|week|month|year)\b"
    r"|\b(hour|dai|week|month|year|annual)(?:ly)\b|\b(annual)\b|(하루|매일|매주|매월|매달|매년)"
)
_PERIODS = {"dai": "day", "annual": "year", "하루": "day", "매일": "day", "매주": "week"}
_PERIODS |= {"매월": "month", "매달": "month", "매년": "year"}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_DENIAL = re.compile(
    r"\b(?:no|not|never|cannot|past|beyond|over|exceeds?|outside|too)\b|n't\b|없|않|아[니닙]|불가|지[나났난]|초과"
)


class Facts:
    """What a source text states."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._plain = plain(text)
        self._quantities, self._moments = read_amounts(plain(take_addresses(text)[1]))
        for match in _ONCE_EVERY.finditer(self._plain):
            period = match[match.lastindex or 0]
            self._quantities.append(Quantity(Fraction(1), _PERIODS.get(period, period)))

    @cached_property
    def _squeezed(self) -> str:
        return squeezed(self._text)

    @cached_property
    def _alphanumeric(self) -> str:
        return re.sub(r"[^a-z0-9.]+|\.(?!\d)|(?<![a-z])v(?=\d)", " ", self._text.lower())

    @cached_property
    def _addresses(self) -> set[str]:
        return {bare_address(address) for address in take_addresses(self._text)[0]}

    @cached_property
    def _numbers(self) -> set[Fraction]:
        """Also those inside dates, identifiers and fractions."""
        # 1,500 holds neither 1 nor 500, and 2.5 neither 2 nor 5.
        text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", self._plain)
        parts = re.findall(r"\d{1,200}(?:\.\d{1,200})?", text)
        ordinals = [n for n, word in enumerate(_ORDINALS.split(), 1) if holds(self._plain, word)]
        return {
            *map(Fraction, parts),
            *map(Fraction, ordinals),
            *(q.value for q in self._quantities),
        }

    @cached_property
    def _measures(self) -> set[tuple[str | None, Fraction]]:
        return {quantity.measure for quantity in self._quantities}

    @cached_property
    def _bare(self) -> set[Fraction]:
        return {q.value for q in self._quantities if not q.unit and not q.noun}

    def has_address(self, address: str) -> bool:
        """A site's or a page's address is also given by a link to a part of it."""
        wanted = bare_address(address)
        return any(
            known == wanted or known.startswith((f"{wanted}/", f"{wanted}#", f"{wanted}?"))
            for known in self._addresses
        ) or ("://" not in address and holds(self._squeezed, wanted))

    def has_code(self, code: str) -> bool:
        return holds(self._squeezed, squeezed(code))

    def has_identifier(self, identifier: str) -> bool:
        parts = re.findall(r"[a-z]+|[\d.]+", re.sub(r"^v(?=\d)", "", identifier.lower()))
        return holds(self._alphanumeric, " ".join(parts))

    def has_quantity(self, wanted: Quantity) -> bool:
        if wanted.unit is None:
            return wanted.value in self._numbers
        return wanted.measure in self._measures or (
            wanted.value in self._bare and names_unit(self._plain, wanted.unit)
        )

    def has_moment(self, wanted: Moment) -> bool:
        if wanted.minutes:
            hours = {
                Fraction(minutes // 60 % 12 or 12) for minutes in wanted.minutes if not minutes % 60
            }
            times = [known.minutes for known in self._moments if known.minutes]
            # "9 to 5pm" gives its first hour as a bare number.
            starts_a_range = bool(times and hours & self._bare)
            return starts_a_range or any(wanted.minutes & known for known in times)
        if wanted.year and wanted.year not in self._numbers:
            return False
        same_month = [known for known in self._moments if known.month == wanted.month]
        if wanted.day is None:
            return bool(same_month) or wanted.month in months_named(self._plain)
        if any(
            k.day == wanted.day and (not k.year or wanted.year in (None, k.year))
            for k in same_month
        ):
            return True
        # "March 3-5" names its last day as a bare number.
        return bool(same_month) and bool(
            re.search(rf"\d ?(?:[-–~]|to|and) ?{wanted.day}(?![\d-])", self._plain)
        )

    def counts(self, quantity: Quantity) -> bool:
        """Whether it gives any amount of the same thing."""
        return any(_alike(known, quantity) for known in self._quantities)


def lacking(claim: str, source: Facts, question: Facts | None = None) -> list[str]:
    """The claim's facts that the source does not state.

    A fact from the question may be repeated, but an amount only to be denied or compared:
    "Is it 30 days?" is no evidence for "Yes, it is 30 days."
    """
    known = [source, question] if question else [source]
    addresses, commands, identifiers, prose = take_literals(claim)
    amounts, moments = read_amounts(plain(prose))
    stated = [amount for amount in amounts if source.has_quantity(amount)]

    def is_repeated(amount: Quantity) -> bool:
        compared = _DENIAL.search(prose.lower()) or any(_alike(amount, other) for other in stated)
        harmless = compared or not (amount.unit or source.counts(amount))
        return bool(question and harmless and question.has_quantity(amount))

    return [
        *(a for a in addresses if not any(facts.has_address(a) for facts in known)),
        *(c for c in commands if not any(facts.has_code(c) for facts in known)),
        *(i for i in identifiers if not any(facts.has_identifier(i) for facts in known)),
        *(m.text for m in moments if not any(facts.has_moment(m) for facts in known)),
        *(
            amount.text
            for amount in amounts
            if amount not in stated and _is_a_fact(amount, source) and not is_repeated(amount)
        ),
    ]


def lacking_code(block: str, source: Facts) -> list[str]:
    """The lines of a code block that the source does not have. Brackets alone state nothing."""
    lines = (line.strip().rstrip(",;\\ ") for line in block.split("\n"))
    return [line for line in lines if re.search(r"\w", line) and not source.has_code(line)]


def _is_a_fact(amount: Quantity, source: Facts) -> bool:
    """ "One of the" and "two ways" are a writer's own counting, unless the source counts those."""
    if not amount.spelled or amount.value > 12:
        return True
    return bool(amount.unit) or (amount.value > 1 and source.counts(amount))


def _alike(one: Quantity, other: Quantity) -> bool:
    if one.unit or other.unit:
        return one.measure[0] == other.measure[0]
    return one.noun == other.noun != ""
