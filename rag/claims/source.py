"""A passage as the claim check reads it: sentence by sentence, each of which can be evidence."""

from dataclasses import dataclass
from functools import cached_property

from rag.claims.vocabulary import claim_terms
from rag.passage import Passage
from rag.text.facts.statements import Statement
from rag.text.language import detect_language
from rag.text.markdown import unstruck
from rag.text.sentences import split_sentences
from rag.text.terms import terms

NEAR = 4
"""Terms up to this far apart count as said together."""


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

    def closest(self, claim: Wording) -> Wording | None:
        """None when no sentence has anything in common with the claim."""
        best = max(self.sentences, key=claim.overlap, default=None)
        return best if best and claim.overlap(best) else None


def root(term: str) -> str:
    return term[:5]
