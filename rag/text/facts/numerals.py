"""Numbers as people write them: 1,000, "two hundred and five", "1.5 million", "3만 5천"."""

import re
from fractions import Fraction

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "mn": 10**6, "bn": 10**9}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}

_SINO_DIGITS = dict(zip("영일이삼사오육칠팔구零一二三四五六七八九", [*range(10)] * 2, strict=True))
_SINO_STEPS = {"십": 10, "백": 100, "천": 1000, "十": 10, "百": 100, "千": 1000}
_SINO_SCALES = {"만": 10**4, "억": 10**8, "조": 10**12, "万": 10**4, "亿": 10**8, "億": 10**8}
_NATIVE = {
    **{"한": 1, "하나": 1, "두": 2, "둘": 2, "세": 3, "셋": 3, "네": 4, "넷": 4, "다섯": 5},
    **{"여섯": 6, "일곱": 7, "여덟": 8, "아홉": 9, "열": 10, "스무": 20, "스물": 20, "서른": 30},
}

DIGITS = r"(?<!\d)(?:\d{1,3}(?:,\d{3}){1,40}(?!\d)|\d{1,200}+)(?:\.\d{1,200}+)?"
DIGITS_WITH_SCALE = rf"{DIGITS}(?:(?:{'|'.join(_SHORT_SCALES)})\b)?"
_ONES = "|".join(_BELOW_TWENTY.split()[:10])
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{_ONES})\b)?|{'|'.join(_WORDS)})\b"
_LEAD = rf"(?:{_SMALL}|{DIGITS}|an?\b)"
_HUNDREDS = rf"{_LEAD}[- ]hundred\b(?: (?:and )?{_SMALL})?"
_GROUP = rf"(?:{_HUNDREDS}|{_LEAD})[- ]?(?:{'|'.join(_SCALES)})\b"
ENGLISH = (
    rf"\b(?:{_GROUP}(?: {_GROUP}){{0,3}}(?: (?:and )?(?:{_HUNDREDS}|{_SMALL}))?"
    rf"|{_HUNDREDS}|{_SMALL})(?: point(?: (?:{_ONES})\b){{1,20}})?"
)
"""In lower case, with at least one number word."""
NATIVE = f"(?:{'|'.join(_NATIVE)}){{1,2}}"
SINO = "[영일이삼사오육칠팔구십백천만억조]"
_SINO_SIZE = "[십백천만억万亿億千]"
SINO_WITH_DIGITS = (
    rf"{DIGITS}{_SINO_SIZE}{{1,3}}(?: ?{DIGITS}{_SINO_SIZE}{{1,3}}){{0,5}}(?:{DIGITS})?"
)


def value_of(numeral: str) -> Fraction:
    """Reads what the patterns above match, and Korean or Chinese number words."""
    if re.fullmatch(DIGITS, numeral):
        return _digits(numeral)
    if re.search("[a-z]", numeral):
        return _english(numeral)
    if words := re.findall("|".join(_NATIVE), numeral):
        return Fraction(sum(_NATIVE[word] for word in words))
    return _sino(numeral)


def _digits(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _english(numeral: str) -> Fraction:
    whole, _, decimals = numeral.partition(" point ")
    total = group = Fraction(0)
    for token in re.findall(rf"{DIGITS}|[a-z]+", whole):
        if scale := _SCALES.get(token) or _SHORT_SCALES.get(token):
            total, group = total + group * scale, Fraction(0)
        elif token == "hundred":
            group *= 100
        elif token != "and":
            group += _digits(token) if token[0].isdigit() else _WORDS.get(token, 1)
    return total + group + Fraction("0." + "".join(str(_WORDS[d]) for d in decimals.split()))


def _sino(numeral: str) -> Fraction:
    total = group = digit = Fraction(0)
    for token in re.findall(rf"{DIGITS}|\S", numeral):
        if token in _SINO_SCALES:
            total += ((group + digit) or 1) * _SINO_SCALES[token]
            group = digit = Fraction(0)
        elif token in _SINO_STEPS:
            group, digit = group + (digit or 1) * _SINO_STEPS[token], Fraction(0)
        else:
            digit = Fraction(_SINO_DIGITS[token]) if token in _SINO_DIGITS else _digits(token)
    return total + group + digit
