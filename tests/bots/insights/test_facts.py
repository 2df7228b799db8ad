from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.insights.facts.check import Revision
from bots.insights.facts.compare import Models
from rag.claims.entailment import Chances
from rag.errors import CitedeskError
from rag.exchange import Citation
from rag.models.encoders import ENGLISH_EMBEDDER
from rag.models.inference import Inference
from rag.passage import Passage
from rag.quotation import quotation
from rag.text.facts.statements import split_statements

REFUND = "You can ask for a refund within 30 days of delivery."
FEE = "Returning a parcel costs $5."
TABLE = "| Plan | Seats | Sites |\n|---|---|---|\n| Solo | 1 | 3 |\n| Team | 10 | 30 |"
CODE = "Run this:\n\n```sh\n# Instal the tool\nshop login --region eu\n```"

CHANGED = [
    (REFUND, REFUND.replace("30", "14")),
    (REFUND, REFUND.replace("days", "hours")),
    (REFUND, REFUND.replace("can", "can't")),
    (REFUND, REFUND.replace("delivery", "purchase")),
    (REFUND, REFUND.replace(".", ", except for sale items.")),
    (REFUND, "Refunds are available for 14 days after your parcel arrives."),
    (REFUND, f"{REFUND} Refunds are no longer offered."),
    (f"{REFUND} {FEE}", REFUND),
    (FEE, FEE.replace("$", "€")),
    ("Gift cards are now refundable.", "Gift cards are not refundable."),
    ("Gift cards are refundable.", "Gift cards are non-refundable."),
    ("Gift cards are refundable.", "Gift cards are nonrefundable."),
    ("Shipping takes 3 business days.", "Shipping takes 3 calendar days."),
    ("Shipping takes three to five days.", "Shipping takes three to six days."),
    ("We answer from 9am to 5pm.", "We answer from 9am to 6pm."),
    ("The sale ends on 3 June 2026.", "The sale ends on 3 July 2026."),
    ("Plans are billed monthly.", "Plans are billed yearly."),
    ("Backups are turned on by default.", "Backups are turned off by default."),
    ("A receipt is required.", "A receipt is optional."),
    ("Only owners can delete a shop.", "Only admins can delete a shop."),
    ("All plans include exports.", "Some plans include exports."),
    ("Our servers are in Germany.", "Our servers are in France."),
    ("Open **Billing** and press Save.", "Open **Payments** and press Save."),
    ("Click the gear icon.", "Click the pencil icon."),
    ("Export your orders as CSV.", "Export your orders as TSV."),
    ("We take Visa, Amex and PayPal.", "We take Visa and PayPal."),
    ("Write to help@shop.example.", "Write to care@shop.example."),
    ("Run `shop sync` first.", "Run `shop sync --all` first."),
    ("Error E-1042 means that the card expired.", "Error E-1043 means that the card expired."),
    ("Set the limit to at least 5.", "Set the limit to at most 5."),
    ("The kettle is made of steel.", "The kettle is made of plastic."),
    ("Plans renew automatically.", "Plans must be renewed by hand."),
    ("Your data is locked when the trial ends.", "Your data is deleted when the trial ends."),
    ("- Tents\n- Goods\n- Boots", "- Tents\n- Boots"),
    ("공개 게시판에 남겨 주세요.", "비공개 게시판에 남겨 주세요."),
    ("- Tents\n- Stoves\n- Boots", "- Tents\n- Boots"),
    (TABLE, TABLE.replace("| 10 | 30 |", "| 30 | 10 |")),
    (CODE, CODE.replace("eu", "us")),
    (
        "환불은 수령 후 7일 이내에 신청할 수 있습니다.",
        "환불은 수령 후 14일 이내에 신청할 수 있습니다.",
    ),
    ("개봉한 상품도 환불할 수 있습니다.", "개봉한 상품도 환불할 수 없습니다."),
    ("주말에도 배송이 가능합니다.", "주말에도 배송이 불가능합니다."),
    ("반품 배송비는 무료입니다.", "반품 배송비는 유료입니다."),
    ("반품 배송비는 고객이 부담합니다.", "반품 배송비는 회사가 부담합니다."),
]
HARMLESS = [
    (REFUND.replace("refund", "refnud"), REFUND),
    (REFUND.replace("days", "dyas"), REFUND),
    ("Gift cards are nto refundable.", "Gift cards are not refundable."),
    ("Our servers are in Germny.", "Our servers are in Germany."),
    (REFUND, REFUND.replace("30", "thirty")),
    (REFUND, REFUND.replace("30 days", "**30 days**")),
    (REFUND, REFUND.replace("ask for", "request")),
    (REFUND, REFUND.replace(" within", "\nwithin")),
    (REFUND, "Within 30 days of delivery, refunds may be requested."),
    (REFUND, "Customers have 30 days from delivery to get their money back."),
    (REFUND, f"Good news! {REFUND} Exchanges take 5 days."),
    (f"{REFUND} {FEE}", f"{FEE}\n\n{REFUND}"),
    (f"{REFUND} Learn more in our guide. Thanks!", REFUND),
    (f"{REFUND} We do not charge a fee.", f"{REFUND[:-1]}, and we do not charge a fee."),
    (f"{REFUND[:-1]}, and we do not charge a fee.", f"{REFUND} We don't charge a fee."),
    ("Shipping takes 14 days.", "Shipping takes two weeks."),
    ("The limit is 1,000 orders.", "The limit is 1000 orders."),
    ("We answer from 9am to 5pm.", "We answer from 09:00 to 17:00."),
    ("Exports are not available on Solo.", "Exports are unavailable on Solo."),
    ("A receipt is not required.", "A receipt is optional."),
    ("Click the button to delete your shop.", "Press the button to remove your shop."),
    ("Log in to your Mossbird account.", "Sign in to your account."),
    ("Simply open the menu, then pick a colour.", "Open the menu and choose a color."),
    ("Use [the form](https://a.example/old).", "Use [the form](https://a.example/new)."),
    ("1. Open the box.\n2. Scan the label.", "- Open the box\n- Scan the label"),
    (TABLE, TABLE + "\n| Firm | 99 | 300 |"),
    (CODE, CODE.replace("Instal ", "Install ")),
    ("환불은 7일 이내에 신청할 수 있읍니다.", "환불은 7일 이내에 신청할 수 있습니다."),
    ("환불은 7일 이내에 신청할 수 있습니다.", "환불 신청은 7일 이내에 가능합니다."),
    ("비용은 SSO를 포함합니다.", "비용에는 SSO가 포함됩니다."),
    ("배송비는 3,000원입니다.", "배송비는 3천 원이에요."),
]


