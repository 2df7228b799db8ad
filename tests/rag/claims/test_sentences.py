import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.claims.sentences import split_sentences


def split(text):
    return [(sentence.text, sentence.cited) for sentence in split_sentences(text, marks=True)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Pay $2.50 [1]. Wait. [2][3] Go", [("Pay $2.50.", (1,)), ("Wait.", (2, 3)), ("Go", ())]),
        (
            "7일입니다[1].수수료는 없습니다[2].",
            [("7일입니다.", (1,)), ("수수료는 없습니다.", (2,))],
        ),
        ("七天。[1]免费。", [("七天。", (1,)), ("免费。", ())]),
        ("Use a card, e.g. Visa.", [("Use a card, e.g. Visa.", ())]),
        ("Choose plan B. Then pay.", [("Choose plan B. Then pay.", ())]),
        ("> 1. Sign in\n> - Pay\n\n[1]", [("Sign in", ()), ("Pay", (1,))]),
        ("Steps: 1. Sign in 2. Pay", [("Steps:", ()), ("Sign in", ()), ("Pay", ())]),
        ("Free has 1. Pro has 2. Ask", [("Free has 1.", ()), ("Pro has 2.", ()), ("Ask", ())]),
        ("Read `a[0]. B` [1].", [("Read `a[0]. B`.", (1,))]),
        ("| A. B | 5 |\n|---|---|", [("| A. B | 5 |", ())]),
        ("```\nrun a[1]\nStop. Now\n```\n[2]", [("run a[1]\nStop. Now", (2,))]),
    ],
)
def test_sentences_and_their_marks(text, sentences):
    assert split(text) == sentences


PIECES = [
    "Pay",
    "now",
    "환불",
    " ",
    " ",
    ". ",
    "!",
    "。",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "2. ",
    "|",
    "`",
]


@given(st.lists(st.sampled_from([*PIECES, "[1]", "> ", "**"])).map("".join))
def test_no_word_is_lost_repeated_or_moved(text):
    def letters(text):
        return re.sub(r"[\W\d_]", "", text)

    kept = "".join(sentence for sentence, _ in split(text))
    fence_lines = re.search("```", text)
    assert fence_lines or letters(kept) == letters(text)


@given(st.lists(st.tuples(st.sampled_from(["Pay now", "환불됩니다"]), st.integers(1, 9))))
def test_each_mark_stays_with_its_sentence(claims):
    for form in ("{} [{}]. ", "{}.[{}] ", "- {} [{}]\n"):
        text = "".join(form.format(*claim) for claim in claims)
        assert [cited for _, cited in split(text)] == [(n,) for _, n in claims]
