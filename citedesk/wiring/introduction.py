"""The introduction for a home page, which suggests only what the docs answer."""

from functools import lru_cache

from citedesk.settings import Settings
from citedesk.wiring.search import build_searcher
from rag.exchange import Question
from rag.index.reader import IndexReader
from rag.routing.introduction import Introduction


def build_introduction(settings: Settings, index: IndexReader | None) -> Introduction:
    if index is None:
        return Introduction()

    @lru_cache(64)
    def answers(question: str, revision: str) -> bool:
        return build_searcher(settings, index).search(Question(question), question).answers

    return Introduction(index, answers=lambda question: answers(question, index.view().revision))
