"""One question's budget of time and model calls, shared by all the nodes that work on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rag.exchange import OnStep


@dataclass(slots=True)
class Run:
    seconds: float = 45.0
    max_llm_calls: int = 10
    language: str = "en"
    on_step: OnStep | None = None
    clock: Callable[[], float] = time.monotonic
    llm_calls: int = 0
    tokens: int = 0
    model_answered: bool = False
    started: float = field(init=False)

    def __post_init__(self) -> None:
        self.started = self.clock()

    @property
    def elapsed(self) -> float:
        return self.clock() - self.started

    @property
    def remaining(self) -> float:
        return self.seconds - self.elapsed

    def step(self, description: str) -> None:
        if self.on_step:
            self.on_step(description)
