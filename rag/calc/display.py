"""Writes numbers and sums back to the asker."""

import re
from decimal import Context, Decimal
from fractions import Fraction

MOST_EXACT_DIGITS = 120
ROUNDED_DIGITS = 12


def is_shown_exactly(value: Fraction) -> bool:
    return Fraction(_decimal(value, MOST_EXACT_DIGITS)) == value


def show_number(value: Fraction, *, exact: bool = True) -> str:
    if exact and is_shown_exactly(value):
        number = _decimal(value, MOST_EXACT_DIGITS)
    else:
        whole_digits = _decimal(value, 1).adjusted() + 1
        # Keeps the cents of a large amount.
        digits = max(ROUNDED_DIGITS, whole_digits + 4) if whole_digits <= 30 else ROUNDED_DIGITS
        number = _decimal(value, digits)
    return f"{number:f}" if abs(number.adjusted()) < MOST_EXACT_DIGITS else f"{number:e}"


def show_sum(tokens: list[str]) -> str:
    """With signs that Markdown leaves alone."""
    text = ""
    for before, token in zip(["(", *tokens], tokens, strict=False):
        binary = token in ("+", "-", "*", "/", "mod") and re.search(r"[\d)%!]$|pi", before)
        sign = {"*": "×", "/": "÷", "sqrt": "√", "cbrt": "∛", "log": "log ", "ln": "ln "}
        text += f" {sign.get(token, token)} " if binary else sign.get(token, token)
    return re.sub(r"^\(([^()]*)\)$", r"\1", re.sub(r"(?<![a-z] )\(([\d.]+)\)", r"\1", text))


def _decimal(value: Fraction, digits: int) -> Decimal:
    context = Context(prec=digits)
    return context.normalize(context.divide(Decimal(value.numerator), Decimal(value.denominator)))
