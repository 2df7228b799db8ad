"""A passage as the claim check reads it: sentence by sentence, each of which can be evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rag.claims.tables import cell_sentences
from rag.claims.vocabulary import claim_terms
from rag.passage import Passage
from rag.text.facts.statements import Statement
from rag.text.language import detect_language
from rag.text.markdown import unmarked, unstruck
from rag.text.sentences import split_sentences
from rag.text.terms import terms

NEAR = 4
"""Terms up to this far apart count as said together."""
MOST_COVERING = 4


@dataclass(frozen=True)
class Wording(Statement):
    """A sentence of an answer or of a passage."""

    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def terms(self) -> list[str]:
        return claim_terms(self.text)

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.terms)

    def overlap(self, other: "Wording") -> int:
        """A shared figure says more than a shared word."""
        figures = len(self.figures.keys() & other.figures) if self.figures else 0
        return len(self.distinct & other.distinct) + 2 * figures


class Source:
    def __init__(self, passage: Passage | str) -> None:
        self.body = passage if isinstance(passage, str) else passage.text
        """What may be quoted."""
        self.text = unstruck(
            passage if isinstance(passage, str) else f"{passage.search_text}\n\n{passage.url}"
        )
        """What may be relied on: also the headings and the address."""
        self._headings = "" if isinstance(passage, str) else passage.heading_path

    @cached_property
    def language(self) -> str:
        return detect_language(self.body)

    @cached_property
    def words(self) -> frozenset[str]:
        """Each term, and its first letters, which "dehydrate" and "dehydrator" share."""
        found = set(terms(self.text))
        return frozenset(found | {root(term) for term in found})

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        said = claim_terms(self.text)
        return frozenset(
            (term, other)
            for at, term in enumerate(said)
            for other in said[max(0, at - NEAR) : at + NEAR + 1]
        )

    @cached_property
    def sentences(self) -> list[Wording]:
        found: dict[str, Wording] = {}
        position = 0
        for sentence in split_sentences(self.body):
            if (start := self.body.find(sentence.text, position)) >= 0:
                found.setdefault(sentence.text, Wording(sentence.text, start=start))
                position = start + len(sentence.text)
        return list(found.values())

    @cached_property
    def origins(self) -> dict[Wording, Wording]:
        """What it says, without markup and a table cell by cell, each with its sentence or row."""
        table = cell_sentences(self.body, self.language) if "|" in self.body else {}
        return {
            Wording(said): sentence
            for sentence in self.sentences
            for said in table.get(sentence.text, [unmarked(unstruck(sentence.text))])
        }

    @cached_property
    def statements(self) -> list[Wording]:
        return [Wording(f"{self._headings}:")] * bool(self._headings) + list(self.origins)

    def evidence(self, claim: Wording, grounds: Sequence[Wording] = ()) -> list[Wording]:
        """The sentences that `grounds` came from, or else the closest, if any is close at all."""
        if own := [self.origins[one] for one in grounds if one in self.origins]:
            return list(dict.fromkeys(own))
        best = max(self.origins, key=claim.overlap, default=None)
        return [self.origins[best]] if best and claim.overlap(best) else []


def covering(claim: Wording, statements: Sequence[Wording]) -> list[int]:
    """The places of the few that have the claim's words and figures between them, closest first."""
    words, figures, found = set(claim.distinct), set(claim.figures), []

    def gain(at: int) -> int:
        shared = len(figures.intersection(statements[at].figures)) if figures else 0
        return len(words & statements[at].distinct) + 2 * shared

    for _ in range(MOST_COVERING if statements else 0):
        if not gain(best := max(range(len(statements)), key=gain)):
            break
        found.append(best)
        words -= statements[best].distinct
        figures -= statements[best].figures.keys()
    return found


def root(term: str) -> str:
    return term[:5]
