"""Whether two versions of a statement differ in a fact, or only in wording."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from bots.insights.facts import lexicon
from rag.claims.entailment import Entailment
from rag.text.facts.literals import holds
from rag.text.facts.statements import Statement
from rag.text.facts.words import content_stems, is_filler, stem, words_of
from rag.text.language import detect_language
from rag.text.sentences import cut_clauses

Comparison = Callable[[str, str], float]

UNRELATED = 0.38
FOLLOWS = 0.9
LONG_CUT = 4
_NEXT_ITEM = re.compile(r"[()|]| (?:and|or|but|및|또는) ")
_DETERMINERS = ("a", "an", "the", "your", "our", "by", "via")


@dataclass(frozen=True, slots=True)
class Models:
    closeness: Comparison
    """How alike two texts are in meaning, as the cosine of their embeddings."""
    entailment: Entailment


@dataclass(frozen=True, slots=True)
class _Pair:
    old: Statement
    new: Statement
    lost: tuple[str, ...]
    gained: tuple[str, ...]
    swaps: tuple[tuple[int, str, str], ...]
    """Single words replaced in place: the position, the old word and the new."""


def lost_facts(
    old: Statement, new: Statement, names: frozenset[str], models: Models
) -> Sequence[str] | None:
    """None if only the wording differs. Else the words that no longer hold; none means all."""
    if old.code or new.code:
        return None if old.key == new.key else _missing(old.words, new.words)
    if literals := [literal for literal in old.literals if not _keeps(new, literal)]:
        return literals
    pair = _align(_mend_typos(old, new), new)
    if _polarity(pair.old.words) != _polarity(new.words) and not _double_turn(pair):
        return ()
    lost = (
        _numbers(pair)
        or _contrasts(pair)
        or _names(pair, names)
        or _cuts(pair)
        or _unrelated_nouns(pair, models.closeness)
        or _other_meaning(pair, models.entailment)
    )
    return lost or None


def _missing(words: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    spare = Counter(word.lower() for word in others)
    missing = []
    for word in words:
        spare[word.lower()] -= 1
        if spare[word.lower()] < 0:
            missing.append(word)
    return tuple(missing)


def _keeps(new: Statement, literal: str) -> bool:
    extended = any(literal in other for other in new.literals)
    return literal in new.literals or (not extended and holds(new.text, literal))


def _mend_typos(old: Statement, new: Statement) -> Statement:
    """Spells the old statement's words as the new one does."""
    text, gained = old.text, _missing(new.words, old.words)
    for word in _missing(old.words, new.words):
        if spelling := next((other for other in gained if _is_typo(word, other)), None):
            text = re.sub(rf"\b{re.escape(word)}\b", spelling, text, count=1)
    return Statement(text)


def _is_typo(one: str, other: str) -> bool:
    if not (one + other).isalpha() or (one + other).isupper() or min(len(one), len(other)) < 2:
        return False
    if OSA.distance(one.lower(), other.lower()) > 1 + (len(one) >= 8):
        return False
    both_real = all(lexicon.is_known(word) for word in (one, other))
    turned = not one.isascii() and lexicon.is_negation(one) != lexicon.is_negation(other)
    return not (both_real or turned or lexicon.exclude_each_other(one, other))


def _align(old: Statement, new: Statement) -> _Pair:
    steps = SequenceMatcher(None, old.key.split(), new.key.split(), autojunk=False).get_opcodes()
    swaps = tuple(
        (i, old.words[i], new.words[k])
        for step, i, j, k, m in steps
        if step == "replace" and j - i == m - k == 1
    )
    return _Pair(old, new, _missing(old.words, new.words), _missing(new.words, old.words), swaps)


def _polarity(words: Sequence[str]) -> tuple[int, list[str]]:
    limits = (lexicon.LIMITS.get(stem(word)) for word in words)
    return sum(map(lexicon.is_negation, words)), sorted(filter(None, limits))


def _opposites(pair: _Pair) -> list[str]:
    return [a for a in pair.lost if any(_are_opposites(a, b) for b in pair.gained)]


def _are_opposites(one: str, other: str) -> bool:
    """Negations are counted apart, so that "not available" equals "unavailable"."""
    denied = lexicon.is_negation(one) or lexicon.is_negation(other)
    return not denied and lexicon.exclude_each_other(one, other)


