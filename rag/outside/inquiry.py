"""One question's way through the outside subgraph."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rag.exchange import Citation, Intent, Outcome, Question, Reply
from rag.models.chat import ChatModel, ModelError
from rag.passage import Passage
from rag.run import Run
from rag.subgraph import Done
from rag.text.catalogue import say
from rag.text.markdown import literal

CALLS_FOR_AN_ANSWER = 2
"""A draft and its verdict; lesser decisions go by rule rather than use these up."""

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Inquiry:
    question: Question
    """Only the asker's own words, without the thread."""
    run: Run
    allowed: frozenset[str]
    model: ChatModel | None
    """None also once it has failed."""
    code_first: bool
    results: list[Passage] = field(default_factory=list)
    repository: str = ""
    trouble: str | None = None
    log: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    reply: Reply | None = None

    def step(self, phrase: str) -> None:
        self.run.step(say(phrase, self.run.language, name=self.repository))

    async def decide(
        self,
        decision: Callable[[ChatModel, str, Run], Awaitable[T]],
        otherwise: T,
        kept_calls: int = CALLS_FOR_AN_ANSWER,
    ) -> T:
        if not self.model or self.run.max_llm_calls - self.run.llm_calls <= kept_calls:
            return otherwise
        try:
            return await decision(self.model, self.question.text, self.run)
        except ModelError as error:
            self.log.append(f"outside: {error}")
            self.model = None
            return otherwise

    def fail(self, trouble: str, error: object) -> None:
        logger.warning("%s", error)
        self.log.append(f"outside: {error}")
        self.trouble = trouble

    def answer(self, label: str, text: str, citations: Sequence[Citation] = ()) -> Done:
        intent: Intent = "direct" if label == "outside_direct" else "web"
        text = f"{say(label, self.run.language, name=literal(self.repository))}\n\n{text}"
        return self.finish(intent, "answered", text, citations)

    def finish(
        self, intent: Intent, outcome: Outcome, text: str, citations: Sequence[Citation] = ()
    ) -> Done:
        log, checks = tuple(self.log), tuple(self.checks)
        self.reply = Reply(intent, outcome, text, tuple(citations), log=log, checks=checks)
        return "done"
