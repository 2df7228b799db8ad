import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citedesk.settings import read_env_file
from citedesk.settings.config_file import read_section
from rag.errors import UsageError
from rag.text.decoding import decode, encodable, read_text

KOREAN = "# 환불 안내\n\n환불은 7일 이내에 처리됩니다.\n"
SAVED_AS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949"]


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_korean_in_any_encoding_with_windows_line_ends(encoding):
    assert decode(KOREAN.replace("\n", "\r\n").encode(encoding)) == KOREAN


@pytest.mark.parametrize(
    "text",
    ["café", "Gérard's résumé", "It’s €5 – “final”", "Größe", "£5", "ação, informações"],
)
def test_short_western_text_is_not_taken_for_korean(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text",
    ["A=집", "PC와Mac 설치", "똠방각하 배송 안내", "※ ①번 ▶ 주문", "大韓民國 헌법 제1조의 내용"],
)
def test_short_or_unusual_korean_text(text):
    assert decode(text.encode("cp949")) == text


def test_decomposed_hangul_is_composed():
    assert decode(unicodedata.normalize("NFD", KOREAN).encode()) == KOREAN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("返金は7日以内に行われます。", "shift_jis"),
        ("パスワードを変更する方法", "euc_jp"),
        ("退款将在七天内处理。", "gbk"),
        ("退款將在七天內處理。", "big5"),
        ("Возврат занимает семь дней.", "cp1251"),
        ("Zwrot pieniędzy trwa pięć dni roboczych.", "cp1250"),
        ("question,answer\nHow much?,It’s €5 a month\n", "cp1252"),
        ("CITEDESK_NAME=Café Bot\n", "cp1252"),
        ("a+b-c +AGE- ~{ab~}", "ascii"),
        ('Write <meta charset="euc-kr"> for 환불.', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_short_files_that_declare_nothing(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_utf8_whose_first_other_character_comes_late():
    text = "Refunds take 7 days. " * 20_000 + KOREAN
    assert decode(text.encode()) == text


def test_one_stray_byte_does_not_garble_a_page_that_declares_utf8():
    assert decode("환불은 7일 이내".encode() + b"\x92!", "UTF-8") == "환불은 7일 이내\ufffd!"


def test_half_a_surrogate_pair_and_nul_are_mended():
    assert encodable("a\ud83d\0 😀\r\n") == "a\ufffd 😀\r\n"


def test_a_declared_charset_counts_unless_the_bytes_are_utf8():
    assert decode("Возврат".encode("cp1251"), "windows-1251") == "Возврат"
    assert decode("Возврат".encode("koi8-r"), "KOI8-R") == "Возврат"
    assert decode("똠방각하".encode("cp949"), "ks_c_5601-1987") == "똠방각하"
    assert decode("It’s".encode("cp1252"), "ISO-8859-1") == "It’s"
    assert decode("café".encode(), "ISO-8859-1") == decode("café".encode("cp1252"), "zip") == "café"


def test_a_stray_nul_from_an_export_is_dropped():
    assert decode(b"Refunds take 7 days. " * 5 + b"\0") == "Refunds take 7 days. " * 5


def test_a_picture_is_not_text(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(UsageError, match=r"a\.txt is not text"):
        read_text(tmp_path / "a.txt")


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_settings_files_in_any_encoding(tmp_path, encoding):
    (tmp_path / ".env").write_bytes("CITEDESK_SOURCES=도움말\r\n".encode(encoding))
    (tmp_path / "c.toml").write_bytes('[sources.a]\r\nlocation = "도움말"\r\n'.encode(encoding))
    assert read_env_file(tmp_path / ".env") == {"CITEDESK_SOURCES": "도움말"}
    assert read_section(tmp_path / "c.toml", "sources", dict) == {"a": {"location": "도움말"}}


@given(st.binary(max_size=60))
def test_any_bytes_give_clean_text_or_a_unicode_error(data):
    try:
        text = decode(data)
    except UnicodeError:
        return
    assert "\r" not in text and "\0" not in text and text.encode().decode() == text


@pytest.mark.parametrize("text", ["BMW owners get a discount.", "MZ세대 할인 안내", "ID3,Answer\n"])
def test_text_may_begin_like_a_binary_format(text):
    assert decode(text.encode()) == text
