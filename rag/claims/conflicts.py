"""Claims made of a passage's own words that still say something else."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rag.claims.source import Wording
from rag.claims.vocabulary import claim_terms, is_about_the_answer
from rag.text.facts.words import NEGATION
from rag.text.sentences import cut_clauses

CLOSE = 0.75
"""The share of a claim's terms that a sentence must have to be about the same thing."""

# These let a sentence say the same with or without a "not".
_OTHER_WAYS_TO_DENY = re.compile(
    r"\b(?:only|unless|until|except|without|avoid\w*|instead|rather|prevent\w*|fail\w*|lacks?|if"
    r"|whether|verify|ensure|but|while|whereas|free|optional|non\w*|(?:un|in|im)[a-z]+ble"
    r"|unsupported|disabled|excluded|or not|not just|not? \w+ than)\b|만 |제외|경우|무료",
    re.IGNORECASE,
)
_YES = re.compile(r"\W*(?:yes|네|예)\b", re.IGNORECASE)
_CLOSED = re.compile(r"\W*(?:is|are|do|does|will|can(?! you))\b", re.IGNORECASE)


def contradicts(claim: Wording, sentences: Sequence[Wording]) -> bool:
    if is_about_the_answer(claim.text) or claim.text.rstrip("*").endswith((":", "?")):
        return False
    return _is_reversed(claim, sentences) or _misplaces_an_amount(claim, sentences)


def confirms(claim: str, question: str) -> bool:
    """Whether it says yes to a yes-or-no question, whose words are then what needs support."""
    return bool(_YES.match(claim) or (_CLOSED.match(question) and not NEGATION.search(claim)))


def _is_reversed(claim: Wording, sentences: Sequence[Wording]) -> bool:
    """Such as "Gift cards can be refunded", where every sentence on that says "cannot"."""
    enough = max(2, CLOSE * len(claim.distinct))
    close = [s for s in sentences if len(claim.distinct & s.distinct) >= enough]
    if not close or any(_OTHER_WAYS_TO_DENY.search(one.text) for one in (claim, *close)):
        return False
    return all(_denies(claim, sentence) or _denies(sentence, claim) for sentence in close)


def _denies(sentence: Wording, other: Wording) -> bool:
    """Whether it negates a word that the other, which negates nothing, has."""
    if NEGATION.search(other.text):
        return False
    for clause in cut_clauses(sentence.text):
        around = pairwise(map(claim_terms, NEGATION.split(clause)))
        for negation, (before, after) in zip(NEGATION.findall(clause), around, strict=True):
            negated = before[-1:] if "가" <= negation <= "힣" else after[:2]
            if negated and other.distinct.issuperset(negated):
                return True
    return False


def _misplaces_an_amount(claim: Wording, sentences: Sequence[Wording]) -> bool:
    """Such as "Express costs $5", where $5 is Standard's price and Express has another."""
    amounts = [amount for amount in claim.amounts.quantities if amount.unit]
    for unit in {amount.unit for amount in amounts}:
        measure, *more = {amount.measure for amount in amounts if amount.unit == unit}
        stating = [s for s in sentences if measure in s.figures]
        rest = (s for s in sentences if measure not in s.figures)
        others = [s for s in rest if any(known.unit == unit for known in s.amounts.quantities)]
        if not more and stating and others and _fits_better(claim, others, stating):
            return True
    return False


def _fits_better(claim: Wording, others: Sequence[Wording], stating: Sequence[Wording]) -> bool:
    """By far, or with every word, as where two sentences differ only in what they name."""
    other, own = (
        max(len(s.distinct & claim.distinct) for s in group) for group in (others, stating)
    )
    if other > 2 * own and 3 * other >= len(claim.distinct):
        return True
    whole = [any(claim.distinct <= s.distinct for s in group) for group in (others, stating)]
    return len(claim.distinct) > 1 and whole == [True, False]
