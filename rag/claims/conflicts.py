"""Claims made of a passage's own words that still say something else."""

import re
from collections.abc import Sequence

from rag.claims.source import Wording
from rag.claims.vocabulary import claim_terms, is_about_the_answer

CLOSE = 0.75
"""The share of a claim's terms that a sentence must have to be about the same thing."""

_NEGATION = re.compile(
    r"(?<!or )\b(?:not|no|never|cannot|unable)\b(?! only| just| \w+ than)|n['’]t\b"
    r"|(?P<korean>없|않|못[하합해 ]|불가|아[니닙]|안 ?[되됩돼])",
    re.IGNORECASE,
)
# These let a sentence say the same with or without a "not".
_OTHER_WAYS_TO_DENY = re.compile(
    r"\b(?:only|unless|until|except|without|avoid\w*|instead|rather|prevent\w*|fail\w*|lacks?|if"
    r"|whether|verify|ensure|but|while|whereas|free|optional|non\w*|(?:un|in|im)[a-z]+ble"
    r"|unsupported|disabled|excluded)\b|만 |제외|경우|무료",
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
    return bool(_YES.match(claim) or (_CLOSED.match(question) and not _NEGATION.search(claim)))


def _is_reversed(claim: Wording, sentences: Sequence[Wording]) -> bool:
    """Such as "Gift cards can be refunded", where every sentence on that says "cannot"."""
    enough = max(2, CLOSE * len(claim.distinct))
    close = [s for s in sentences if len(claim.distinct & s.distinct) >= enough]
    if not close or any(_OTHER_WAYS_TO_DENY.search(one.text) for one in (claim, *close)):
        return False
    return all(_denies(claim, sentence) or _denies(sentence, claim) for sentence in close)


def _denies(sentence: Wording, other: Wording) -> bool:
    """Whether it negates a word that the other, which negates nothing, has."""
    if _NEGATION.search(other.text):
        return False
    for match in _NEGATION.finditer(sentence.text):
        before, after = sentence.text[: match.start()], sentence.text[match.end() :]
        clause = re.split(r"[,;:.]", after)[0]
        negated = claim_terms(before)[-1:] if match["korean"] else claim_terms(clause)[:2]
        if negated and other.distinct.issuperset(negated):
            return True
    return False


def _misplaces_an_amount(claim: Wording, sentences: Sequence[Wording]) -> bool:
    """Such as "Express costs $5", where $5 is Standard's price and Express has another."""
    for unit, figures in claim.amounts.items():
        if len(figures) > 1:
            continue
        stating = [s for s in sentences if figures <= s.figures]
        others = [s for s in sentences if unit in s.amounts and s not in stating]
        if stating and others and _fits_better(claim, others, stating):
            return True
    return False


def _fits_better(claim: Wording, others: Sequence[Wording], stating: Sequence[Wording]) -> bool:
    """By far, or with every word, as where two sentences differ only in what they name."""
    other, own = (
        max(len(s.distinct & claim.distinct) for s in group) for group in (others, stating)
    )
    if other > 2 * own and 3 * other >= len(claim.distinct):
        return True
    words = {term for term in claim.distinct if not term[0].isdigit()}
    whole = [any(words <= s.distinct for s in group) for group in (others, stating)]
    return len(words) > 1 and whole == [True, False]
