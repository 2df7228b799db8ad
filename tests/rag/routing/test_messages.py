import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.routing.chatter import small_talk
from rag.routing.questions import is_vague, looks_like_question

SMALL_TALK = {
    "hello": [
        "hi",
        "Heyyy there!",
        "how u feelin",
        "mornin' all",
        "good morning team",
        "how's it going?",
        "😀",
        ":wave:",
        "안녕하세요",
    ],
    "thanks": [
        "thanks Dana!",
        "thx, that worked",
        "👍",
        "no thanks",
        "my heartfelt thanks",
        "thanks for the refund details",
        "you are so kind",
        "ok",
        "정말 감사합니다",
        "merci",
    ],
    "goodbye": [
        "bye",
        "thanks, see you later",
        "nice talking to you",
        "수고하세요",
        "안녕히 계세요",
    ],
    "abilities": [
        "what can you do?",
        "help",
        "are you a real person?",
        "뭐 할 수 있어?",
        "누구세요?",
    ],
}
QUESTIONS = [
    "hi, how do I reset 2FA?",
    "Thanks! And how much is express shipping?",
    "hello, is chat support on today",
    "hi, chat support time?",
    "what can you do about my late refund?",
    "how do I take care of the kettle",
    "what is a team?",
    "thanks, how long do I have?",
    "how long is it good for?",
    "when will it be leaving?",
    "thanks for the link but I can't log in",
    "I would appreciate your help with refunds, how do they work?",
    "how do I get help?",
    "checkout doesn't work",
    "안녕하세요, 환불은 어떻게 하나요?",
    "감사 로그는 어디서 보나요?",
    "결제가 안 돼요",
]
VAGUE = [
    "it doesn't work",
    "Hi, I have a problem!",
    "why is it broken?",
    "안 돼요",
    "도와주세요 ㅠㅠ",
]


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in SMALL_TALK.items() for text in texts]
)
def test_small_talk(kind, text):
    assert small_talk(text) == kind
    assert not looks_like_question(text)


@pytest.mark.parametrize("text", QUESTIONS)
def test_a_question_is_neither_small_talk_nor_vague(text):
    assert (small_talk(text), is_vague(text), looks_like_question(text)) == (None, False, True)


@pytest.mark.parametrize("text", VAGUE)
def test_a_plea_without_a_subject_is_vague(text):
    assert (small_talk(text), is_vague(text)) == (None, True)


@pytest.mark.parametrize(
    "text", ["v2 is out", "anyone up for lunch?", "see https://example.com/?q=1", "점심 뭐 먹을래?"]
)
def test_a_channels_talk_is_no_request_for_help(text):
    assert not looks_like_question(text)


@given(
    st.sampled_from([t for texts in SMALL_TALK.values() for t in texts]), st.sampled_from(QUESTIONS)
)
def test_small_talk_beside_a_question_never_hides_it(talk, question):
    for text in (f"{talk} {question}", f"{question} {talk}"):
        assert not small_talk(text)
        assert not is_vague(text)


@pytest.mark.parametrize(
    "text",
    [
        "ok, how do you do that?",
        "thanks, and the best one?",
        "that was not helpful",
        "it is taking so long",
        "thanks for my order, it is broken",
    ],
)
def test_a_follow_up_in_everyday_words_is_not_small_talk(text):
    assert small_talk(text) is None
