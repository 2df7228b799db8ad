import pytest

from rag.text.markdown import plain
from rag.text.stopwords import question_terms
from rag.text.terms import terms


@pytest.mark.parametrize(
    "spellings",
    [
        ("E-1042", "e_1042", "E1042"),
        ("log-in", "login"),
        ("refunds", "Refunded"),
        ("1,000", "1000"),
        ("café", "cafe"),
        ("max\\_retries", "maxRetries"),
    ],
)
def test_spellings_of_one_thing_share_their_first_term(spellings):
    assert len({terms(spelling)[0] for spelling in spellings}) == 1


def test_numbers_with_marks_stay_apart():
    assert "15" not in terms("1.5")
    assert terms("500-12")[0] != terms("500-13")[0]


def test_korean_is_matched_by_pairs_of_characters():
    assert terms("환불은 2FA를") == ["환불", "불은", "2fa", "를"]


def test_a_question_loses_its_question_words_and_endings():
    assert question_terms("How do I get my refund?") == ["refund"]
    assert question_terms("환불은 어떻게 하나요?") == ["환불"]


def test_marks_and_link_targets_are_not_words():
    text = "- Open **[Settings](https://example.com/a_(b))** and run `init`"
    assert plain(text) == "Open Settings and run init"
    assert "exampl" not in terms(text)
