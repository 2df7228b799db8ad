import pytest

from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders, build_entailment
from rag.routing.understanding import Understander
from rag.search.paraphrases import Known, Paraphrases

KNOWN = [
    Known("Do you ship to Norway?", "Yes, we ship to Norway with DHL."),
    Known("How do I export my contacts to CSV?"),
    Known("선물 포장 되나요?", "네, 장바구니에서 선물 포장을 선택하시면 됩니다."),
]


def found(asked, entailment, known=KNOWN):
    encoders = build_encoders(Settings())
    return list(Paraphrases(encoders, entailment, Understander(encoders)).among([asked], known))


@pytest.mark.parametrize(
    ("asked", "positions"),
    [
        ("can i get delivery to norway", [0]),
        ("Do you ship to Brazil?", []),
        ("how to export contacts to csv", [1]),
        ("We are moving to a new tool. How do I export my contacts to CSV?", [1]),
        ("How do I import my contacts from CSV?", []),
        ("선물용으로 포장해주실수 있나요", [2]),
        ("포장이 찢어져서 왔어요", []),
    ],
)
def test_paraphrases_match_and_near_misses_do_not(asked, positions):
    assert found(asked, build_entailment(Settings())) == positions


@pytest.mark.parametrize(
    ("asked", "known"),
    [
        ("상품이 깨져서 왔어요", Known("계정이 잠겼어요", "30분 뒤에 다시 로그인해 주세요.")),
        ("드립백도 파나요", Known("다른 상품이 왔어요")),
        ("택배가 안 와요", Known("인증 메일이 안 와요", "스팸함을 확인해 주세요.")),
    ],
)
def test_a_korean_question_on_another_topic_does_not_match(asked, known):
    assert found(asked, build_entailment(Settings()), [known]) == []


def test_without_the_entailment_model_only_the_same_words_match():
    assert found("Hi, do you ship to Norway", lambda *_: None) == [0]
    assert found("can i get delivery to norway", lambda *_: None) == []
