"""The whole search, with the real local models."""

from dataclasses import dataclass, replace

import pytest

from citedesk.settings import Settings
from citedesk.wiring.search import build_searcher
from rag.exchange import Question, Turn
from rag.models.encoders import MULTILINGUAL_EMBEDDER
from rag.passage import Passage

ENGLISH_DOCS = {
    "2fa.md": "# Two-factor authentication\n\n"
    "## How to enable 2FA\n\nOpen Security, click Enable 2FA and scan the code.\n\n"
    "## How to disable 2FA\n\nYou can turn off 2FA at any time: click Disable 2FA.",
    "delete.md": "# Delete a site\n\nOpen the Danger zone and click the red button.",
    "api.md": "# Sites API\n\n## DELETE /api/sites\n\nDeletes a site. Delete a site with care.",
    "billing.md": "# Billing\n\nWe accept cards and PayPal. Invoices are sent monthly.",
}


@dataclass
class Approved:
    answers: list

    def revision(self):
        return str(len(self.answers))

    def passages(self, question):
        return self.answers


@pytest.fixture
def searcher(indexed_sample, sample_index):
    return build_searcher(indexed_sample, sample_index)


def find(searcher, *messages):
    *earlier, text = messages
    return searcher.search(Question(text, tuple(Turn("user", said) for said in earlier)), text)


def answer(searcher, *messages):
    """The text that is quoted first, or None when the question is declined."""
    found = find(searcher, *messages)
    return found.excerpt.parts[0][1] if found.excerpt.answers and not found.off_topic else None


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["how do I turn on 2FA?"], "5. Save your recovery codes"),
        (["how do I turn off 2FA?"], "Turn off two-factor"),
        (["hi there! how do I request a refnud? thanks"], "print the return label"),
        (["error 500-12"], "Reload the page"),
        (["I get PAY-409 when paying"], "sent twice"),
        (["환불은 며칠 이내인가요?"], "7일 이내"),
        (["PAY-402 오류가 떠요"], "Your bank refused"),
        (["how do I get a refund?", "what about gift cards?"], "cannot be refunded"),
        (["how do I turn on 2FA?", "and how do I cancel my order?"], "Cancel order"),
        (["how do I turn on 2FA?", "what about the warranty?"], "2-year"),
        (["배송비 얼마예요?", "제주도는요?"], "제주"),
    ],
)
def test_the_right_section_is_quoted(searcher, messages, expected):
    assert expected in (answer(searcher, *messages) or "declined")


@pytest.mark.parametrize(
    "messages",
    [
        ["Do you support SSO?"],
        ["is there a student discount?"],
        ["error 500-13"],
        ["how do I get a refund?", "what about bitcoin?"],
        ["학생 할인 있어요?"],
    ],
)
def test_a_gap_in_the_docs_is_declined_but_not_off_topic(searcher, messages):
    found = find(searcher, *messages)
    assert (found.excerpt.answers, found.off_topic) == (False, False)


@pytest.mark.parametrize(
    "text", ["what's the weather today?", "who is the president of France", "오늘 서울 날씨 어때?"]
)
def test_general_knowledge_is_off_topic(searcher, text):
    found = find(searcher, text)
    assert found.off_topic and not found.related


def test_close_articles_are_suggested_once_each(searcher):
    related = [passage.doc_id for passage in find(searcher, "can I get a partial refund?").related]
    assert related[0] == "refunds.md" and len(set(related)) == len(related) == 3
    assert find(searcher, "Do you support SSO?").related == ()


def test_one_near_article_brings_the_next_two(searcher):
    found = find(searcher, "how do I turn on 2FA?")
    assert tuple(passage.doc_id for passage in found.related) == found.doc_ids[:3]


def test_strictness_moves_the_threshold(sample_index):
    question = "how do I turn on 2FA?"
    confidence = find(build_searcher(Settings(), sample_index), question).excerpt.confidence
    for threshold, answers in ((confidence, True), (1, False)):
        excerpt = find(
            build_searcher(Settings(threshold=threshold), sample_index), question
        ).excerpt
        assert (excerpt.answers, excerpt.sure) == (answers, answers)


def test_an_approved_answer_wins_only_its_own_question(indexed_sample, sample_index):
    asked = "How many days do I have to ask for a refund?"
    approved = Passage(
        "approved", "approved/1", "Approved by staff", "It is now 14 days.", (asked,)
    )
    searcher = build_searcher(indexed_sample, sample_index, Approved([approved]))
    found = find(searcher, "how long do I have to request a refund")
    assert found.excerpt.answers and found.excerpt.parts == ((approved, approved.text),)
    assert "Gift cards" in answer(searcher, "which items cannot be refunded?")


