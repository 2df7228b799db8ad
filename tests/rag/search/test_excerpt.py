from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.passage import Passage
from rag.quotation import LONGEST_REPLY, quotation
from rag.search.excerpt import choose_parts
from rag.search.keywords import Keywords, TermCounts
from rag.search.query import Query

FILLER = "Our teams work hard on this every single day of the year. " * 13


def section(text, *headings, position=0, doc_id="help.md"):
    return Passage("docs", doc_id, "Help", text, headings, position=position)


def ranking_of(question, *passages, page=()):
    """The first is the best by a little. `page` has an article's sections in order."""
    best = [
        SimpleNamespace(
            passage=passage,
            score=-n / 10,
            relevance=-n,
        )
        for n, passage in enumerate(passages)
    ]
    after, before = dict(pairwise(page)), dict(pairwise(reversed(page)))
    return SimpleNamespace(
        query=Query(question),
        keywords=Keywords.of(Query(question), TermCounts(None, [*passages, *page])),
        best=best,
        others=[],
        second_part=None,
        view=SimpleNamespace(neighbours=lambda one: (before.get(one), after.get(one))),
    )


def choose(question, *texts, **options):
    """Each text is an article of its own."""
    passages = [
        section(text, doc_id=f"{n}.md") if isinstance(text, str) else text
        for n, text in enumerate(texts)
    ]
    parts = choose_parts(ranking_of(question, *passages, **options))
    return [text for _, text in parts], quotation(parts)[0]


def test_a_long_passage_is_cut_to_the_sentences_that_matter():
    (part,), reply = choose("gift wrapping", f"{FILLER}{FILLER}Gift wrapping costs $3. {FILLER}")
    assert part.startswith("Gift wrapping costs $3.") and part.endswith(".")
    assert len(reply) <= 710


def test_steps_stay_whole_with_their_lead_in():
    steps = "To descale:\n\n" + "\n".join(f"{n}. Rinse with water again." for n in range(1, 21))
    (part,), reply = choose("descale", f"{FILLER}\n\n{steps}\n\n{FILLER}")
    assert steps in part
    assert len(reply) <= LONGEST_REPLY


def test_code_stays_whole():
    code = "```python\n" + "client.retry(). Again()\n\n" * 20 + "```"
    (part,), _ = choose("client retry", f"{FILLER}\n\n{code}\n\n{FILLER}")
    assert code in part


def test_a_long_table_keeps_its_header_and_the_row_asked_for():
    header = "| Country | Days |\n|---|---|\n"
    rows = [f"| Some other far country {n} | {n} |" for n in range(60)]
    rows[50] = "| Portugal | 4 |"
    (part,), reply = choose("Portugal", header + "\n".join(rows))
    assert part.startswith(header) and "| Portugal | 4 |" in part
    assert set(part.splitlines()[2:]) < set(rows)
    assert len(reply) <= LONGEST_REPLY


def test_a_list_is_not_broken_off_where_it_could_be_whole():
    countries = "We ship to:\n\n" + "\n".join(f"- Far country number {n}" for n in range(36))
    assert choose("where do you ship", f"{countries}\n\n{FILLER}")[0] == [countries]


def test_a_second_article_is_quoted_only_for_a_second_part_of_the_question():
    refunds = section("Refunds take 3 days.", doc_id="refunds.md")
    wrapping = section(f"{FILLER}Gift wrapping costs $3. {FILLER}", doc_id="gifts.md")
    ranking = ranking_of("how long do refunds take and do you wrap gifts", refunds, wrapping)
    assert choose_parts(ranking) == ((refunds, refunds.text),)
    ranking.second_part = ranking_of("do you wrap gifts", wrapping)
    first, second = choose_parts(ranking)
    assert first[0] == refunds and second[1].startswith("Gift wrapping")


def test_another_section_joins_the_quotation_in_the_pages_order_if_it_adds_something():
    time = section("Refunds take 3 days.", "Time", position=1)
    fee = section("A refund has no fee.", "Fees", position=2)
    assert choose("refund fee", fee, time)[1] == "> A refund has no fee. [1]"
    assert choose("refund fee and days", fee, time)[1] == (
        "> **Time**\n>\n> Refunds take 3 days. [1]\n>\n> **Fees**\n>\n> A refund has no fee. [2]"
    )


def test_an_introduction_is_followed_by_the_steps_that_it_announces():
    page = [
        section("We can text you. Here's how to set it up:"),
        section("Open **Alerts**.", "Step 1", position=1),
        section("Enter your number.", "Step 2", position=2),
        section("Texts are free.", "Prices", position=3),
    ]
    assert choose("text alerts", page[0], page[1], page=page)[0] == [one.text for one in page[:3]]
    assert choose("text", page[0])[0] == ["We can text you."]


