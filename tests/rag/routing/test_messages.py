from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk.settings import Settings
from citedesk.wiring.index import open_index
from rag.exchange import Turn
from rag.routing.classifier import STEP, WEIGHTS, is_latin, softmax, spelling
from rag.routing.examples import LABELS, as_compared, read_examples
from rag.routing.fitting import fingerprint, fit
from rag.routing.understanding import Understander

ANSWERED = (Turn("user", "How do I export?"), Turn("assistant", "Under Settings."))
TALK = [
    "hi",
    "Heyyy there!",
    "thanks Dana!",
    "👍",
    "ok",
    "bye",
    "안녕하세요",
    "정말 감사합니다",
    "merci",
]
QUESTIONS = [
    "Hi, I can't see my team",
    "I need to leave my team",
    "it works but I can't see my team",
    "Hello, I can't open my workspace",
    "I have to leave my organisation",
    "Do you do 50/50?",
    "Is 9-5 ok?",
    "does 70/30 work",
    "Can I chat with team members?",
    "Can my customers talk to a human?",
    "How do I transfer a chat to an agent?",
    "What do the roles admin, agent, viewer mean?",
    "Change language EN to DE",
    "what can you do about my late refund?",
    "how do I take care of the kettle",
    "감사 로그는 어디서 보나요?",
    "결제가 안 돼요",
    "담당자를 변경하고 싶어요",
    "退款期限是多少天？",
]


@pytest.fixture(scope="module")
def understander(encoders):
    return Understander(encoders)


def test_the_weights_are_fitted_from_todays_examples():
    with np.load(WEIGHTS) as stored:
        assert stored["fingerprint"] == fingerprint(), "Run python -m rag.routing.fitting"


def test_no_example_is_given_twice():
    counts = Counter(as_compared(text) for text, _ in read_examples())
    assert [text for text, count in counts.items() if count > 1] == []


def test_a_mistyped_heading_is_named(tmp_path):
    (path := tmp_path / "examples.txt").write_text("[helo]\nhi\n")
    with pytest.raises(ValueError, match="unknown headings: helo"):
        read_examples(path)


def test_a_new_example_teaches_its_kind():
    taught = [("summon a wizard", "person"), ("summon your wizard", "person")]
    one_of_each = {(label, is_latin(text)): (text, label) for text, label in read_examples()}
    examples = [*one_of_each.values(), *taught]
    chances = softmax(spelling("summon the wizard") @ fit(examples, None) * STEP)
    assert LABELS[chances.argmax()] == "person"


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("open a ticket", "wants_person"),
        ("is anyone from the team around?", "wants_person"),
        ("My parcel is three weeks late and the form is down. I want a real human", "wants_person"),
        ("상담원 좀 연결해 줄래요", "wants_person"),
        ("never mind", "drops"),
        ("oh well, forget about that", "drops"),
        ("that solved it", "closes"),
        ("이제 해결됐어요 감사해요", "closes"),
        ("ok thanks", "chats"),
        ("can you answer this?", "points"),
        ("@citedesk could you answer this one", "points"),
        ("^", "points"),
        ("", "points"),
        ("that's wrong", "pushes_back"),
        ("i don't see that option", "pushes_back"),
        ("still nothing. I'm on wordpress btw", "pushes_back"),
        ("thanks, but it is still not working", "pushes_back"),
        ("it doesn't work", "pushes_back"),
        ("그렇게 했는데 여전히 안 돼요", "pushes_back"),
        ("@dana can you look?", "talks_to_others"),
        ("@dana thanks!", "chats"),
        ("12% of 250", "calculates"),
        ("what is 50/50?", "calculates"),
    ],
)
def test_acts_after_an_answer(understander, text, act):
    assert understander.understand(text, ANSWERED).act == act


@pytest.mark.parametrize("text", QUESTIONS)
def test_a_question_asks_whatever_words_it_shares_with_other_acts(understander, text):
    found = understander.understand(text, ANSWERED)
    assert (found.act, found.seeks_help, found.vague) == ("asks", True, False)


