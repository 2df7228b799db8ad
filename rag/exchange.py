"""What goes into the graph and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from rag.passage import Passage

Intent = Literal["greeting", "calc", "scope", "document", "tool", "web", "direct", "quiz"]
Outcome = Literal["answered", "not_found", "out_of_scope", "clarify", "error"]
Act = Literal[
    "asks",
    "points",
    "pushes_back",
    "closes",
    "drops",
    "wants_person",
    "chats",
    "calculates",
    "talks_to_others",
]
Speaker = Literal["asker", "customer", "staff"]
OnStep = Callable[[str], None]
"""Told each step as it starts, in the asker's language. Called on the event loop; never blocks."""


@dataclass(frozen=True, slots=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str
    own: bool = True
    """The asker said it to the bot, or it answers that. No other reaches a tool or the web."""
    speaker: Speaker = "asker"
    """Who wrote a user's turn: whoever asks now, another customer, or one of the staff."""


@dataclass(frozen=True, slots=True)
class File:
    """Data about the question: never evidence, a citation, or a query to the outside."""

    name: str
    text: str = ""
    """Masked, for the chat model."""
    gist: str = ""
    """What is searched: its error lines, or else its opening words."""
    has_errors: bool = False
    image: bytes | None = field(default=None, repr=False)
    """A screenshot as JPEG, for a chat model that the operator lets see images."""


@dataclass(frozen=True, slots=True)
class Asker:
    """Who is asking, as the platform says; never taken from a message or a model."""

    platform: str = "terminal"
    user_id: str = ""
    channel_id: str = ""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    history: tuple[Turn, ...] = ()
    asker: Asker = Asker()
    internal_sources: frozenset[str] = frozenset()
    """The internal sources that may be searched beside the public ones."""
    tools: frozenset[str] | None = None
    """The tools that may be called; None for the configured default."""
    outside: frozenset[str] | None = None
    """Any of direct, web and github; None for the configured default."""
    use_model: bool = True
    """False answers with excerpts and calls no API."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """`Reply.memory` of this person's last reply in this thread."""
    files: tuple[File, ...] = ()
    pointed_at: Turn | None = None
    """The message that this one replies to or forwards."""
    act: Act | None = None
    """Set where the caller knows it, as for a Not helpful vote; else the graph works it out."""
    in_thread: bool = False
    """The history is one case, in plain sight, so not even a whole question is answered twice."""
    reaches_staff: bool = True
    """False where no person can be called, so that none is offered."""


@dataclass(frozen=True, slots=True)
class Citation:
    n: int
    passage: Passage
    quote: str
    """The words of the passage that support the answer."""

    def to_json(self) -> dict[str, Any]:
        passage = self.passage
        return {
            "n": self.n,
            "source": passage.source,
            "doc_id": passage.doc_id,
            "title": passage.cited_as,
            "url": passage.url,
            "quote": self.quote,
        }


@dataclass(frozen=True, slots=True)
class Outage:
    """A chat model has failed several times in a row, and is no longer waited for."""

    cause: str
    """For the operator."""
    since: datetime
    """The same for as long as this outage lasts."""


@dataclass(frozen=True, slots=True)
class Reply:
    intent: Intent
    outcome: Outcome
    text: str
    """Markdown with citation marks, without the list of sources."""
    citations: tuple[Citation, ...] = ()
    retrieved: tuple[str, ...] = ()
    llm_calls: int = 0
    ms: int = 0
    log: tuple[str, ...] = ()
    """For the operator: each step, with the cause of any failure."""
    tokens: int = 0
    language: str = "en"
    generation: str = ""
    tried_queries: tuple[str, ...] = ()
    related: tuple[Passage, ...] = ()
    """Close articles that a notice suggests, best first."""
    confidence: float = 0.0
    """The local judge's score for the best excerpt, from 0 to 1."""
    sure: bool = False
    """Good enough to post where nobody asked the bot."""
    fault: str = ""
    """For the operator, beside outcome `error`: a set-up problem and its fix, such as no index."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """JSON to hand back with the next question: tool results, an open request, a quiz.

    While its "awaiting" key is true, the person's next message belongs to this exchange,
    even if it does not look like a question.
    """
    checks: tuple[str, ...] = ()
    """The verifier's verdicts, as plain sentences in the asker's language."""
    off_topic: bool = False
    """The question is not about what the docs cover, even if it was answered from outside."""
    outage: Outage | None = None
    model_answered: bool = False
    """A request to a chat model succeeded for this very reply."""
    act: Act = "asks"
    """What the message was taken to do."""
    question: str = ""
    """What was answered, where that is not the message: the one pointed at or pushed back on."""
    offers_person: bool = False
    """The text offers a person, so the way to call one belongs under it."""
    escalates: bool = False
    """The question is on a subject for which a person is called as well."""
    lacks: str = ""
    """Beside an answer to a part of the question: what the help center does not say."""
    excerpts: tuple[str, ...] = ()
    """For each of `related`, the quotation that is shown on request, with the mark [1]."""

    def to_json(self) -> dict[str, Any]:
        return {
            "intent": self.intent,
            "outcome": self.outcome,
            "text": self.text,
            "citations": [citation.to_json() for citation in self.citations],
            "retrieved": list(self.retrieved),
            "llm_calls": self.llm_calls,
            "ms": self.ms,
            "log": list(self.log),
            "related": [article_json(one) for one in self.related if self.outcome == "not_found"],
        }


def article_json(passage: Passage) -> dict[str, str]:
    return {name: getattr(passage, name) for name in ("doc_id", "source", "title", "url")}


class Answerer(Protocol):
    async def answer(self, question: Question, on_step: OnStep | None = None) -> Reply:
        """Never raises: a fault is a reply whose outcome is `error`."""
