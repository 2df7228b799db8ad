"""How far a retraction and its pick reach, with the real local models."""

from dataclasses import dataclass, field

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.search import build_searcher
from rag.exchange import Question
from rag.search.results import Lesson

ENGLISH = {
    "refund.md": "# Refunds\n\nYou can get a refund within 30 days of delivery. "
    "Refunds go back to the original card.",
    "other.md": "# Shipping\n\nStandard shipping takes three to five days.",
}
KOREAN = {
    "refund.md": "# 환불 안내\n\n상품 수령 후 30일 이내에 환불을 신청할 수 있습니다. "
    "환불은 결제한 카드로 처리됩니다.",
    "other.md": "# 배송 기간\n\n일반 배송은 영업일 기준 3~5일이 걸립니다.",
}


@dataclass
class Store:
    taught: list = field(default_factory=list)

    def passages(self, question):
        return []

    def lessons(self):
        return self.taught


@pytest.mark.parametrize(
    ("pages", "retracted", "reworded", "another"),
    [
        (
            ENGLISH,
            "How many days do I have to ask for a refund?",
            ["What's the deadline for refunding an order?", "can i get a refund after 3 weeks"],
            "Which card does my refund go back to?",
        ),
        (
            KOREAN,
            "환불은 며칠 이내에 신청할 수 있나요?",
            ["환불 신청 기한이 어떻게 되나요?", "언제까지 환불 가능해요?"],
            "환불은 결제한 카드로 되나요?",
        ),
    ],
    ids=["en", "ko"],
)
def test_a_bar_and_its_pick_reach_whatever_would_get_the_same_sentence(
    index_pages, pages, retracted, reworded, another
):
    index, store = index_pages(pages), Store()
    searcher = build_searcher(load_settings(), index, store)

    def given(text):
        found = searcher.search(Question(text), text)
        return found.excerpt.parts[0][0].doc_id if found.answers else None

    assert {given(text) for text in reworded} == {"refund.md"}
    [wrong] = index.view().document("docs", "refund.md")
    store.taught.append(Lesson(retracted, "", False, "docs", "refund.md", wrong.digest))
    assert "refund.md" not in map(given, reworded)
    store.taught.append(Lesson(retracted, "", True, "docs", "other.md", ""))
    assert {given(text) for text in reworded} == {"other.md"}
    assert given(another) == "refund.md"
    if pages is ENGLISH:
        # Retracted as beside the point, it is still right for its own question.
        [right] = index.view().document("docs", "other.md")
        beside = "How much does standard shipping cost?"
        store.taught[:] = [Lesson(beside, "", False, "docs", "other.md", right.digest)]
        assert given("How many days does standard shipping take?") == "other.md"
