"""The soft part of the claim check: sentences whose words the passages don't seem to support."""

import math
import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rag.claims.source import Source, Wording, root
from rag.claims.vocabulary import GENERAL, is_about_the_answer
from rag.text.terms import terms

_LONG_NAME = re.compile(r"[A-Z][a-z]{1,30}(?: (?:of |and |for )?[A-Z][a-z]{1,30}){1,5}")


class Signs(NamedTuple):
    """What speaks against a sentence."""

    new_words: float
    """The share of its words that are specific and in no passage."""
    new_phrase: float
    """Grows with the longest run of such words."""
    new_pairs: float
    """The share of its neighbouring words that no passage has near each other."""
    new_names: float
    """Grows with its capitalised new words."""
    new_nearby: float
    """`new_words` of the sentence before or after it: inventions come in runs."""
    about_the_answer: float
    entailed: float
    """The entailment model's log odds, scaled; 0 if it did not read the sentence."""
    constant: float = 1.0


class Fit(NamedTuple):
    """A logistic regression; `python -m benchmarks.claims` fits it and cross-validates it."""

    weights: Signs
    tolerance: float
    """The most that the squares of an answer's risks may add up to."""


BY_WORDS = Fit(Signs(1.25, 1.25, 2.0, 1.64, 2.11, -0.84, 0.0, -4.21), 0.048)
WITH_MODEL = Fit(Signs(0.88, 1.12, 1.14, 1.24, 1.87, -1.17, -0.77, -3.92), 0.11)


def signs_of(claim: Wording, sources: Sequence[Source], entailed: float = 0.5) -> Signs:
    spelled_out = _spelled_out(claim.text, sources)
    new = {
        term
        for term in claim.distinct - GENERAL - spelled_out
        if not any(root(term) in source.words for source in sources)
    }
    specific = (term in new for term in claim.terms if term not in GENERAL)
    phrase = max((sum(run) for _, run in groupby(specific)), default=0)
    pairs = list(pairwise(claim.terms))
    new_pairs = sum(not any(pair in source.pairs for source in sources) for pair in pairs)
    # An abbreviation in capitals is often the writer's own.
    names = new.intersection(terms(" ".join(filter(str.istitle, claim.names))))
    chance = min(max(entailed, 0.001), 0.999)
    return Signs(
        new_words=len(new) / (len(claim.distinct) + 2),
        new_phrase=math.log1p(phrase),
        new_pairs=new_pairs / (len(pairs) + 1),
        new_names=math.log1p(len(names)),
        new_nearby=0.0,
        about_the_answer=is_about_the_answer(claim.text),
        entailed=math.log(chance / (1 - chance)) / 4,
    )


def in_context(signs: Sequence[Signs | None]) -> list[Signs | None]:
    """None stands for a sentence whose words cannot be compared."""
    shares = [0.0, *(one.new_words if one else 0.0 for one in signs), 0.0]
    return [
        one._replace(new_nearby=max(shares[at], shares[at + 2])) if one else None
        for at, one in enumerate(signs)
    ]


def doubts(signs: Sequence[Signs | None], fit: Fit) -> list[bool]:
    """Small risks add up, so the riskiest sentences are doubted until the rest is tolerable."""
    risks = [risk(one, fit.weights) if one else 0.0 for one in signs]
    doubted, total = [False] * len(risks), 0.0
    for at in sorted(range(len(risks)), key=risks.__getitem__):
        total += risks[at] ** 2
        doubted[at] = total > fit.tolerance
    return doubted


def risk(signs: Signs, weights: Signs) -> float:
    odds = sum(sign * weight for sign, weight in zip(signs, weights, strict=True))
    return 1 / (1 + math.exp(-odds))


def _spelled_out(claim: str, sources: Sequence[Source]) -> set[str]:
    """The words of "Single Sign On", where a passage says SSO."""
    return {
        term
        for name in _LONG_NAME.findall(claim)
        if any("".join(filter(str.isupper, name)) in source.text for source in sources)
        for term in terms(name)
    }
