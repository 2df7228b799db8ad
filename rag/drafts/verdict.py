"""A draft, and what the verifier makes of it."""

from dataclasses import dataclass
from typing import Literal

from rag.exchange import Citation
from rag.text.catalogue import say

Grade = Literal["pass", "retry", "research", "giveup"]
Failure = Literal["down", "calls_spent"]

LONGEST_REASON = 200
MOST_RETRIES = 2


@dataclass(frozen=True, slots=True)
class Draft:
    text: str = ""
    """For a failure, its cause."""
    failure: Failure | None = None
    cut_short: bool = False
    lacks: str = ""
    """The part of the question that the text leaves open, in the model's unchecked words."""
    query: str = ""
    """What the model would search for next."""
    off_topic: bool = False


@dataclass(frozen=True, slots=True)
class Verdict:
    grade: Grade
    reason: str = ""
    text: str = ""
    """Only on a pass: the draft, with its marks numbered from 1 as the citations are."""
    citations: tuple[Citation, ...] = ()
    judged: bool = False
    failure: Failure | None = None
    log: tuple[str, ...] = ()
    """Of all the drafts that `write_verified` tried."""

    @property
    def log_line(self) -> str:
        return f"verify: {self.grade}" + (f" ({self.reason})" if self.reason else "")

    def check(self, language: str) -> str:
        """For the asker, who is not told why a model failed."""
        unjudged = self.grade == "pass" and not self.judged
        return say("check_unjudged" if unjudged else f"check_{self.grade}", language)
