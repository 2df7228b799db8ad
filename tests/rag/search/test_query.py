import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.exchange import Turn
from rag.routing.understanding import Understander
from rag.search.query import MAX_CHARACTERS, read_query

THREAD = (Turn("user", "How do I turn on 2FA?"), Turn("assistant", "Open **Settings**. [1]"))


def understand(text, history=()):
    return read_query(text, history, Understander())


@pytest.mark.parametrize(
    ("typed", "searched"),
    [
        ("hi, how do I reset 2FA?", "how do I reset 2FA?"),
        ("Hello team! Quick question: can I pay by card?", "can I pay by card?"),
        ("hey there how do I pay? thanks!", "how do I pay?"),
        ("안녕하세요! 환불은 어떻게 하나요?", "환불은 어떻게 하나요?"),
        ("hello", "hello"),
    ],
)
def test_chatter_is_dropped(typed, searched):
    assert understand(typed).text == searched


@pytest.mark.parametrize(
    ("typed", "searched"),
    [
        ("how do I stop paying without deleting my account?", "how do I stop paying?"),
        ("i dont want to delete my account, just stop paying", "just stop paying"),
        ("Instead of cancelling can I pause my plan?", "can I pause my plan?"),
        ("계정은 삭제하지 않고 결제만 그만하고 싶어요", "결제만 그만하고 싶어요"),
        ("can I count visits without using cookies?", None),
        ("I don't want to delete my account", None),
    ],
)
def test_a_destructive_step_that_is_ruled_out_is_not_searched(typed, searched):
    assert understand(typed).text == (searched or typed)


@pytest.mark.parametrize(
    "text", ["how do I undo that", "and on Android?", "is it required?", "그건 어떻게 꺼요?"]
)
def test_a_follow_up_is_read_with_its_thread(text):
    query = understand(text, THREAD)
    assert query.in_full == f"How do I turn on 2FA? {text}"
    assert query.last_answer.startswith("Open Settings.")


@pytest.mark.parametrize(
    "text",
    [
        "how much is express shipping?",
        "my kettle leaks, can I return it?",
        "is it possible to pay by invoice?",
    ],
)
def test_a_message_with_its_own_subject_stands_alone(text):
    assert understand(text, THREAD).in_full == text


@pytest.mark.parametrize("text", ["unrelated, is it free?", "다른 질문인데 그거 무료예요?"])
def test_an_announced_new_topic_forgets_the_thread(text):
    assert understand(text, THREAD).earlier == ()


def test_the_thread_reaches_back_only_to_its_last_new_subject():
    said = ["how do I get a refund?", "how much is express shipping?", "thanks", "and to Canada?"]
    query = understand("how long does it take?", [Turn("user", text) for text in said])
    assert query.earlier == ("and to Canada?", "how much is express shipping?")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("error 500-12 at checkout", ["500-12"]),
        ("I get error code: PAY-402.", ["PAY-402"]),
        ("what is E1042?", ["E1042"]),
        ("ERR_BLOCKED_BY_CLIENT in the console", ["ERR_BLOCKED_BY_CLIENT"]),
        ("PAY-402 오류가 떠요", ["PAY-402"]),
        ("오류 E999가 떠요", ["E999"]),
        ("order A-1234 came with 20 cups", []),
        ("I got this error 10 minutes ago", []),
    ],
)
def test_error_codes_are_told_from_other_numbers(text, codes):
    assert understand(text).codes == codes


def test_a_long_paste_keeps_its_start_and_end():
    text = understand("Import fails. " + "trace line " * 900 + "What now?").text
    assert text.startswith("Import fails.") and text.endswith("What now?")
    assert len(text) <= MAX_CHARACTERS + 1


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_words_leave_something_to_search(text, earlier):
    query = understand(f"refund {text}", [Turn("user", said) for said in earlier])
    assert query.text and query.asking_part and query.text in query.in_full


def test_a_pasted_log_is_searched_by_its_error_and_the_words_around_it():
    noise = "\n".join(f"2026-03-01 10:00:{n:02} INFO worker {n} is ready" for n in range(50))
    error = "2026-03-01 10:01:00 ERROR Webhook signature is invalid"
    said = f"My orders stopped syncing\n```\n{noise}\n{error}\n{noise}\n```\nany idea why?"
    text = understand(said).text
    assert "orders stopped syncing" in text and "Webhook signature is invalid" in text
    assert "worker" not in text and "2026" not in text


def test_a_traceback_is_searched_by_what_was_raised():
    frames = '  File "/app/shop.py", line 7, in pay\n    return charge(card)\n' * 20
    said = f"Traceback (most recent call last):\n{frames}ValueError: card has expired"
    assert understand(said).text == "ValueError: card has expired"


def test_a_question_in_the_middle_of_a_long_story_is_kept():
    story = " ".join(f"On day {n} we went for a long walk by the sea." for n in range(20))
    text = understand(f"{story} Can I still return the kettle? {story.upper()}").text
    assert "Can I still return the kettle?" in text and len(text) <= MAX_CHARACTERS


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("how do I pay? Also, how much is shipping?", ["how do I pay?", "how much is shipping?"]),
        ("how do I pay and can I get an invoice", ["how do I pay?", "can I get an invoice"]),
        ("배송비 얼마예요? 그리고 환불 기간은요?", ["배송비 얼마예요?", "환불 기간은요?"]),
        ("배송비는 얼마고 반품은 며칠 걸려요?", ["배송비는 얼마?", "반품은 며칠 걸려요?"]),
        ("교환은 어떻게 하고 환불은 언제 돼요?", ["교환은 어떻게 하?", "환불은 언제 돼요?"]),
        ("주문을 취소하고 환불은 언제 받아요?", []),
        ("배송비는 얼마고 그건 언제 내요?", []),
        ("what is a gift card? how do I use it?", []),
        ("can I pay by card and invoice?", []),
        ("My kettle leaks. Can I get a refund?", []),
    ],
)
def test_two_questions_are_told_apart_if_each_can_stand_alone(text, parts):
    assert [part.text for part in understand(text).parts] == parts


def test_a_mishap_is_not_answered_by_its_general_subject():
    assert understand("my order was shipped twice").is_closed
    assert not understand("how do I ship my order?").is_closed
