"""What the graph needs from search. Every call blocks, so callers run it in a thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from rag.exchange import Question
from rag.passage import Passage


@dataclass(frozen=True, slots=True)
class Excerpt:
    parts: tuple[tuple[Passage, str], ...]
    """Each passage with the Markdown to quote from it; short enough together for one reply."""
    confidence: float
    answers: bool
    """The local judge's verdict at the configured strictness."""
    sure: bool
    """Its verdict at the strictest."""


@dataclass(frozen=True, slots=True)
class Found:
    query: str
    hits: tuple[Passage, ...]
    """Best first."""
    generation: str
    related: tuple[Passage, ...] = ()
    """Up to three articles that are close enough to suggest."""
    off_topic: bool = False
    """Plainly not about anything that the docs cover."""
    ask_in: str | None = None
    """The docs' language, when the encoders cannot read the query's."""
    excerpt: Excerpt | None = None
    previews: Mapping[Passage, str] = field(default_factory=dict)
    """What to quote from each of `related`, if not all of it."""

    @property
    def quotable(self) -> Excerpt | None:
        return None if self.off_topic or self.ask_in else self.excerpt

    @property
    def confidence(self) -> float:
        return self.quotable.confidence if self.quotable else 0.0

    @property
    def answers(self) -> bool:
        return bool(self.quotable and self.quotable.answers)

    @property
    def doc_ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(hit.doc_id for hit in self.hits))[:10]


class Searcher(Protocol):
    def revision(self) -> str:
        """Changes with the generation and with a withdrawal."""

    def warm(self) -> None:
        """Loads the index and the models that the next question is likely to need."""

    def search(self, question: Question, query: str) -> Found:
        """Searches for `query`, with the question's history and within its visibility."""

    def neighbours(
        self, question: Question, passage: Passage
    ) -> tuple[Passage | None, Passage | None]:
        """The passages right before and after it in its article, if this asker may see them."""

    def judge(self, question: Question, passages: Sequence[Passage]) -> Excerpt | None:
        """The best excerpt of passages that are not in the index."""

    def rewrite(self, question: Question, tried: Sequence[str]) -> str | None:
        """Another query worth trying, made without a chat model."""


class ApprovedAnswers(Protocol):
    """Staff-approved answers, which live outside the index."""

    def revision(self) -> str:
        """Cheap; changes with each approval, removal, expiry and retraction, in any process.

        It is called once for each question, so the rest may serve what it saw.
        """

    def passages(self, question: Question) -> Sequence[Passage]:
        """Those visible to this question; their source is "approved"."""


@dataclass(frozen=True, slots=True)
class Lesson:
    question: str
    earlier: str
    """The question before it, on which it may lean."""
    picked: bool
    """The article answers the question. Otherwise the passage does not."""
    source: str
    doc_id: str
    digest: str
    """Empty for all of the document."""

    def is_in(self, passage: Passage) -> bool:
        return (self.source, self.doc_id) == (passage.source, passage.doc_id)

    def bars(self, passage: Passage) -> bool:
        return self.digest == passage.digest if self.digest else self.is_in(passage)


@runtime_checkable
class KeepsLessons(Protocol):
    """What `ApprovedAnswers` may do besides. Its revision then changes with each lesson."""

    def lessons(self) -> Sequence[Lesson]:
        """Oldest first."""
