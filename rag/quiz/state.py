"""A quiz between turns, as it travels in the reply's memory."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

KEY = "quiz"
VERSION = 1
IDLE_SECONDS = 24 * 3600
"""After this long, the person's next message is a question again."""
MAX_TEXT = 400
EXCHANGES_KEPT = 5


@dataclass(slots=True)
class Quiz:
    """Holds no passages: each turn searches again, so a withdrawn article leaves at once."""

    topic: str
    language: str
    updated: float
    replies: int = 0
    question: str = ""
    """The last one asked."""
    cards: list[str] = field(default_factory=list)
    """The keys of the cards that the rules asked from, the current one last."""
    on_card: bool = False
    """The last question came from a card rather than the model."""
    revealed: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    exchanges: list[list[str]] = field(default_factory=list)
    """Earlier questions, each with its reply."""
    version: int = VERSION

    def record(self, reply: str) -> None:
        self.replies += 1
        self.exchanges = [*self.exchanges, [self.question, reply[:MAX_TEXT]]][-EXCHANGES_KEPT:]


def running(memory: Mapping[str, Any], now: float) -> Quiz | None:
    stored = memory.get(KEY)
    if not stored or stored.get("version") != VERSION or now - stored["updated"] > IDLE_SECONDS:
        return None
    # A copy, since the caller's memory must stay as it was if the turn fails.
    return Quiz(**asdict(Quiz(**stored)))


def with_quiz(memory: Mapping[str, Any], quiz: Quiz | None) -> dict[str, Any]:
    others = {key: value for key, value in memory.items() if key not in (KEY, "awaiting")}
    return {**others, KEY: asdict(quiz), "awaiting": True} if quiz else others
