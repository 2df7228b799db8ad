import pytest

from rag.text.personal import anonymous, impersonal


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        ("Hi Dana, refunds take 5 days.", "Hi, refunds take 5 days."),
        ("hey dana! Refunds take 5 days.", "hey! Refunds take 5 days."),
        ("Hello, Dana Smith.\nUse the link.", "Hello.\nUse the link."),
        ("Dear Mr. Kim,\n\nUse the link.", "Dear,\n\nUse the link."),
        ("Hi Dana you can use the link.", "Hi you can use the link."),
        ("Hi @U012AB3CD - use the link.", "Hi, use the link."),
        ("@U012AB3CD use the link, cc @&400000000000000001", "use the link"),
        ("@U012AB3CD Hi Dana, use the link.", "Hi, use the link."),
        ("Sorry for the wait, Dana! It is fixed.", "Sorry for the wait! It is fixed."),
        ("I sent it to dana.s+shop@example.co.uk.", "I sent it to [email]."),
        ("See mailto:dana@example.com now", "See [email] now"),
        ("My name is Dana Smith. Do you ship to Peru?", "Do you ship to Peru?"),
        ("민수님, 안녕하세요. 환불은 5일 걸립니다.", "고객님, 안녕하세요. 환불은 5일 걸립니다."),
        ("안녕하세요 김민수 고객님! 가능합니다.", "안녕하세요 고객님! 가능합니다."),
        ("I'm Priya Nair (priya@example.com). Do you sell cards?", "Do you sell cards?"),
        ("Hi, I'm Priya Nair (priya@example.com). Any cards?", "Hi, Any cards?"),
        ("Hello! This is Priya and I need a card.", "Hello! I need a card."),
        ("김지훈입니다. 선물 포장 되나요?", "선물 포장 되나요?"),
        ("안녕하세요 김지훈입니다. 선물 포장 되나요?", "안녕하세요 선물 포장 되나요?"),
        ("제 이름은 남궁솔이에요. 포장 되나요?", "포장 되나요?"),
        ("dana - yes, it is decaf.", "yes, it is decaf."),
        ("We sell them. Thanks, Priya!\n- Tom", "We sell them. Thanks!"),
        ("We sell them. Best, Sam", "We sell them."),
        ("We sell them. Cheers, Sam", "We sell them."),
        ("Who sells them? Best Buy", "Who sells them? Best Buy"),
        ("We sell them.\n\nBest regards,\nTom Lee", "We sell them."),
        ("가능합니다.\n상담원 박서준 드림", "가능합니다."),
        ("민수 님, 가능합니다.", "고객님, 가능합니다."),
        ("@U012AB3CD 님 minsu@example.com으로 보냈어요.", "[email]으로 보냈어요."),
        ("네, 민수님의 주문은 취소됐어요.", "네, 고객님의 주문은 취소됐어요."),
    ],
)
def test_what_was_meant_for_one_person_goes(written, cleaned):
    assert impersonal(written) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "Hi there, I checked: Visa works.",
        "Hi, Refunds take 5 days.",
        "Hi I'm afraid not.",
        "Run `npm i @shop/cli`, or clone git@example.com:shop/cli.git with `@latest`.",
        "Sorry, PayPal is not accepted.",
        "안녕하세요 고객님, 관리자님께 문의해 주세요.",
        "I'm on Windows. How do I install it?",
        "I'm Stuck. This is Urgent!",
        "배송 문의입니다. 언제 오나요?",
        "주문건입니다. 정기권입니다.",
        "Yes - we ship there.",
        "Windows - open Settings.",
        "We take these.\n- Visa, at once.\n- Apple Pay",
        "Bill the order to May's account.",
    ],
)
def test_the_rest_stays(text):
    assert impersonal(text, ["Bill May"]) == text


def test_a_known_name_goes_where_it_addresses():
    assert impersonal("Dana, it ships today. Bye, dana!", ["Dana Smith"]) == "it ships today. Bye!"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("I refunded Will Park today.", "I refunded [name] today."),
        ("Will it ship? I told Will so.", "Will it ship? I told [name] so."),
        ("It goes to 221B Baker Street on Monday.", "It goes to [address] on Monday."),
        ("김민수의 주문은 강남구 테헤란로 152로 갑니다.", "[name]의 주문은 [address]로 갑니다."),
        ("Willow baskets take 3 Business Days.", "Willow baskets take 3 Business Days."),
    ],
)
def test_names_and_streets_are_marked(text, left):
    assert anonymous(text, ["Will Park", "김민수", ""]) == left
