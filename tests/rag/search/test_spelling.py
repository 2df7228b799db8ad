import pytest

from rag.search.keywords import TermCounts
from rag.search.spelling import mend


@pytest.fixture
def mended(sample_index, encoders):
    view, is_word = sample_index.view(), encoders.reranker(multilingual=False).knows
    return lambda text: mend(text, view, TermCounts(view, ()), is_word)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("reset my pasword", "reset my password"),
        ("Refnud please", "refund please"),
        ("is the warrenty valid", "is the warranty valid"),
        ("two-factor authentcation", "two-factor authentication"),
    ],
)
def test_a_slip_becomes_the_word_of_the_docs(mended, typed, meant):
    assert mended(typed) == meant


@pytest.mark.parametrize(
    "text", ["do you sell a settle", "does it work with Kettly", "run `refnud`", "see refnud.com"]
)
def test_real_words_names_and_code_are_left_alone(mended, text):
    assert mended(text) == text