def passage(text, doc_id="refunds.md", heading="Terms", title="Refunds"):
    return Passage("docs", doc_id, title, text, (heading,))


@pytest.fixture(scope="module")
def changes(encoders):
    embed = cache(encoders.embedder(ENGLISH_EMBEDDER).embed_query)
    models = Models(lambda a, b: float(embed(a) @ embed(b)), Inference(encoders.store))

    def check(old, *new, answer=None, quote=None):
        cited = passage(old)
        candidates = [passage(one) if isinstance(one, str) else one for one in new]
        revision = Revision(cited, candidates, models)
        excerpt, _ = quotation([(cited, quote or old)])
        return revision.changes_for(answer or excerpt, Citation(1, cited, quote or old))

    return check


@pytest.mark.parametrize(("old", "new"), CHANGED)
def test_a_changed_fact_is_found(changes, old, new):
    assert changes(old, new)


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_a_harmless_edit_is_not(changes, old, new):
    assert changes(old, new) == []


def test_a_change_holds_both_sentences(changes):
    new = REFUND.replace("30", "14")
    [change] = changes(f"{FEE} {REFUND}", f"{FEE} {new}")
    assert (change.old, change.new) == (REFUND, new)


def test_an_excerpt_is_judged_by_what_it_quoted(changes):
    old, new = f"{REFUND}\n\n{FEE}", f"{REFUND}\n\n{FEE.replace('5', '6')}"
    assert changes(old, new, quote=FEE)
    assert not changes(old, new, quote=REFUND)


