"""Unsure, the bot offers articles; it does not say that it found nothing, or say it twice."""

import pytest

from rag.passage import Passage
from rag.text.catalogue import Wording, say

TEXT = (
    "**Tip: Hurry**\nSales end soon.\n\nA refund takes **7 days**. " + "It goes to your card. " * 9
)
REFUNDS = Passage("docs", "refunds.md", "Refunds", TEXT, url="https://help.example/r")


@pytest.fixture
def unsure(graph_over):
    return graph_over(TEXT, answers=False, related=(REFUNDS,))


@pytest.mark.parametrize(
    ("question", "language"), [("When is my refund paid?", "en"), ("환불은 언제 되나요?", "ko")]
)
async def test_each_article_comes_with_a_line_of_its_text(unsure, question, language):
    reply = await unsure.ask(question)
    lead, line = reply.text.split("\n\n")
    assert (reply.outcome, lead) == ("not_found", say("related", language))
    assert line.startswith("1. **[Refunds](https://help.example/r)**: A refund takes 7 days. It")
    assert line.endswith("card.") and len(line) < 210
    assert reply.to_json()["related"][0]["doc_id"] == "refunds.md"


async def test_the_operators_notice_stands_below_the_articles(unsure):
    unsure.answerer.parts.wording = Wording(replaced={"not_found": {"en": "Write to us."}})
    reply = await unsure.ask("When is my refund paid?")
    assert reply.text.startswith(say("related", "en"))
    assert reply.text.endswith("\n\nIf that does not help: Write to us.")


@pytest.mark.parametrize(
    "message", ["that didn't help", "none of those help", "and when is it paid?", "I paid by card"]
)
async def test_the_same_articles_are_not_offered_again(unsure, message):
    first = await unsure.ask(question := "When is my refund paid?")
    again = await unsure.ask(message, question, first.text, memory=first.memory, in_thread=True)
    assert (again.outcome, again.related, again.excerpts) == ("clarify", (), ())
