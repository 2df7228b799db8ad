import re

from hypothesis import given
from hypothesis import strategies as st

from bots.chat.splitting import FENCE, size, split

words = st.text("ab한😀.", min_size=1, max_size=150)
lines = st.lists(words, min_size=1, max_size=8).map(" ".join)
paragraphs = st.lists(lines | lines.map("> {}".format), min_size=1, max_size=4).map("\n".join)
code = st.lists(lines | st.just(""), max_size=8).map(
    lambda rest: "\n".join([f"{FENCE}py", "x", *rest, FENCE])
)
documents = st.lists(st.tuples(paragraphs | code, st.sampled_from(["\n", "\n\n"])), max_size=6).map(
    lambda blocks: "".join(block + gap for block, gap in blocks)
)


def letters(text):
    return re.sub(r"```(py)?|[\s>]", "", text)


@given(documents, st.integers(40, 400))
def test_parts_fit_have_balanced_fences_and_lose_nothing(text, limit):
    parts = split(text, limit)

    assert all(0 < size(part) <= limit for part in parts)
    assert all(part.count(FENCE) % 2 == 0 for part in parts)
    assert "".join(map(letters, parts)) == letters(text)


@given(documents.filter(bool))
def test_what_fits_is_left_as_it_is(text):
    assert split(text, size(text)) == [text.rstrip()]


def test_code_keeps_its_language_and_indentation_in_every_part():
    body = [f"    line_{number}" for number in range(20)]

    parts = split("\n".join(["```yaml", *body, "```"]), 80)

    assert all(part.startswith("```yaml\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == body


def test_a_long_quoted_line_stays_quoted_and_is_not_cut_inside_a_link():
    links = ["<https://a.example|two words>", "[two words](https://a.example)", "`two words`"]

    parts = split("> " + " ".join(links * 5), 50)

    assert all(line.startswith("> ") for part in parts for line in part.split("\n"))
    assert [sum(part.count(link) for part in parts) for link in links] == [5, 5, 5]


def test_an_entity_is_never_cut():
    assert set(split("&amp;" * 40, 42)) == {"&amp;" * 8}