@pytest.mark.parametrize(
    "text", ["that didn't work", "it doesn't work", "안 돼요", "도와주세요 ㅠㅠ"]
)
def test_before_any_answer_a_plea_is_vague(understander, text):
    found = understander.understand(text)
    assert (found.act, found.vague) == ("asks", True)


@pytest.mark.parametrize(
    "text", ["Error E7001: disk not mounted", "I get error 502", "E999 오류가 나요"]
)
def test_an_error_code_is_not_vague(understander, text):
    found = understander.understand(text)
    assert (found.act, found.vague) == ("asks", False)


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("I don't want emails anymore", "asks"),
        ("I don't need it anymore", "drops"),
        ("oh well, forget about that", "drops"),
        ("forget it dude", "drops"),
    ],
)
def test_a_first_message_that_names_a_subject_drops_nothing(understander, text, act):
    assert understander.understand_first(text).act == act


@pytest.mark.parametrize(
    ("text", "leans"),
    [
        ("and on Starter?", True),
        ("what about gift cards?", True),
        ("I'm on Ghost btw", True),
        ("그럼 프로 요금제는요?", True),
        ("how do gift cards work?", False),
    ],
)
def test_follow_ups_and_details_lean_on_the_thread(understander, text, leans):
    found = understander.understand(text, ANSWERED)
    assert (found.act, found.leans_on_thread) == ("asks", leans)


@pytest.mark.parametrize(
    "text",
    [
        "Reminder: how do you cancel? It's in account settings.",
        "v3 is out",
        "anyone up for dinner?",
        "점심 뭐 먹을래?",
        *TALK,
    ],
)
def test_a_channels_talk_seeks_no_help(understander, text):
    assert not understander.understand(text).seeks_help


@pytest.mark.parametrize(
    ("text", "kind"),
    [("¡Hola!", "hello"), ("你好！", "hello"), ("Danke!", "thanks"), ("さようなら。", "goodbye")],
)
def test_small_talk_in_other_languages_needs_no_model(text, kind):
    assert Understander().understand(text).small_talk == kind


def test_korean_is_understood_before_any_index_exists(encoders, tmp_path):
    understander = Understander(encoders, open_index(Settings(data_dir=tmp_path)))
    assert understander.understand("안녕하세요 여러분 반가워요").small_talk == "hello"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(TALK), st.sampled_from(QUESTIONS[:-1]))
def test_small_talk_beside_a_question_never_hides_it(understander, talk, question):
    for text in (f"{talk}, {question}", f"{question} {talk}"):
        assert not understander.understand(text).is_social


@given(st.text(max_size=500))
def test_any_text_is_understood(text):
    assert 0 <= Understander().understand(text).confidence <= 1.001


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("my card was charged twice", True),
        ("Hi, you billed me two times this month. Can you check?", True),
        ("카드가 두 번 결제됐어요", True),
        ("we will take legal action", True),
        ("how do I change my card?", False),
        ("배송은 며칠 걸려요?", False),
    ],
)
def test_a_subject_is_matched_by_meaning(understander, text, matches):
    assert (
        understander.matches_subject(text, ["charged twice", "legal threat", "이중 결제"])
        == matches
    )


@pytest.mark.parametrize(
    ("texts", "act", "small_talk"),
    [
        (
            "ugh|smh|😡|thanks for nothing|하...|ㅠㅠ|장난하세요?|are you kidding",
            "pushes_back",
            None,
        ),
        ("hmm|one sec|let me try|ok will try|넵|ok|yes|hold on a sec|잠시만요", "chats", "noted"),
        ("됐어요|no thanks", "drops", None),
        ("any idea?|do you know?", "points", None),
    ],
)
def test_anger_and_stalls_are_not_taken_for_thanks(understander, texts, act, small_talk):
    for text in texts.split("|"):
        found = understander.understand(text, ANSWERED)
        assert (found.act, found.small_talk) == (act, small_talk), text


@pytest.mark.parametrize(
    "text", ["https://example.com/posts/77", "we upgraded last week", "저기요"]
)
def test_a_link_a_statement_or_a_nudge_seeks_no_help(understander, text):
    assert not understander.understand(text).seeks_help
