"""Splits an answer into claims, and finds each one's evidence in the passage that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rag.claims.facts import Facts, lacking
from rag.claims.sentences import split_sentences
from rag.claims.support import content_terms
from rag.text.language import detect_language


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    missing: tuple[str, ...]
    """The numbers, dates, addresses and commands that its passages lack."""
    doubted: bool
    """Its passages don't seem to say this. Can be a false alarm."""
    quotes: tuple[tuple[int, str], ...]
    """Each of its passages' numbers with the closest words there, the best first."""

    @property
    def supported(self) -> bool:
        return not self.missing and not self.doubted

    @property
    def evidence(self) -> str:
        return self.quotes[0][1] if self.quotes else ""


@dataclass(frozen=True, slots=True)
class ClaimReport:
    claims: tuple[Claim, ...]

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fact for claim in self.claims for fact in claim.missing))

    @property
    def doubted(self) -> tuple[str, ...]:
        return tuple(claim.text for claim in self.claims if claim.doubted)

    @property
    def supported(self) -> bool:
        return all(claim.supported for claim in self.claims)

    def quote(self, passage: int) -> str:
        """The words of this passage that the claims rest on."""
        quotes = [quote for claim in self.claims for n, quote in claim.quotes if n == passage]
        return quotes[0] if quotes else ""


def check_claims(
    answer: str, passages: Sequence[str], question: str = "", *, marks: bool = True
) -> ClaimReport:
    """Mark [1] names the first passage. An answer without marks is checked against them all."""
    sentences = split_sentences(answer, marks=True)
    sentences = sentences if marks else [replace(s, cited=()) for s in sentences]
    asked = Facts(question)
    everywhere = tuple(dict.fromkeys(n for s in sentences for n in s.cited)) or tuple(
        range(1, len(passages) + 1)
    )
    claims = []
    facts = {}
    for sentence in sentences:
        cited = tuple(n for n in sentence.cited or everywhere if 1 <= n <= len(passages))
        source = "\n\n".join(passages[n - 1] for n in cited)
        if cited not in facts:
            facts[cited] = Facts(source)
        if sentence.is_code:
            missing = [
                line for line in sentence.text.split("\n") if not facts[cited].has_code(line)
            ]
        else:
            missing = lacking(sentence.text, facts[cited], asked)
        words = content_terms(sentence.text)
        novel = words - content_terms(source + " " + question)
        doubted = len(novel) > 0.6 * len(words) and detect_language(
            sentence.text
        ) == detect_language(source)
        quotes = [
            (
                n,
                max(
                    (s.text for s in split_sentences(passages[n - 1])),
                    key=lambda t: len(words & content_terms(t)),
                    default="",
                ),
            )
            for n in cited
        ]
        claims.append(Claim(sentence.text, tuple(missing), doubted, tuple(quotes)))
    return ClaimReport(tuple(claims))