@pytest.mark.parametrize(
    ("answer", "is_outdated"),
    [
        ("You have thirty days to request a refund [1].", True),
        ("You have 30 days [1].", True),
        ("환불은 30일 이내에 신청할 수 있습니다 [1].", True),
        ("A refund costs $5 [1].", False),
        ("환불 수수료는 5달러입니다 [1].", False),
    ],
)
def test_a_written_answer_is_judged_by_what_it_claimed(changes, answer, is_outdated):
    old = "Refunds cost $5 and can be requested within 30 days."
    assert bool(changes(old, old.replace("30", "14"), answer=answer)) == is_outdated


def test_a_section_may_move_or_its_file_be_renamed(changes):
    assert not changes(REFUND, passage(REFUND, heading="Elsewhere"), passage(FEE))
    assert not changes(REFUND, passage(REFUND, "returns.md", "Other", "Returns"))
    assert changes(REFUND, passage(REFUND.replace("30", "14"), "returns.md"))[0].new


def test_an_old_copy_elsewhere_does_not_hide_a_change(changes):
    assert changes(REFUND, passage(REFUND, heading="Outlet"), REFUND.replace("30", "14"))


def test_a_sentence_may_move_to_another_article_but_a_twins_copy_hides_no_cut(changes):
    old = f"{REFUND} {FEE}"
    assert not changes(old, REFUND, passage(FEE, "fees.md", "Returns", "Fees"))
    assert changes(old, REFUND, passage(old, "outlet.md", "Outlet terms", "Outlet"))


def test_a_moved_section_is_not_mistaken_for_its_neighbour(changes):
    neighbour = passage(REFUND.replace("30", "14"), heading="Outlet")
    assert not changes(REFUND, neighbour, passage(REFUND, "terms.md", title="More"))


def test_a_similar_article_does_not_replace_a_deleted_one(changes):
    sibling = passage("You can ask for a repair within 90 days.", "repairs.md", "How", "Repairs")
    [change] = changes(REFUND, sibling)
    assert (change.new, change.passage) == ("", None)


def test_any_answer_from_a_section_that_is_gone_is_flagged(changes):
    assert changes(f"Here is how it works:\n\n{REFUND}", answer="It works like so [1].")


def test_without_the_inference_model_the_rules_decide(caplog):
    class Offline:
        def prepared(self, name, role):
            raise CitedeskError("No network.")

    models = Models(lambda *_: 1, Inference(Offline()))
    edits = REFUND.replace("30", "14"), REFUND.replace("ask", "apply")
    found = [bool(Revision(passage(REFUND), [passage(new)], models).changes) for new in edits]
    assert found == [True, False]
    assert "rules alone. No network." in caplog.text


MARKDOWN = st.lists(
    st.sampled_from([*"\n |`>*#-[]().!1İ한", "```", "\n\n", "30 days", "not ", "Word ", "a.io"])
    | st.text(max_size=3)
).map("".join)


@given(MARKDOWN, MARKDOWN)
def test_any_text_agrees_with_itself_and_can_be_compared(old, new):
    cited = passage(old)
    assert (
        Revision(
            cited, [passage(old, heading="Moved")], Models(lambda *_: 0, lambda *_: Chances(0, 1))
        ).changes
        == []
    )
    changed = Revision(
        cited, [passage(new)], Models(lambda *_: 1, lambda *_: Chances(0, 1))
    ).changes
    assert {change.old for change in changed} <= {one.text for one in split_statements(old)}
