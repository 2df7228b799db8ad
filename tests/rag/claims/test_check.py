import pytest

from rag.claims.check import check_claims
from rag.passage import Passage

REFUNDS = (
    "You can request a refund within 7 days of delivery. The item must be unused and in its "
    "original packaging.\n\nHand the parcel to the carrier within 5 days. Gift cards, engraved "
    "items and opened tea cannot be refunded."
)
SHIPPING = (
    "| Method | Delivery time | Cost |\n|---|---|---|\n| Standard | 3 to 5 business days | $5 |\n"
    "| Express | 1 to 2 business days | $12 |"
)
KOREAN = (
    "환불은 상품 수령 후 7일 이내에 신청하실 수 있습니다. 기프트 카드는 환불할 수 없습니다. "
    "고객센터는 평일 09시부터 18시까지 운영합니다."
)
SIGN_IN = "SSO is included in the Team plan. Admins turn it on under Settings > Security."
PASSAGES = [REFUNDS, SHIPPING, KOREAN, SIGN_IN]


@pytest.mark.parametrize(
    "answer",
    [
        "You have seven days from delivery to ask for a refund [1].",
        "Refunds can be requested within a week of delivery, if the item is unused [1].",
        "Sure! Make sure the item is still in its original packaging [1]. Hope this helps.",
        "No, gift cards can't be refunded [1].",
        "Gift cards are non-refundable [1].",
        "Express shipping costs $12 and takes 1-2 business days [2].",
        "Standard costs $5, and Express $12 [2].",
        "Single Sign On comes with the Team plan [4].",
        "The passages do not mention exchanges.",
        "환불은 상품 수령 후 7일 이내에 신청하실 수 있습니다[3].",
        "환불은 7일 이내에 신청하시면 됩니다[3].",
        "상품을 받으신 뒤 일주일 안에 환불을 신청해 주세요[3].",
        "고객센터는 평일 오전 9시부터 오후 6시까지 운영합니다[3].",
        "기프트 카드는 환불이 불가능합니다[3].",
        "환불은 배송 후 7일 이내에 신청할 수 있습니다[1]. 상품은 미사용 상태여야 합니다[1].",
        "您可以在收货后7天内申请退款[1]。",
        "Puedes pedir el reembolso en un plazo de 7 días [1]. Usa embalaje original [1].",
        "Refunds can be requested within 7 days of receiving the goods [3].",
    ],
)
def test_a_faithful_answer_is_supported(answer):
    report = check_claims(answer, PASSAGES)
    assert (report.missing, report.doubted) == ((), ())


@pytest.mark.parametrize(
    "invented",
    [
        "Refunds are paid as store credit [1].",
        "A courier collects the parcel from your home for free [1].",
        "We also accept Bitcoin and PayPal [1].",
        "Gift cards can be refunded [1].",
        "The item must not be in its original packaging [1].",
        "You can request a refund within 5 days of delivery [1].",
        "Express costs $5 [2].",
        "SSO is not included in the Team plan [4].",
        "Admins turn SSO on under Settings [1].",
        "기프트 카드도 환불할 수 있습니다[3].",
        "반품 배송비는 회사가 전액 부담합니다[3].",
    ],
)
def test_an_invented_or_reversed_sentence_is_doubted(invented):
    korean = not invented.isascii()
    true = "환불은 7일 이내입니다[3]." if korean else "The item must be unused [1]."
    report = check_claims(f"{true} {invented}", PASSAGES)
    assert [claim.supported for claim in report.claims] == [True, False]
    assert report.missing == ()


def test_the_question_is_no_evidence_for_a_yes():
    question = "Are refunds paid as store credit?"
    assert check_claims("Yes, refunds are paid as store credit.", [REFUNDS], question).doubted


@pytest.mark.parametrize(
    ("answer", "missing"),
    [
        ("환불은 7일 이내입니다[3]. 수수료는 상품가의 10%입니다[3].", ("10%",)),
        ("환불은 30일 이내입니다[1].", ("30일",)),
        ("Express costs $12 [1].", ("$12",)),
        ("Express costs $12 [1][2].", ()),
        ("Express costs $12.", ()),
        ("Express costs $12. Refunds take 7 days [1].", ("$12",)),
        ("Express costs $12 [9].", ("$12",)),
    ],
)
def test_a_fact_must_be_in_the_passage_that_is_cited(answer, missing):
    assert check_claims(answer, PASSAGES).missing == missing


def test_without_passages_only_an_answer_that_states_nothing_holds():
    assert not check_claims("Refunds are easy.", []).supported
    assert check_claims("Sorry, I don't have that information.", []).supported
    assert check_claims("", []).claims == ()


def test_each_claim_has_its_evidence_and_each_passage_its_quote():
    answer = "Ask for a refund within a week [1]. The item must be unused [1]. Express is $12 [2]."
    report = check_claims(answer, PASSAGES)
    assert report.claims[0].evidence == "You can request a refund within 7 days of delivery."
    assert report.quote(1) == REFUNDS.split("\n")[0]
    assert report.quote(2) == "| Express | 1 to 2 business days | $12 |"


def test_across_languages_the_evidence_is_found_by_its_figures_or_is_the_whole_passage():
    report = check_claims("택배는 5일 안에 보내세요[1]. 관리자가 켭니다[4].", PASSAGES)
    assert report.quote(1) == "Hand the parcel to the carrier within 5 days."
    assert report.claims[1].evidence == report.quote(4) == SIGN_IN


def test_headings_and_the_address_support_a_claim_but_are_not_quoted():
    passage = Passage("docs", "a", "Error E-1042", "Retry the card.", url="https://a.example/e")
    report = check_claims("On error E-1042, retry: https://a.example/e [1]", [passage])
    assert (report.supported, report.quote(1)) == (True, "Retry the card.")


@pytest.mark.parametrize(("price", "supported"), [("$4", False), ("$15", True)])
def test_a_price_belongs_to_what_its_sentence_names(price, supported):
    prices = "Standard shipping costs $4. Express shipping costs $15."
    assert check_claims(f"Express shipping costs {price} [1].", [prices]).supported == supported
