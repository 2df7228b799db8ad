"""Works a sum in exact fractions. Only roots and logarithms are rounded."""

import math
import re
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Literal

from rag.calc.display import is_shown_exactly, show_number, show_sum
from rag.calc.wording import to_symbols

LONGEST_SUM = 1000
DEEPEST_NESTING = 50
MOST_DIGITS = 1000
_MOST_BITS = math.ceil(MOST_DIGITS * math.log2(10))
_LARGEST_FACTORIAL = 449
_PRECISE = Context(prec=60)
_PI = Fraction("3.14159265358979323846264338327950288")

_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?|[a-z]+|\S")
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "mod": 2, "^": 4}
_PREFIXES = {"-": 3, "+": 3, "sqrt": 4, "cbrt": 4, "log": 4, "ln": 4}
_DIGIT_OR_NUMBER_WORD = re.compile(
    r"[\d¼-¾]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twe|thir|fif|forty|zero"
    r"|hundred|thousand|illion|half|\bpi\b|더하|빼기|곱하|나누|제곱|루트",
    re.IGNORECASE,
)

Problem = Literal["zero_division", "too_large", "undefined"]


@dataclass(frozen=True, slots=True)
class Calculation:
    text: str = ""
    """Such as "12% × 250 = 30"; empty when there is a problem."""
    problem: Problem | None = None


class _NotASumError(Exception):
    pass


class _RefusedError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem: Problem = problem


@dataclass(frozen=True, slots=True)
class _Operation:
    sign: str
    operands: tuple["_Operation | str", ...]


def calculate(text: str) -> Calculation | None:
    """None unless the whole message is a sum."""
    if len(text) > LONGEST_SUM or not _DIGIT_OR_NUMBER_WORD.search(text):
        return None
    tokens = _TOKEN.findall(to_symbols(text))
    try:
        tree = _parse(tokens)
        worker = _Worker()
        value = worker.value(tree)
    except _NotASumError:
        return None
    except _RefusedError as refusal:
        return Calculation(problem=refusal.problem)
    except ZeroDivisionError:
        return Calculation(problem="zero_division")
    sign = "=" if worker.exact and is_shown_exactly(value) else "≈"
    return Calculation(f"{show_sum(tokens)} {sign} {show_number(value, exact=worker.exact)}")


def _parse(tokens: list[str]) -> _Operation | str:
    signs = {*_BINDING, *_PREFIXES, "!"}
    # A number alone, signed or as a percentage, asks for nothing.
    if not any(token in signs for token in tokens[tokens[:1] in (["+"], ["-"]) :]):
        raise _NotASumError
    if any(token not in {*signs, *"()%", "pi"} and not token[0].isdecimal() for token in tokens):
        raise _NotASumError
    stack = tokens[::-1]
    tree = _expression(stack, 0, 0)
    if stack:
        raise _NotASumError
    return tree


def _expression(stack: list[str], binding: int, depth: int) -> _Operation | str:
    if depth > DEEPEST_NESTING:
        raise _RefusedError("too_large")
    left = _operand(stack, depth)
    while stack and (stack[-1] in ("%", "!") or _BINDING.get(stack[-1], -1) >= binding):
        sign = stack.pop()
        if sign in _BINDING:
            right = _expression(stack, _BINDING[sign] + (sign != "^"), depth + 1)
            left = _Operation(sign, (left, right))
        else:
            left = _Operation(sign, (left,))
    return left


def _operand(stack: list[str], depth: int) -> _Operation | str:
    token = stack.pop() if stack else ")"
    if token in _PREFIXES:
        return _Operation(token, (_expression(stack, _PREFIXES[token], depth + 1),))
    if token == "(":
        inner = _expression(stack, 0, depth + 1)
        if stack and stack.pop() == ")":
            return inner
    elif token == "pi" or token[0].isdecimal():
        return token
    raise _NotASumError


class _Worker:
    def __init__(self) -> None:
        self.exact = True

    def value(self, node: _Operation | str) -> Fraction:
        # A long chain such as 1 + 2 + 3 leans left, and is walked without recursion.
        chain = []
        while isinstance(node, _Operation):
            chain.append(node)
            node = node.operands[0]
        value = self._number(node)
        for operation in reversed(chain):
            sign, right = operation.sign, operation.operands[1:]
            if not right:
                value = _bounded(self._unary(sign, value))
                continue
            operand = self.value(right[0])
            # As on a pocket calculator, 200 + 10% is 220; but 10% + 5% is 15%.
            if sign in "+-" and _is_percentage(right[0]) and not _is_percentage(operation):
                operand *= value
            value = _bounded(self._binary(sign, value, operand))
        return value

    def _number(self, token: str) -> Fraction:
        if token == "pi":
            self.exact = False
            return _PI
        if abs(int(token.partition("e")[2] or 0)) > MOST_DIGITS:
            raise _RefusedError("too_large")
        return _bounded(Fraction(token))

    def _binary(self, sign: str, left: Fraction, right: Fraction) -> Fraction:
        if sign in ("+", "-"):
            return left + right if sign == "+" else left - right
        if sign == "^":
            return self._power(left, right)
        return left * right if sign == "*" else left / right if sign == "/" else left % right

    def _unary(self, sign: str, value: Fraction) -> Fraction:
        if sign in ("sqrt", "cbrt"):
            return self._power(value, Fraction(1, 2 if sign == "sqrt" else 3))
        if sign in ("log", "ln"):
            if value <= 0:
                raise _RefusedError("undefined")
            number = _precise(value)
            result = Fraction(_PRECISE.log10(number) if sign == "log" else _PRECISE.ln(number))
            self.exact &= result.denominator == 1
            return result
        if sign == "!":
            if value < 0 or value.denominator != 1:
                raise _RefusedError("undefined")
            return Fraction(math.factorial(min(int(value), _LARGEST_FACTORIAL + 1)))
        return value / {"+": 1, "-": -1, "%": 100}[sign]

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if base == 0:
            return base ** ((exponent > 0) - (exponent < 0))
        if base < 0:
            if exponent.denominator % 2 == 0:
                raise _RefusedError("undefined")
            return self._power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        if abs(Fraction(_PRECISE.log10(_precise(base))) * exponent) > MOST_DIGITS:
            raise _RefusedError("too_large")
        if exponent.denominator == 1 and (_bits(base) - 1) * abs(exponent) <= _MOST_BITS:
            return base**exponent.numerator
        result = _PRECISE.power(_precise(base), _precise(exponent))
        rounded = Fraction(Context(prec=30).plus(result))
        small = max(abs(exponent.numerator), exponent.denominator) <= 20
        if small and rounded**exponent.denominator == base**exponent.numerator:
            return rounded
        self.exact = False
        return Fraction(result)


def _is_percentage(node: _Operation | str) -> bool:
    """Also a sum that starts with one."""
    while isinstance(node, _Operation) and node.sign in ("+", "-"):
        node = node.operands[0]
    return isinstance(node, _Operation) and node.sign == "%"


def _precise(value: Fraction) -> Decimal:
    return _PRECISE.divide(Decimal(value.numerator), Decimal(value.denominator))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Fraction) -> Fraction:
    if abs(value) >= 10**MOST_DIGITS or _bits(value) > 3 * _MOST_BITS:
        raise _RefusedError("too_large")
    return value
