import pytest

from rag.claims.check import check_claims
from rag.claims.entailment import BUDGET
from rag.errors import CitedeskError
from rag.models.inference import RETRY_SECONDS, Inference
from rag.passage import Passage

POLICY = (
    "Delivery is free for orders over $60. The buyer pays for return shipping. "
    "Guests only see the boards that have been shared with them. "
    "We email you a download link. It expires after 48 hours."
)
PLANS = (
    "| Feature | Free | Team |\n|---|---|---|\n| Custom domain | ✗ | ✓ |\n"
    "| Version history | 7 days | 30 days |"
)
KOREAN = "연차는 팀장이 승인하고, 출장은 인사팀이 승인합니다. 남은 연차는 이월되지 않습니다."
PASSAGES = [POLICY, PLANS, KOREAN]


@pytest.fixture(scope="module")
def entailment(encoders):
    return Inference(encoders.store)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Orders above $60 are delivered free [1].", "Delivery is free for orders under $60 [1]."),
        ("Return shipping is paid by the buyer [1].", "The seller pays for return shipping [1]."),
        ("No, guests see only shared boards [1].", "Guests can see all boards [1]."),
        ("Team keeps 30 days of version history [2].", "Free has 30 days of version history [2]."),
        ("Team has a custom domain [2].", "You can use a custom domain on the Free plan [2]."),
        ("출장 승인은 인사팀에서 합니다 [3].", "출장은 팀장이 승인합니다 [3]."),
    ],
)
def test_a_draft_that_is_false_in_the_passages_own_words_is_doubted(entailment, true, false):
    assert check_claims(true, PASSAGES, entailment=entailment).vouched
    report = check_claims(false, PASSAGES, entailment=entailment)
    assert report.doubted and not report.missing and not report.vouched


def test_one_false_sentence_among_many_is_the_one_doubted(entailment):
    false = "Delivery is free for orders under $60."
    answer = f"{POLICY.partition('. ')[2]} {false} Hope this helps!"
    assert check_claims(answer, [POLICY], entailment=entailment).doubted == (false,)


def test_the_quote_is_what_the_claim_rests_on(entailment):
    def quote(answer, number):
        return check_claims(answer, PASSAGES, entailment=entailment).quote(number)

    both = "We email you a download link. It expires after 48 hours."
    assert quote("The download link that we email expires after 48 hours [1].", 1) == both
    assert quote("Team has a custom domain [2].", 2) == "| Custom domain | ✗ | ✓ |"


def test_a_heading_says_what_the_passage_is_about(entailment):
    passage = Passage("docs", "a", "Gift cards", "They expire after 2 years. Ask us for help.")
    report = check_claims("Gift cards expire after 2 years [1].", [passage], entailment=entailment)
    assert report.vouched and report.quote(1) == "They expire after 2 years."


@pytest.mark.parametrize("answer", ["Yes [1].", "반품 배송비는 구매자가 냅니다 [1]."])
def test_what_the_model_cannot_read_is_not_vouched_for(entailment, answer):
    report = check_claims(answer, PASSAGES, entailment=entailment)
    assert report.supported and not report.vouched


def test_the_model_reads_only_so_much_of_a_long_draft(entailment):
    read, once = [], entailment(POLICY, "The buyer pays.", "en")

    def counting(premise, claim, language):
        read.append(len(premise + claim))
        return once

    report = check_claims("The buyer pays. " * 100, [POLICY], entailment=counting)
    assert 0 < sum(read) <= BUDGET and not report.vouched
    assert report.claims[0].reading and not report.claims[-1].reading


def test_without_the_model_the_rules_decide_and_it_is_tried_again_later(encoders, caplog):
    class Store:
        online = False

        def prepared(self, name, role):
            if not self.online:
                raise CitedeskError("No network.")
            return encoders.store.prepared(name, role)

    store, now = Store(), [0]
    entailment = Inference(store, lambda: now[0])

    def check():
        return check_claims(
            "Return shipping is paid by the buyer.", [POLICY], entailment=entailment
        )

    assert check().supported and not check().vouched
    assert caplog.text.count("No network.") == 1
    store.online = True
    assert not check().vouched
    now[0] = RETRY_SECONDS
    assert check().vouched
