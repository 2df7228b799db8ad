import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.language import LANGUAGE_NAMES, detect_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How do I reset my password?", "en"),
        ("DNS CNAME setup", "en"),
        ("la la land", "en"),
        ("Change language EN to DE", "en"),
        ("change language en to de", "en"),
        ("Set locale en-US or de-DE", "en"),
        ("Ship to Las Vegas, Los Angeles", "en"),
        ("de facto standard en route", "en"),
        ("WO IST MEINE BESTELLUNG", "de"),
        ("Wo ist meine Bestellung?", "de"),
        ("Hola", "es"),
        ("What does 환불 mean in this email?", "en"),
        ("환불은 며칠 이내인가요?", "ko"),
        ("Google Search Console API key 설정", "ko"),
        ("'The file is not in the list of uploads' 라고 떠요", "ko"),
        ("```\nif it is not in the list\n```\n이거 오류", "ko"),
        (unicodedata.normalize("NFD", "환불 방법"), "ko"),
        ("如何申请退款？", "zh"),
        ("返金はどうすればいいですか", "ja"),
        ("¿Cómo puedo cambiar mi contraseña?", "es"),
        ("Comment puis-je changer mon mot de passe ?", "fr"),
        ("Wie kann ich mein Passwort ändern?", "de"),
        ("Как вернуть деньги?", "ru"),
    ],
)
def test_detects(text, language):
    assert detect_language(text) == language


def test_a_text_without_words_gets_the_default():
    assert detect_language("👍 12 + 3", default="ko") == "ko"


@given(st.text())
def test_any_text_gets_a_known_code(text):
    assert detect_language(text) in LANGUAGE_NAMES
