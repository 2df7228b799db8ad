import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.facts.amounts import read_amounts
from rag.text.facts.literals import take_literals
from rag.text.facts.statements import Statement, split_statements
from rag.text.facts.words import NEGATION, content_stems, words_of


@given(st.integers(1, 9999), st.integers(1, 9999))
def test_korean_large_numbers_are_read(high, low):
    [amount] = read_amounts(f"{high}만{low}원").quantities
    assert (amount.value, amount.unit) == (high * 10_000 + low, "won")


def test_an_amount_knows_what_it_counts():
    quantities = read_amounts("2k pages for USD 5, or 3 with a card").quantities
    assert [(q.value, q.kind) for q in quantities] == [(2000, "page"), (5, "dollars"), (3, "")]


def test_figures_are_the_same_in_every_language():
    english = Statement("For one week from March 4, 2025, at 6 pm.")
    assert english.figures.keys() == Statement("2025년 3월 4일 18시부터 7일 동안").figures.keys()
    assert len(english.figures) == 4


def test_literals_are_sorted_by_kind_and_leave_no_amount():
    literals, rest = take_literals("On E-1042 run `sync 2`, edit a.toml or see https://a.io/3.")
    assert literals == (["https://a.io/3"], ["sync 2", "a.toml"], ["E-1042"])
    assert read_amounts(rest).quantities == []


@pytest.mark.parametrize(
    "text", ["We can’t.", "It is unavailable", "환불불가", "안 됩니다", "안돼요"]
)
def test_a_negation_is_found(text):
    assert NEGATION.search(text)


@pytest.mark.parametrize(
    "text", ["Note the notice", "안내합니다", "잘못 보냈어요", "카드 아니면 현금"]
)
def test_a_look_alike_is_no_negation(text):
    assert not NEGATION.search(text)


def test_stems_drop_endings_and_filler_but_no_negation():
    words = words_of("It's good: we don't ship goods. 비용은 비용이")
    assert content_stems(words) == {"not", "ship", "good", "비용"}


def test_statements_are_unwrapped_and_code_goes_by_line():
    found = split_statements("> Use **[the\n> form](a.md)**. Pay\n\n```\n# Then\nrun it\n```")
    expected = [("Use the form.", False), ("Pay", False), ("# Then", False), ("run it", True)]
    assert [(one.text, one.code) for one in found] == expected
