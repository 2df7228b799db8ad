import re

from hypothesis import given
from hypothesis import strategies as st

from ingestion.chunking import TARGET_CHARACTERS, split
from ingestion.sources.base import Document

URL = "https://help.example.com/guide"


def cut(text, url=URL):
    return split("docs", Document("guide.md", "Guide", text, url))


def test_a_passage_is_a_section_under_its_heading_path():
    passages = cut(
        "# Guide\nIntro.\n## Billing\n### Refunds & **fees**\nSeven days.\n## Team\nInvite."
    )
    assert [(p.headings, p.text, p.url, p.position) for p in passages] == [
        ((), "Intro.", URL, 0),
        (("Billing", "Refunds & fees"), "Seven days.", f"{URL}#refunds--fees", 1),
        (("Team",), "Invite.", f"{URL}#team", 2),
    ]


def test_anchors_are_given_numbered_or_inherited():
    text = "## A {#own}\nx\n### No link {#}\nx\n## Setup\nx\n## Setup\nx\n## 환불 안내\nx"
    anchors = [passage.url.partition("#")[2] for passage in cut(text)]
    assert anchors == ["own", "own", "setup", "setup-1", "환불-안내"]


def test_an_unpublished_document_has_no_links():
    assert cut("## A\ntext", url="")[0].url == ""


def test_a_comment_in_code_is_no_heading():
    code = "```sh\n# install\n\nmake\n```"
    assert [passage.text for passage in cut(code)] == [code]


def test_steps_stay_whole_with_the_sentence_before_them():
    steps = "\n\n".join(f"{n}. {'Click the next button. ' * 8}".strip() for n in range(1, 8))
    passages = cut(f"{'Some history. ' * 60}\n\nTo set it up:\n\n{steps}")
    assert passages[-1].text == f"To set it up:\n\n{steps}"


def test_a_long_table_repeats_its_header():
    header = "| Plan | Price |\n| --- | --- |"
    rows = [f"| plan {n} | ${n} |" for n in range(400)]
    passages = cut("\n".join([header, *rows]))
    assert len(passages) > 1
    assert all(passage.text.startswith(header) for passage in passages)
    assert [row for passage in passages for row in passage.text.split("\n")[2:]] == rows


def test_long_code_repeats_its_fences():
    lines = [f"    call({n})" for n in range(400)]
    passages = cut("\n".join(["```python", *lines, "```"]))
    assert len(passages) > 1
    assert all(re.fullmatch(r"```python\n[^`]+\n```", passage.text) for passage in passages)
    assert [line for passage in passages for line in passage.text.split("\n")[1:-1]] == lines


def test_a_long_list_is_cut_between_items():
    passages = cut("\n".join(f"{n}. Step\n   - detail {n}" for n in range(1, 300)))
    assert len(passages) > 1
    assert all(re.fullmatch(r"(?s)\d+\. Step.*detail \d+", passage.text) for passage in passages)


LINES = ["", "- ", "  - ", "1. ", "| a | b |", "| - | - |", "| ", "```", "   ```", "> ", "    "]


@given(
    st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from([0, 0, 1, 40, 700])), max_size=12)
)
def test_no_word_is_lost_and_no_passage_is_huge(lines):
    text = "\n".join(
        start + " ".join(f"w{row}x{n}" for n in range(0 if "`" in start else count))
        for row, (start, count) in enumerate(lines)
    )
    passages = cut(text)
    kept = {word for passage in passages for word in re.findall(r"w\d+x\d+", passage.text)}
    assert kept == set(re.findall(r"w\d+x\d+", text))
    assert all(0 < len(passage.text) <= 4 * TARGET_CHARACTERS for passage in passages)
