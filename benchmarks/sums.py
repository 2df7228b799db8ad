"""The expected value of a worded sum, worked out with none of the product's code.

It picks the numbers and operator words out of the text and ignores the rest, where the product
must parse the whole message.
"""

import math
import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
_VALUES = dict(zip(_SMALL.split(), [*range(20), *range(20, 100, 10)], strict=True))
_VALUES["pi"] = math.pi
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
NUMBER_WORDS = (*_VALUES, *_SCALES)

_PIECE = rf"\d+(?:\.\d+)?|\b(?:{'|'.join(NUMBER_WORDS)})\b|\b(?:{'|'.join(_PARTS)})s?\b"
_NUMBER = re.compile(rf"\d+/\d+|(?:{_PIECE})(?: (?:{_PIECE}))*")
_FORMULAS = {
    (1, "square root"): Decimal.sqrt,
    (1, "factorial"): lambda a: Decimal(math.factorial(int(a))),
    (1, "antilog"): lambda a: 10**a,
    (1, "squared"): lambda a: a**2,
    (1, "cubed"): lambda a: a**3,
    (2, "power"): lambda a, b: a**b,
    (2, "(%|percent) off"): lambda a, b: b - a * b / 100,
    (2, "(%|percent) of .*(%|percent)"): lambda a, b: a * b / 10_000,
    (2, "%|percent"): lambda a, b: a * b / 100,
    (2, "subt?ract .* from"): lambda a, b: b - a,
    (2, "go into"): lambda a, b: b / a,
    (2, "divide|divisible|split"): lambda a, b: a / b,
    (2, "multiply|product|square feet|area"): lambda a, b: a * b,
}
_BETWEEN = {"+": r"\+|plus", "-": "-|minus", "*": r"\*|x|times|of", "/": "/|divided"}


def expected_value(text: str) -> Decimal | None:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    numbers = [_value(number) for number in _NUMBER.findall(text)]
    for (count, words), formula in _FORMULAS.items():
        if len(numbers) == count and re.search(words, text):
            return formula(*numbers)
    if len(numbers) > 1 and re.search(r"\badd\b|sum of", text):
        return sum(numbers, Decimal(0))
    signs = [
        next((sign for sign, words in _BETWEEN.items() if re.search(words, gap)), None)
        for gap in _NUMBER.split(text)[1:-1]
    ]
    if not signs or None in signs:
        return None
    terms = numbers[:1]
    for sign, number in zip(signs, numbers[1:], strict=True):
        if sign in ("*", "/"):
            terms[-1] = terms[-1] * number if sign == "*" else terms[-1] / number
        else:
            terms.append(number if sign == "+" else -number)
    return sum(terms, Decimal(0))


def _value(number: str) -> Decimal:
    if "/" in number:
        above, below = map(Decimal, number.split("/"))
        return above / below
    total = group = Decimal(0)
    for word in number.split():
        if word.removesuffix("s") in _PARTS:
            group = (group or Decimal(1)) / _PARTS[word.removesuffix("s")]
        elif word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
        else:
            group += Decimal(_VALUES.get(word, word))
    return total + group
