"""What an entailment model makes of a claim, given the statements that are closest to it."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol

from rag.claims.source import Wording, covering
from rag.text.markdown import unmarked

LIKELY = 0.5
BUDGET = 24_000
"""The bytes that the model reads for one answer, which bounds its time in any script."""
_SMALLEST_READING = 150

# It answers the question, which the model is not shown.
_YES_OR_NO = re.compile(r"\A\W*(?:yes|no|sure|sorry|네|예|아니[요오]|아뇨)(?:[,.!]\s*|\Z)", re.I)


class Chances(NamedTuple):
    entailed: float
    contradicted: float


class Entailment(Protocol):
    def __call__(self, premise: str, claim: str, language: str, /) -> Chances | None:
        """None when no model for the language can be had."""


class Reading(NamedTuple):
    entailed: float
    contradicted: float
    grounds: tuple[Wording, ...] = ()
    """The statements that it rests on, the closest first."""

    @property
    def follows(self) -> bool:
        return self.entailed >= LIKELY > self.contradicted


class Reader:
    """For the claims of one answer."""

    def __init__(self, entailment: Entailment, language: str) -> None:
        self._entailment, self._language, self._left = entailment, language, BUDGET

    def read(self, claim: Wording, statements: Sequence[Wording]) -> Reading | None:
        """None without a model, and once the budget is spent.

        A small model that is shown a whole passage accepts any mix of its words. So it is shown
        only the statements that cover the claim, and then the closest of them alone.
        """
        said = _YES_OR_NO.sub("", unmarked(claim.text))
        if not said or any(said == statement.text for statement in statements):
            return Reading(1, 0)
        if self._left <= 0 or not statements:
            return None

        def given(places: Container[int]) -> Chances | None:
            premise = " ".join(s.text for at, s in enumerate(statements) if at in places)
            self._left -= max(len(f"{premise}{said}".encode(errors="replace")), _SMALLEST_READING)
            return self._entailment(premise, said, self._language)

        cover = covering(claim, statements) or [0]
        if not (together := given(cover)):
            return None
        alone = (given(cover[:1]) if len(cover) > 1 else None) or together
        entailed, contradicted = map(max, together, alone)
        grounds = cover[:1] if alone.entailed >= LIKELY else cover
        # "It" and "after that" point to the sentence before, and a paraphrase shares few words.
        around = {*cover, cover[0] - 1, cover[0] + 1} & set(range(len(statements)))
        if max(entailed, contradicted) < LIKELY and len(around) > len(cover):
            entailed = max(entailed, (given(around) or together).entailed)
        return Reading(entailed, contradicted, tuple(statements[at] for at in grounds))
