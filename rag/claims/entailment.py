"""What an entailment model makes of a claim, given the statements that are closest to it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rag.claims.source import Wording, covering
from rag.claims.vocabulary import asserted, is_about_the_answer, is_assertion, unquoted

LIKELY = 0.5
SURE = 0.9
UNLIKELY = 0.2
FEW_CLAIMS = 3
FEW_TERMS = 10
BUDGET = 24_000
"""The bytes that the model reads for one answer, which bounds its time in any script."""
_SMALLEST_READING = 150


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
    objects: bool = False
    """The model is sure enough that the claim is wrong."""

    @property
    def follows(self) -> bool:
        return self.entailed >= LIKELY > self.contradicted


class Reader:
    """For one answer, which has this many `claims`."""

    def __init__(self, entailment: Entailment, language: str, claims: int) -> None:
        self._entailment, self._language, self._claims = entailment, language, claims
        self._left = BUDGET
        self.has_read = False

    def read(self, claim: Wording, statements: Sequence[Wording]) -> Reading | None:
        """None without a model, and once the budget is spent."""
        said = asserted(claim.text)
        if not said or (is_about_the_answer(said) and not claim.terms):
            return Reading(1, 0)
        if copied := tuple(statement for statement in statements if statement.text == said):
            return Reading(1, 0, copied[:1])
        if self._left <= 0 or not statements or not (found := self._weigh(claim, statements)):
            return None
        self.has_read = True
        return found._replace(objects=_speaks_against(found, claim, self._claims))

    def _weigh(self, claim: Wording, statements: Sequence[Wording]) -> Reading | None:
        """A small model that is shown a whole passage accepts any mix of its words. So it is shown
        only the statements that cover the claim, and then the closest of them alone."""
        said = unquoted(asserted(claim.text))

        def given(*places: int) -> Chances | None:
            premise = unquoted(" ".join(statements[at].text for at in sorted(places)))
            self._left -= max(len(f"{premise}{said}".encode(errors="replace")), _SMALLEST_READING)
            return self._entailment(premise, said, self._language)

        closest, *more = cover = covering(claim, statements) or [0]
        if not (together := given(*cover)):
            return None
        alone = (given(closest) if more else None) or together
        # Alone, another row's price can seem to fit; beside the right row it does not.
        alone = together if together.contradicted > SURE else alone
        entailed, contradicted = map(max, together, alone)
        rest = [at for at in range(len(statements)) if at not in cover]
        if entailed < LIKELY <= contradicted and rest:
            # The closest by its words may be about the thing's counterpart.
            rival = max(rest, key=lambda at: claim.overlap(statements[at]))
            is_close = 2 * claim.overlap(statements[rival]) >= claim.overlap(statements[closest])
            if is_close and (second := given(rival)) and second.entailed >= SURE:
                return Reading(*second, (statements[rival],))
        elif entailed < LIKELY and (around := [at for at in rest if abs(at - closest) == 1]):
            # "It" and "after that" point to the sentence before.
            entailed = max(entailed, (given(*cover, *around) or together).entailed)
        grounds = [closest] if alone.entailed >= LIKELY else cover
        return Reading(entailed, contradicted, tuple(statements[at] for at in grounds))


def _speaks_against(reading: Reading, claim: Wording, claims: int) -> bool:
    """The model errs on some true sentences, so the more `claims` an answer has, the surer it
    must be. It is most often right about a short claim, and one in a statement's own words."""
    if not is_assertion(claim.text) or len(claim.distinct) + len(claim.figures) < 2:
        return False
    if claims == 1 and len(claim.distinct) <= FEW_TERMS and reading.entailed < UNLIKELY:
        return True
    shared = len(claim.distinct & reading.grounds[0].distinct) / max(len(claim.distinct), 1)
    # Where several statements together entail it, only a close one outweighs them.
    if reading.entailed >= SURE and shared < 0.7:
        return False
    if claims <= FEW_CLAIMS:
        return reading.contradicted > LIKELY
    return reading.contradicted > SURE and shared >= 0.5