def test_a_step_is_quoted_with_the_others_or_else_under_its_number():
    page = [
        section("We can text you. Here's how:"),
        section("Open **Alerts**.", "Step 1", position=1),
        section("Enter your number.", "Step 2", position=2),
    ]
    assert choose("number", page[2], page=page)[0] == [one.text for one in page]
    page[1] = section(FILLER * 2, "Step 1", position=1)
    assert choose("number", page[2], page=page)[1] == "> **Step 2**\n>\n> Enter your number. [1]"


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (
            "Open it.\n\nIt looks like this:\n\nThen press the red key.",
            "Open it.\n\nThen press the red key.",
        ),
        ("Open it. It looks like this:\n\nYou will get this message:", "Open it."),
        ("설정을 여세요. 화면은 다음과 같습니다.", "설정을 여세요."),
        ("It looks like this:\n\n```\nA-17\n```", None),
        ("A code looks like this:\n\n`A-17`", None),
        ("There is one rule:\n\nNever wash the base in water.", None),
        ("Here's how:", None),
        ("Open the menu and pick a colour:", "Open the menu and pick a colour"),
    ],
)
def test_nothing_is_announced_that_does_not_follow(text, quoted):
    assert choose("help", text)[0] == [quoted or text]


@pytest.mark.parametrize(
    ("question", "opposite", "asked"),
    [
        ("how do I turn the beep off", "To enable the beep", "To disable the beep"),
        ("how to stop logging myself", "To re-enable logging", "To exclude yourself"),
        ("stop sending me emails", "Turn on notifications", "Turn off notifications"),
        ("I don't want emails anymore", "Turn on notifications", "Turn off notifications"),
        ("I no longer need alerts", "Turn on alerts", "Turn off alerts"),
        ("removing a member", "Adding a member", "Delete a member"),
        ("알림 끄는 방법", "알림 켜기", "알림 끄기"),
        ("계정 연결 해제 방법", "계정 연결하기", "계정 연결 해제하기"),
    ],
)
def test_the_opposite_instruction_never_comes_first(question, opposite, asked):
    wrong, right = section("Press A.", opposite), section("Press B.", asked, position=1)
    assert choose(question, wrong, right)[0] == ["Press B."]
    assert choose(question, f"{opposite}, press A.\n\n{asked}, press B.")[0] == [
        f"{asked}, press B."
    ]


@pytest.mark.parametrize("question", ["why did it stop sending emails", "how do I stop spam"])
def test_not_every_stop_asks_to_turn_something_off(question):
    on, off = section("Press A.", "Turn on"), section("Press B.", "Turn off", position=1)
    assert choose(question, on, off)[0] == ["Press A."]


@pytest.mark.parametrize(
    ("question", "asked", "opposite"),
    [
        ("how do I turn on the beep", "To enable beeps, press A.", "To disable beeps, press B."),
        (
            "문자 알림 켜는 법",
            "문자 알림을 켜려면 A를 누르세요.",
            "문자 알림을 끄려면 B를 누르세요.",
        ),
    ],
)
def test_the_opposite_instruction_is_not_added(question, asked, opposite):
    assert choose(question, f"{asked}\n\n{opposite}")[0] == [asked]


def test_a_section_that_only_undoes_the_answer_is_not_added():
    on = section("To enable beeps, press A.", "Sound")
    off = section("To disable beeps, press B on the kettle.", "Quiet", position=1)
    assert choose("enable kettle beeps", on, off)[0] == [on.text]


@pytest.mark.parametrize("rest", ["Disable your ad blocker first.", "1. Disable beeps.\n2. Wait."])
def test_an_opposite_verb_within_the_instruction_stays(rest):
    text = f"To enable beeps, press A.\n\n{rest}"
    assert choose("how do I enable beeps", text)[0] == [text]


def test_what_has_happened_is_no_instruction():
    text = "To enable it, press A.\n\nTo disable it, press B."
    assert choose("why is it disabled", text)[0] == [text]


sentences = st.lists(st.sampled_from(["refund", "order", "takes", "days"]), min_size=1, max_size=25)
prose = st.lists(sentences.map(lambda words: f"The {' '.join(words)}."), min_size=1, max_size=30)


@given(st.lists(prose.map(" ".join), min_size=1, max_size=4))
def test_prose_always_fits_and_is_quoted_word_for_word(texts):
    parts, reply = choose("refund days", *texts)
    assert len(reply) <= LONGEST_REPLY
    assert parts[0] in texts[0]
    assert all(part and any(part in text for text in texts) for part in parts)
