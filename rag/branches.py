"""The optional subgraphs, as the main graph sees them."""

from dataclasses import dataclass
from typing import Protocol

from rag.exchange import Question, Reply
from rag.run import Run


class Branch(Protocol):
    def wants(self, question: Question) -> bool:
        """A quick check that calls no model."""

    async def reply(self, question: Question, run: Run) -> Reply | None:
        """None hands the question back. The main graph adds the time, calls and its own log."""


@dataclass(frozen=True, slots=True)
class Branches:
    quiz: Branch | None = None
    """Asked before routing."""
    tools: Branch | None = None
    """Asked after greetings and sums, or before routing while the memory is "awaiting"."""
    outside: Branch | None = None
    """Asked after `scope` and `not_found`."""
