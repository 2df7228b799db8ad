"""The optional subgraphs, as the main graph sees them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from rag.exchange import Question, Reply
from rag.run import Run


class Replier(Protocol):
    async def reply(self, question: Question, run: Run) -> Reply | None:
        """None hands the question back. The main graph adds the time, calls and its own log."""


class Branch(Replier, Protocol):
    def wants(self, question: Question) -> bool:
        """A quick check that calls no model."""


class OnDemand:
    """A branch that is imported and built, in a thread, for the first question that wants it."""

    def __init__(self, wants: Callable[[Question], bool], build: Callable[[], Replier]) -> None:
        self.wants, self._build = wants, cache(build)
        self._building = asyncio.Lock()

    async def reply(self, question: Question, run: Run) -> Reply | None:
        async with self._building:
            branch = await asyncio.to_thread(self._build)
        return await branch.reply(question, run)


@dataclass(frozen=True, slots=True)
class Branches:
    quiz: Branch | None = None
    """Asked before routing."""
    tools: Branch | None = None
    """Asked after greetings and sums, or before routing while the memory is "awaiting"."""
    outside: Branch | None = None
    """Asked after `scope` and `not_found`."""
