"""Splits an answer into claims, and finds each one's evidence in the passage that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from rag.claims.conflicts import confirms, contradicts
from rag.claims.entailment import LIKELY, Entailment, Reader, Reading
from rag.claims.facts import Facts, lacking, lacking_code
from rag.claims.source import Source, Wording
from rag.claims.support import BY_WORDS, WITH_MODEL, Signs, doubts, in_context, signs_of
from rag.claims.vocabulary import asserted, is_about_the_answer
from rag.passage import Passage
from rag.text.language import detect_language
from rag.text.markdown import unstruck
from rag.text.sentences import Sentence, split_sentences


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    missing: tuple[str, ...]
    """The numbers, dates, addresses and commands that its passages lack."""
    contradicted: bool
    """Its passages seem to say something else, such as the opposite or another row's price."""
    signs: Signs | None
    """None for code, and for a claim in another language than its passages."""
    quotes: tuple[tuple[int, Wording], ...]
    """Its passages' numbers, each with its closest words there, the best first."""
    unfounded: bool = False
    """Too many of its words are in no passage."""
    reading: Reading | None = None
    """None if no entailment model read it."""

    @property
    def doubted(self) -> bool:
        """Can be a false alarm."""
        return self.contradicted or self.unfounded

    @property
    def supported(self) -> bool:
        return not self.missing and not self.doubted

    @property
    def evidence(self) -> str:
        return self.quotes[0][1].text if self.quotes else ""


@dataclass(frozen=True, slots=True)
class ClaimReport:
    claims: tuple[Claim, ...]
    passages: tuple[str, ...]

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fact for claim in self.claims for fact in claim.missing))

    @property
    def doubted(self) -> tuple[str, ...]:
        return tuple(claim.text for claim in self.claims if claim.doubted)

    @property
    def supported(self) -> bool:
        return all(claim.supported for claim in self.claims)

    @property
    def vouched(self) -> bool:
        """Fit to be posted with no judge: the entailment model found each sentence to follow."""
        return (
            self.supported
            and any(claim.quotes for claim in self.claims)
            and all(claim.reading and claim.reading.follows for claim in self.claims)
        )

    def quote(self, passage: int) -> str:
        """The stretch of this passage that the claims rest on; all of it when that is unknown."""
        quotes = [quote for claim in self.claims for n, quote in claim.quotes if n == passage]
        start = min((quote.start for quote in quotes), default=0)
        end = max((quote.end for quote in quotes), default=None)
        return self.passages[passage - 1][start:end].strip()


def check_claims(
    answer: str,
    passages: Sequence[Passage | str],
    question: str = "",
    *,
    marks: bool = True,
    entailment: Entailment | None = None,
) -> ClaimReport:
    """Mark [1] names the first passage. A sentence without a mark is checked against all that
    the answer cites, and an answer without marks, or with `marks` off, against all passages.
    Without `entailment`, only words and facts are compared."""
    sources = dict(enumerate(map(Source, passages), 1))
    sentences = split_sentences(unstruck(answer), marks=True)
    sentences = sentences if marks else [replace(s, cited=()) for s in sentences]
    all_cited = tuple(dict.fromkeys(n for s in sentences for n in s.cited)) or tuple(sources)
    asked, asked_facts, language = Source(question), Facts(question), detect_language(answer)

    @cache
    def facts_of(numbers: tuple[int, ...]) -> Facts:
        return Facts("\n\n".join(sources[n].text for n in numbers))

    stated = sum(bool(asserted(sentence.text)) for sentence in sentences)
    claims, reader = [], Reader(entailment, language, stated) if entailment else None
    for sentence in sentences:
        cited = {n: sources[n] for n in sentence.cited or all_cited if n in sources}
        if sentence.is_code:
            missing = lacking_code(sentence.text, facts_of(tuple(cited)))
        else:
            missing = lacking(sentence.text, facts_of(tuple(cited)), asked_facts)
        claims.append(_claim(sentence, tuple(missing), cited, asked, language, reader))
    signs = in_context([claim.signs for claim in claims])
    fit = WITH_MODEL if reader and reader.has_read else BY_WORDS
    weighed = (
        replace(claim, signs=one, unfounded=doubt or claim.unfounded)
        for claim, one, doubt in zip(claims, signs, doubts(signs, fit), strict=True)
    )
    return ClaimReport(tuple(weighed), tuple(source.body for source in sources.values()))


def _claim(
    sentence: Sentence,
    missing: tuple[str, ...],
    cited: dict[int, Source],
    asked: Source,
    language: str,
    reader: Reader | None,
) -> Claim:
    claim = Wording(sentence.text)
    states_nothing = is_about_the_answer(claim.text)
    if not cited:
        states_something = bool(claim.terms) and not states_nothing
        return Claim(claim.text, missing, False, None, (), unfounded=states_something)
    # A short sentence in Spanish can look English, so the whole answer's language counts too.
    languages = {language, detect_language(claim.text, language)}
    if sentence.is_code or not languages <= {source.language for source in cited.values()}:
        quotes = _quotes(claim, cited) or tuple((n, Wording(s.body)) for n, s in cited.items())
        copied = Reading(1, 0) if sentence.is_code and reader else None
        return Claim(claim.text, missing, False, None, quotes, reading=copied)
    statements = [s for source in cited.values() for s in source.statements]
    reading = reader.read(claim, statements) if reader else None
    repeatable = [] if confirms(claim.text, asked.text) else [asked]
    signs = signs_of(claim, [*cited.values(), *repeatable], reading.entailed if reading else LIKELY)
    grounds = reading.grounds if reading and reading.follows else ()
    quotes = () if states_nothing else _quotes(claim, cited, grounds)
    contradicted = contradicts(claim, statements) or bool(reading and reading.objects)
    return Claim(claim.text, missing, contradicted, signs, quotes, reading=reading)


def _quotes(
    claim: Wording, cited: dict[int, Source], grounds: Sequence[Wording] = ()
) -> tuple[tuple[int, Wording], ...]:
    quotes = [(n, one) for n, source in cited.items() for one in source.evidence(claim, grounds)]
    return tuple(sorted(quotes, key=lambda numbered: -claim.overlap(numbered[1])))
