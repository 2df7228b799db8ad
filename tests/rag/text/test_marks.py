import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.passage import Passage
from rag.quotation import quotation
from rag.text.marks import cited_numbers, without_marks


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("One [2]. Two [1][2].", [2, 1]),
        ("[1, 3] [4-6] [^7] 【8】", [1, 3, 4, 5, 6, 7, 8]),
        ("`a[1]` \\[2\\] [3](https://example.com) https://example.com/?a[4]=b [2024]", []),
        ("```\nrows[1]\n```\n\n[2]", [2]),
    ],
)
def test_marks_are_found_outside_code_and_links(text, numbers):
    assert cited_numbers(text) == numbers


def test_marks_go_with_the_space_before_them():
    assert without_marks("It takes 7 days  [1][2]. See `a[1]`.") == "It takes 7 days. See `a[1]`."


def quoted(*texts):
    return quotation([(Passage("docs", "a.md", "A", text), text) for text in texts])


def test_steps_tables_and_code_keep_their_layout_in_a_quotation():
    text, citations = quoted("1. Open:\n\n   ```yaml\n   a:\n     b: 1\n   ```", "| a |\n|---|")
    assert text == (
        "> 1. Open:\n>\n>    ```yaml\n>    a:\n>      b: 1\n>    ```\n\n[1]\n\n"
        "> | a |\n> |---|\n\n[2]"
    )
    assert [citation.n for citation in citations] == [1, 2]


def test_a_sentence_wrapped_in_the_source_is_joined():
    text, _ = quoted("You can ask for a refund within seven days of\nthe delivery.")
    assert text == "> You can ask for a refund within seven days of the delivery. [1]"


PIECES = ["[7]", "[1, 9]", "word", " ", "\n", "\n\n", "```", "`", "| a |", "1. ", "    "]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_passages_own_brackets_never_become_marks(text):
    assert cited_numbers(quoted(f"Text {text}")[0]) == [1]
