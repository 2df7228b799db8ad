"""What the graph knows about one question, and what its nodes work with."""

import operator
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, TypedDict

from rag.branches import Branches
from rag.cache import AnswerCache
from rag.drafts.verdict import Draft, Verdict
from rag.exchange import Question, Reply
from rag.passage import Passage
from rag.routing.introduction import Introduction
from rag.routing.understanding import Understander, Understanding
from rag.run import Run
from rag.search.results import ApprovedAnswers, Found, Searcher
from rag.text.catalogue import Wording

if TYPE_CHECKING:
    from rag.drafts.writer import Writer


@dataclass(slots=True)
class Parts:
    searcher: Searcher
    writer: "Writer | None" = None
    branches: Branches = field(default_factory=Branches)
    cache: AnswerCache = field(default_factory=AnswerCache)
    approved: ApprovedAnswers | None = None
    understander: Understander = field(default_factory=Understander)
    escalate: tuple[str, ...] = ()
    """The subjects for which a person is called as well."""
    wording: Wording = field(default_factory=Wording)
    introduction: Introduction = field(default_factory=Introduction)
    has_searched: bool = False

    def writer_for(self, question: Question) -> "Writer | None":
        return self.writer if question.use_model else None


class State(TypedDict, total=False):
    question: Question
    """As typed, until `follow` puts in the question that the message is about."""
    run: Run
    understanding: Understanding
    escalates: bool
    pointed: bool
    in_vain: bool
    """Taken as a question, the message got nothing new, so the graph runs again."""
    rounds: int
    """How often the asker has come back for a better answer, this time included."""
    query: str
    tried_queries: Annotated[list[str], operator.add]
    searches: Annotated[list[Found], operator.add]
    passages: list[Passage]
    """What the writer was last given."""
    draft: Draft
    verdict: Verdict
    off_topic: bool
    """The writer took the question to be about something else than the docs."""
    retries: int
    rewrite_failed: bool
    """The model was down when asked for a query, and has not been asked since."""
    asked_branches: Annotated[list[str], operator.add]
    answered_by: str
    """The branch that wrote the reply and its memory, if any."""
    cache_key: tuple[str, Hashable, int] | None
    """The revision, the question and the log's length then; None once it must not be kept."""
    node_error: Exception
    reply: Reply
    next: str
    """The label of the edge to take."""
    log: Annotated[list[str], operator.add]
    checks: Annotated[list[str], operator.add]
