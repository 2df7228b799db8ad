from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.models.encoders import MULTILINGUAL_EMBEDDER
from rag.passage import Passage
from rag.quiz.cards import GAP, cards_of
from rag.quiz.classify import classify
from rag.quiz.request import asks_to_stop, requested_topic
from rag.quiz.rules import Deck, assess
from rag.quiz.state import IDLE_SECONDS, Quiz, running, with_quiz

RULE = "You can request a refund within 7 days of delivery. The item must be unused."
REFUNDS = Passage("docs", "refunds.md", "Refunds", RULE, ("Time limit",))
TABLE = Passage("docs", "ship.md", "Shipping", "| Method | Cost |\n|---|---|\n| Express | $12 |")
STEPS = Passage("docs", "2fa.md", "2FA", "1. Sign in and open **Settings**.\n2. Scan the QR code.")


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("quiz me on refunds", "refunds"),
        ("Could you quiz me about gift cards, please?", "gift cards"),
        ("quiz me on", ""),
        ("환불에 대해 퀴즈 내줘", "환불"),
        ("배송 정책 모의 면접 해 주세요", "배송 정책"),
        ("Why won't the app quiz me on new words?", None),
        ("퀴즈 이벤트는 언제 하나요?", None),
    ],
)
def test_requests(text, topic):
    assert requested_topic(text) == topic


def test_stopping():
    assert all(map(asks_to_stop, ["stop", "End the quiz.", "그만", "퀴즈 그만할게요"]))
    assert not any(map(asks_to_stop, ["Cancel", "stop the order first", "주문을 중단합니다"]))


def test_a_quiz_left_alone_lapses():
    memory = with_quiz({}, Quiz("refunds", "en", updated=0))
    assert running(memory, IDLE_SECONDS).topic == "refunds"
    assert running(memory, IDLE_SECONDS + 1) is None


@pytest.mark.parametrize(
    "line",
    ["**Wrong or expired card details**", "Then go to **Your account settings**.", "It is at 30."],
)
def test_a_gap_needs_a_sentence_around_it(line):
    assert all(card.is_open for card in cards_of(Passage("docs", "a.md", "Billing", line)))


def test_an_untitled_page_is_asked_about_by_its_name():
    assert cards_of(Passage("docs", "refunds.md", "", RULE))[0].prompt == "refunds.md"


@pytest.mark.parametrize("kind", ["answer", "dont_know"])
def test_no_card_is_asked_twice(kind):
    rest_of_section = replace(REFUNDS, text=f"{RULE} Keep the receipt.", position=1)
    quiz = Quiz("refunds", "en", updated=0)
    deck = Deck(quiz, [REFUNDS, rest_of_section])
    asked = [deck.opening().question]
    asked.append(deck.respond(kind, "no idea").question)
    while not deck.is_spent:
        asked.append(deck.respond("answer", "soon").question)
    assert len(asked) == len(set(asked)) == 3


def test_cards_come_from_figures_names_and_tables():
    facts = [c for p in (REFUNDS, STEPS, TABLE) for c in cards_of(p) if not c.is_open]
    assert [(card.prompt, card.answer) for card in facts] == [
        (f"You can request a refund within {GAP} days of delivery.", "7"),
        (f"Sign in and open {GAP}.", "Settings"),
        ("Express → Cost", "$12"),
    ]


@pytest.mark.parametrize(
    ("passage", "card", "reply", "verdict"),
    [
        (REFUNDS, 0, "Within 7 days, if it is unused", "right"),
        (REFUNDS, 0, "Within 30 days of delivery, if the item is unused", "wrong"),
        (REFUNDS, 0, "It must be unused", "partly"),
        (REFUNDS, 0, "about a week", "unclear"),
        (REFUNDS, 1, "7일", "right"),
        (REFUNDS, 1, "17", "wrong"),
        (STEPS, 1, "settings", "right"),
        (TABLE, 1, "12 dollars", "right"),
    ],
)
def test_assessment(passage, card, reply, verdict):
    assert assess(cards_of(passage)[card], reply) == verdict


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("7 days?", "answer"),
        ("Not sure, maybe 14 days", "answer"),
        ("They have about a week after the parcel arrives", "answer"),
        ("I'd check with a manager and then send the money back", "answer"),
        ("수령 후 일주일 안에 신청해야 합니다", "answer"),
        ("What do you mean?", "clarify"),
        ("Which refund do you mean, the 30 day one?", "clarify"),
        ("That question is really vague", "clarify"),
        ("질문이 무슨 뜻인지 모르겠어요", "clarify"),
        ("좀 더 구체적으로 말씀해 주세요", "clarify"),
        ("I don't know", "dont_know"),
        ("I don't know the refund time limit", "dont_know"),
        ("We haven't been taught this so far", "dont_know"),
        ("잘 모르겠어요", "dont_know"),
        ("그건 너무 어렵네요", "dont_know"),
    ],
)
def test_classification(encoders, reply, kind):
    question = "What is the time limit for a refund?"
    assert classify(reply, question, RULE, lambda: encoders.embedder(MULTILINGUAL_EMBEDDER)) == kind


@given(
    st.text("ab 7.,|*`-\n가[]()", min_size=1),
    st.lists(st.sampled_from(["answer", "clarify", "dont_know"]), max_size=5),
)
def test_any_passage_and_any_replies_end_in_a_cited_summary(text, kinds):
    quiz = Quiz("topic", "en", updated=0)
    deck = Deck(quiz, [Passage("docs", "a.md", "Title", f"a{text}"), TABLE])
    quiz.question = deck.opening().question
    for kind in kinds:
        quiz.question = deck.respond(kind, text).question
        assert quiz.question
    summary = deck.summary(text)
    assert all(f"[{citation.n}]" in summary.remark for citation in summary.citations)
    assert summary.citations
