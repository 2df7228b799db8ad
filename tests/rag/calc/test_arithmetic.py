import operator
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.calc.arithmetic import calculate
from rag.text.facts.numerals import value_of


def result(text):
    return calculate(text).text.split()[-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", "0.3"),
        ("2 + 3 * 4", "14"),
        ("2(3+4)", "14"),
        ("2^3^2", "512"),
        ("-2**2", "-4"),
        ("2**-1", "0.5"),
        ("1 / 3 * 3", "1"),
        ("10 % 3", "1"),
        ("99999999999999999999 + 1", "100000000000000000000"),
        ("1,234,567.89 + 1", "1234568.89"),
        ("1 000 000 / 4", "250000"),
        ("$19.99 x 3", "59.97"),
        ("１２＋３", "15"),
        ("12% of 250", "30"),
        ("200 + 10%", "220"),
        ("200 - 10% - 10%", "162"),
        ("10% + 5% + 1%", "0.16"),
        ("20 percent off 45 dollars", "36"),
        ("15 is what percent of 60", "25"),
        ("two hundred divided by eight", "25"),
        ("hi, what's one point five times twenty-two?", "33"),
        ("1/2 divided by 1/4", "2"),
        ("two and a half times 4", "10"),
        ("subtract 3 from 10", "7"),
        ("the difference between 10 and 4", "6"),
        ("the average of 2, 4 and 9", "5"),
        ("square root of 1.21", "1.1"),
        ("cube root of -8", "-2"),
        ("what is 5!", "120"),
        ("what is 500-1000", "-500"),
        ("1000-999-1", "0"),
        ("calculate 24/7*7", "24"),
        ("3 곱하기 4", "12"),
        ("이백 나누기 팔은 얼마예요?", "25"),
        ("100에서 30을 빼면?", "70"),
        ("3만 5천원의 10%는?", "3500"),
        ("둘 더하기 셋", "5"),
        ("2의 10승 계산해 주세요", "1024"),
    ],
)
def test_a_sum_is_exact(text, expected):
    assert calculate(text).text.endswith(f" = {expected}")


def test_the_reply_repeats_the_sum_and_marks_rounding():
    assert calculate("(1+2)*3").text == "(1 + 2) × 3 = 9"
    assert calculate("2/3").text == "2 ÷ 3 ≈ 0.666666666667"
    assert calculate("sqrt(2)").text == "√2 ≈ 1.41421356237"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        *((text, "zero_division") for text in ("1/0", "5 mod 0", "0^-1", "7 나누기 0", "1/(2-2)")),
        *((text, "undefined") for text in ("sqrt(-1)", "log 0", "what is 1.5!", "(-4)^0.5")),
        ("9**9**9**9", "too_large"),
        ("1e999999999 + 1", "too_large"),
        ("0.1^999999999999", "too_large"),
        ("what is 99999999 factorial", "too_large"),
        ("(" * 200 + "1+1" + ")" * 200, "too_large"),
        ("*".join(["9^999"] * 100), "too_large"),
    ],
)
def test_a_sum_with_no_result_names_its_problem(text, problem):
    assert calculate(text).problem == problem


@pytest.mark.parametrize(
    "text",
    [
        *("error 500-12", "404", "-5", "15%", "42!", "2FA + SSO", "v1.2-3", "3.1.4", "24/7", "1 +"),
        *("2024-01-05", "1/2/2024", "010-1234-5678", "1-800-555-1234", "555-1234", "0x1F"),
        *("(415) 555-1234", "+1 415 555 1234", "192.168.0.1/24", "1+1 행사", "1,5 + 2,5"),
        *("2+2 and how do I get a refund?", "__import__('os').getpid() + 1", "1+" * 600 + "1"),
    ],
)
def test_what_only_looks_like_a_sum_is_left_alone(text):
    assert calculate(text) is None


SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
NUMBERS = st.decimals(0, 10**6, places=2).map(lambda number: (f"{number:,}", Fraction(number)))


def _joined(left, sign, right):
    value = None
    if left[1] is not None and right[1] is not None and (sign != "/" or right[1]):
        value = SIGNS[sign](left[1], right[1])
    return f"({left[0]} {sign} {right[0]})", value


def _sums(operands):
    return st.builds(_joined, operands, st.sampled_from(sorted(SIGNS)), operands)


@given(_sums(st.recursive(NUMBERS, _sums, max_leaves=8)))
def test_any_sum_agrees_with_fractions(sum_):
    text, value = sum_
    if value is None:
        assert calculate(text).problem == "zero_division"
    else:
        tolerance = abs(value) / 10**11 if "≈" in calculate(text).text else 0
        assert abs(Fraction(Decimal(result(text))) - value) <= tolerance


@given(st.lists(st.tuples(st.sampled_from("+-*"), st.integers(1, 99)), min_size=1, max_size=9))
def test_words_and_symbols_agree(steps):
    def spelled(words):
        return "7" + "".join(f" {words['+-*'.index(sign)]} {number}" for sign, number in steps)

    spellings = ("+-*", ("plus", "minus", "times"), ("더하기", "빼기", "곱하기"))
    assert len({result(spelled(words)) for words in spellings}) == 1


@given(st.integers(1, 10**12 - 1))
def test_any_korean_number_is_read(number):
    def group(value):
        places = zip(f"{value:04}", ("천", "백", "십", ""), strict=True)
        return "".join("영일이삼사오육칠팔구"[int(d)] + step for d, step in places if d != "0")

    groups = ((number // 10**8, "억"), (number // 10**4 % 10**4, "만"), (number % 10**4, ""))
    assert value_of("".join(group(value) + scale for value, scale in groups if value)) == number


PIECES = [
    *"0129.,+-*/^%!() ex",
    *("999999", "1e308", "sqrt", "log", "ln", "pi", " of ", "half", " point ", "hundred", "½"),
    *("one ", "million ", "third", "곱하기", "만", "조", "의 ", "제곱", "٣", "k", "mod", "add "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text())
def test_any_text_gives_a_result_a_problem_or_nothing(text):
    sum_ = calculate(text)
    assert sum_ is None or bool(sum_.text) != bool(sum_.problem)
