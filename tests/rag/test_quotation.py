import pytest

from rag.passage import Passage
from rag.quotation import quotation

LONG = "Parcels go by boat on the first Monday of each month."


@pytest.mark.parametrize(
    ("heading", "text", "excerpt", "is_shown"),
    [
        ("Do you deliver?", f"Yes. {LONG}", "", True),
        ("Do you deliver?", f"**Plan:** Pro\n\nNo, but ask. {LONG}", "", True),
        ("섬에도 배송되나요", f"네, 됩니다. {LONG}", "", True),
        ("How much?", "$4.50", "", True),
        ("When?", LONG, "", False),
        ("When?", f"No parcel is late. {LONG}", "", False),
        ("Delivery", "Yes.", "", False),
        ("Do you deliver?", f"{LONG} On Sundays? No.", "No.", False),
    ],
)
def test_an_answer_that_leans_on_its_question_is_shown_below_it(heading, text, excerpt, is_shown):
    parts = [(Passage("docs", "faq", "FAQ", text, (heading,)), excerpt or text)]
    reply, [citation] = quotation(parts)
    bare, _ = quotation(parts, with_questions=False)
    assert reply == f"> **{heading}**\n>\n" * is_shown + bare
    assert citation.quote == (excerpt or text) and heading not in bare
