"""Everyday Korean over formal docs."""

from citedesk.wiring.search import build_searcher
from rag.exchange import Question


def test_slang_finds_the_article_that_shares_no_word_with_it(indexed_sample, sample_index):
    said = "비번 까먹음"
    found = build_searcher(indexed_sample, sample_index).search(Question(said), said)
    assert "비밀번호" in found.hits[0].heading_path