def test_an_approved_answer_does_not_serve_its_opposite(indexed_sample, sample_index):
    approved = Passage("approved", "1", "Approved", "Press Start.", ("how do I turn on 2FA?",))
    searcher = build_searcher(indexed_sample, sample_index, Approved([approved]))
    assert answer(searcher, "how do I turn on 2FA?") == "Press Start."
    assert "Turn off" in answer(searcher, "how do I turn off 2FA?")


def test_the_rewrite_keeps_only_what_is_asked(searcher):
    question = Question("My aunt loves tea and visits on Sunday. Can I send a gift card?")
    assert searcher.rewrite(question, [question.text]) == "Can I send a gift card?"
    assert searcher.rewrite(question, [question.text, "Can I send a gift card?"]) is None
    assert searcher.rewrite(Question("Can I send a gift card?"), []) is None


def test_passages_outside_the_index_are_judged(searcher):
    texts = ["Bananas are rich in potassium.", "Mount Everest is 8,849 metres high."]
    pages = [Passage("web", str(n), "Page", text) for n, text in enumerate(texts)]
    excerpt = searcher.judge(Question("How high is Mount Everest?"), pages)
    assert excerpt.answers and excerpt.parts == ((pages[1], texts[1]),)
    assert not searcher.judge(Question("Who wrote Hamlet?"), pages).answers
    assert searcher.judge(Question("Who wrote Hamlet?"), []) is None


def test_a_passage_has_the_neighbours_of_its_own_article(searcher, sample_index):
    first, second, third, *_ = next(
        sample_index.view().document(*key)
        for key in sample_index.view().documents()
        if key[1] == "refunds.md"
    )
    question = Question("refund")
    assert searcher.neighbours(question, first) == (None, second)
    assert searcher.neighbours(question, second) == (first, third)
    assert searcher.neighbours(question, replace(second, text="Since edited.")) == (None, None)


def test_english_docs(index_pages):
    searcher = build_searcher(Settings(), index_pages(ENGLISH_DOCS))
    assert "Enable 2FA" in answer(searcher, "how do I turn on 2FA?")
    assert "Disable 2FA" in answer(searcher, "how do I deactivate 2FA?")
    assert "Danger zone" in answer(searcher, "how do I delete a site?")
    assert "with care" in answer(searcher, "which API endpoint deletes a site?")
    korean = find(searcher, "결제는 어떻게 하나요?")
    assert (korean.ask_in, korean.hits) == ("en", ())
    assert "PayPal" in answer(searcher, "결제는 어떻게 하나요?", "and do you accept PayPal?")


def test_a_multilingual_encoder_lets_english_docs_answer_korean(index_pages, monkeypatch):
    monkeypatch.setenv("CITEDESK_EMBEDDING_MODEL", MULTILINGUAL_EMBEDDER)
    searcher = build_searcher(Settings(), index_pages(ENGLISH_DOCS))
    assert "PayPal" in answer(searcher, "페이팔이나 카드로 결제할 수 있나요?")


def test_the_world_clock_is_not_the_time_zone_setting(index_pages):
    page = "# Change your time zone\n\nReports use your time zone. Pick another under Settings."
    searcher = build_searcher(Settings(), index_pages({"zone.md": page, **ENGLISH_DOCS}))
    assert find(searcher, "what time is it in Tokyo right now?").off_topic
    assert "Settings" in answer(searcher, "which time zone are my reports in?")


def test_each_part_of_a_two_part_question_is_answered(searcher):
    found = find(searcher, "how do I turn off 2FA? and how do I cancel my order?")
    quoted = " ".join(text for _, text in found.excerpt.parts)
    assert found.excerpt.answers and "Turn off two-factor" in quoted and "Cancel order" in quoted
    assert len({hit.doc_id for hit in found.hits[:2]}) == 2


@pytest.mark.parametrize(
    ("page", "covered", "uncovered"),
    [
        (
            "You can ask for a refund within 41 days of delivery.",
            "how many days do I have to ask for a refund?",
            "do you ship to Canada?",
        ),
        ("교환은 배송 완료 후 41일 안에 신청하세요.", "교환은 며칠 안에 해요?", "쿠폰 있어요?"),
    ],
)
def test_a_help_center_of_one_page(index_pages, page, covered, uncovered):
    searcher = build_searcher(Settings(), index_pages({"only.md": page}))
    assert "41" in (answer(searcher, covered) or "declined")
    assert answer(searcher, uncovered) is None


def test_a_vendors_page_is_for_those_who_name_the_vendor(index_pages):
    pages = {
        "goals.md": "# Goals\n\nTo count clicks on a button, give the button a goal's class name.",
        "sitely-integration.md": "# Sitely\n\n## Count button clicks\n\nOpen the Sitely editor.",
    }
    searcher = build_searcher(Settings(), index_pages(pages | ENGLISH_DOCS))
    assert find(searcher, "how do I count clicks on a button?").doc_ids[0] == "goals.md"
    assert "sitely" in find(searcher, "how do I count button clicks in sitely?").doc_ids[0]
