"""Recent replies, for questions that are asked again."""

from collections.abc import Hashable, Sequence

from cachetools import LRUCache

from rag.exchange import Question, Reply
from rag.passage import Passage
from rag.text.markdown import one_line


def question_key(question: Question, approved: Sequence[Passage]) -> Hashable:
    """All that a reply from the docs depends on, beside the searcher's revision."""
    return (
        one_line(question.text),
        question.history,
        question.internal_sources,
        # Some approved answers are visible in one channel only.
        frozenset(passage.doc_id for passage in approved),
        question.outside,
        question.use_model,
    )


class AnswerCache:
    """Holds one revision at a time, and drops the least recently used reply when full."""

    def __init__(self, size: int = 1000) -> None:
        self.size = size
        self._revision = ""
        self._replies: LRUCache[Hashable, Reply] = LRUCache(size)

    def get(self, revision: str, key: Hashable) -> Reply | None:
        if revision != self._revision:
            self._revision = revision
            self._replies.clear()
        return self._replies.get(key)

    def put(self, revision: str, key: Hashable, reply: Reply) -> None:
        if revision == self._revision:
            self._replies[key] = reply