def _double_turn(pair: _Pair) -> bool:
    """Such as "not required" for "optional"."""
    negations = sum(map(lexicon.is_negation, (*pair.lost, *pair.gained)))
    turned = [word for word in _opposites(pair) if lexicon.has_two_sides(word)]
    return negations == len(turned) == 1


def _numbers(pair: _Pair) -> list[str]:
    """Those that went, changed, or changed places."""
    if gone := [text for value, text in pair.old.figures.items() if value not in pair.new.figures]:
        return gone
    if not pair.lost and not pair.gained:
        places = [(a, b) for a, b in zip(pair.old.words, pair.new.words, strict=True) if a != b]
        return [a for a, _ in places] if all(a[0].isdigit() for a, _ in places) else []
    # One of two equal numbers, or the digits of a code such as GA4.
    is_new = bool(pair.new.figures.keys() - pair.old.figures.keys())
    return [
        old
        for position, old, new in pair.swaps
        if old[0].isdigit()
        and new[0].isdigit()
        and old.replace(",", "") != new.replace(",", "")
        and pair.old.words[position - 1].lower() != "step"
        and (is_new or old not in " ".join(pair.old.figures.values()))
    ]


def _contrasts(pair: _Pair) -> list[str]:
    if _double_turn(pair):
        return []
    in_place = [a for _, a, b in pair.swaps if _are_opposites(a, b)]
    # "on" and "up" have an opposite only in "turn on" and the like, which a swap in place shows.
    anywhere = [word for word in _opposites(pair) if len(word) > 2 or not word.isascii()]
    # The amounts are equal, so "7 days" has become "a week".
    units = {last for text in pair.old.figures.values() for last in words_of(text)[1:][-1:]}
    converted = units if set(pair.lost) & {w for w in pair.old.words if w[0].isdigit()} else set()
    return [word for word in in_place + anywhere if word not in converted]


def _names(pair: _Pair, known: frozenset[str]) -> list[str]:
    known = frozenset(name for name in known if not is_filler(name))
    old_names, new_names = (side.names | known for side in (pair.old, pair.new))
    replaced = [a for _, a, b in pair.swaps if a in old_names and b[0].isupper()]
    if any(word in new_names for word in pair.gained):
        replaced += [word for word in pair.lost if word in old_names]
    kept = {stem(word) for word in pair.gained}
    return [name for name in replaced if stem(name) not in kept]


def _cuts(pair: _Pair) -> list[str]:
    """A clause or an item of a list that went, with nothing in its place."""
    if content_stems(pair.gained):
        return []
    gone = content_stems(pair.lost) - pair.new.stems
    parts = map(Statement, cut_clauses(_NEXT_ITEM.sub(", ", pair.old.text)))
    whole = any(part.stems and part.stems <= gone for part in parts)
    return [word for word in pair.lost if stem(word) in gone] * (whole or len(gone) >= LONG_CUT)


def _in_noun_phrase(before: Sequence[str]) -> bool:
    opening = next((word for word in reversed(before[-6:]) if is_filler(word)), "")
    return opening.lower() in _DETERMINERS


def _unrelated_nouns(pair: _Pair, closeness: Comparison) -> list[str]:
    """The one edit of a sentence, when it puts a different thing in a noun's place."""
    return [
        old
        for position, old, new in pair.swaps
        if len(pair.lost) <= 2
        and _in_noun_phrase(pair.old.words[:position])
        and len(content_stems((old, new))) == 2
        and closeness(old, new) < UNRELATED
    ]


def _other_meaning(pair: _Pair, entailment: Entailment) -> list[str]:
    """Words that gave way to others, after which the new sentence does not imply the old."""
    # The rules have found the amounts and names sound, and judge those better than the model.
    settled = words_of(" ".join([*pair.old.figures.values(), *pair.old.names]))
    if not set(settled).isdisjoint(pair.lost):
        return []
    gone = content_stems(pair.lost) - pair.new.stems
    added = content_stems(pair.gained) - pair.old.stems
    if not (gone and added) or detect_language(pair.old.text) != "en":
        return []
    chances = entailment(pair.new.text, pair.old.text, "en")
    unlikely = chances is not None and chances.entailed < FOLLOWS
    return [word for word in pair.lost if stem(word) in gone] * unlikely
