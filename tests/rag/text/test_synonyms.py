import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.synonyms import in_written_words

USED = {"비밀번호", "변경", "휴대폰", "배송비", "수리", "적용", "기한"}


@pytest.mark.parametrize(
    ("said", "searched"),
    [
        ("비번을 바꾸고 싶어요", "비밀번호 비번을 변경 바꾸고 싶어요"),
        ("반품택배비는요?", "배송비 반품택배비는요?"),
        ("AS 되나요", "수리 AS 되나요"),
        ("할인이 안먹혀요", "할인이 적용 안먹혀요"),
        ("폰 핸드폰", "휴대폰 폰 핸드폰"),
    ],
)
def test_the_docs_words_go_before_everyday_ones(said, searched):
    assert in_written_words(said, USED.__contains__) == searched


@pytest.mark.parametrize("said", ["쿠폰 주세요", "password 입력", "비밀번호(비번)", "리뷰 쓰기"])
def test_not_inside_another_word_nor_twice_nor_one_that_the_docs_lack(said):
    assert in_written_words(said, USED.__contains__) == said


@given(st.text("비번폰택배안먹 \n?as"))
def test_the_askers_words_are_all_kept(said):
    searched = in_written_words(said, USED.__contains__)
    assert [word for word in searched.split() if word not in USED] == said.split()
