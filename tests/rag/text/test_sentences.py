import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.sentences import cut_clauses, cut_sentences, split_sentences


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


@pytest.mark.parametrize(
    ("prose", "pieces"),
    [
        ("It is\nfree.\nAsk us! ", ["It is\nfree.\n", "Ask us! "]),
        ("Do this:\n1. Sign in.\n2. Pay", ["Do this:\n1. Sign in.\n", "2. Pay"]),
        ("**Free.** It costs 0. Really?", ["**Free.** ", "It costs 0. ", "Really?"]),
        ("Cards, etc. are fine. [1]", ["Cards, etc. are fine. [1]"]),
        ("", []),
    ],
)
def test_prose_is_cut_after_each_sentence(prose, pieces):
    assert cut_sentences(prose) == pieces


def test_a_sentence_in_chat_may_begin_in_lower_case():
    assert cut_sentences("I paid. can i cancel?", any_case=True) == ["I paid. ", "can i cancel?"]


def test_clauses_end_at_any_pause():
    assert cut_clauses("Hi, sign-in fails - why?!") == ["Hi, ", "sign-in fails - ", "why?!"]


WORDS = [
    "Pay",
    "now",
    "환불",
    " ",
    " ",
    ". ",
    "!",
    "。",
    "- ",
    "1. ",
    "2. ",
    "|",
    "[1]",
    "> ",
    "**",
]
lines = st.lists(st.sampled_from([*WORDS, "`a. B` "])).map("".join)


def letters(text):
    return re.sub(r"[\W\d_]", "", text)


@given(st.lists(st.sampled_from([*WORDS, "\n", "`", "```"])).map("".join), st.booleans())
def test_the_pieces_join_to_the_prose(prose, any_case):
    pieces = cut_sentences(prose, any_case=any_case)
    assert "".join(pieces) == prose
    assert all(pieces)


@given(st.lists(st.tuples(lines, st.sampled_from(["{}\n", "{}\n\n", "```sh\nrun {}\n```\n"]))))
def test_no_word_is_lost_repeated_or_moved_and_code_stays_whole(blocks):
    found = split_sentences("".join(form.format(line) for line, form in blocks), marks=True)
    written = [f"run {line}".strip() if "run" in form else line for line, form in blocks]
    assert letters("".join(sentence.text for sentence in found)) == letters("".join(written))
    code = [sentence.text for sentence in found if sentence.is_code and "run" in sentence.text]
    assert code == [line for line in written if "run" in line]


@given(st.lists(st.tuples(st.sampled_from(["Pay now", "환불됩니다"]), st.integers(1, 9))))
def test_each_mark_stays_with_its_sentence(claims):
    for form in ("{} [{}]. ", "{}.[{}] ", "- {} [{}]\n"):
        text = "".join(form.format(*claim) for claim in claims)
        assert [cited for _, cited in split(text)] == [(n,) for _, n in claims]
