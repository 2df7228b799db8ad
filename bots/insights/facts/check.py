"""Finds the statements that an answer rested on, and follows each into the new docs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from bots.insights.facts.compare import Models, lost_facts
from rag.exchange import Citation
from rag.passage import Passage
from rag.text.facts.statements import Statement, split_statements
from rag.text.facts.words import stem, words_of
from rag.text.language import detect_language

EDITED = 0.6
"""From this likeness on, a new statement is the old one edited."""
REWRITTEN = 0.3
PARAPHRASED = 0.6
SAME_SECTION = 0.6
_SIGNPOST = re.compile(
    r"(?:see|read|learn more|check out|for more|here's how|here is how|take a look)\b",
    re.IGNORECASE,
)
_RETIRED = re.compile(
    r"no longer|not anymore|deprecated|discontinued|been (?:removed|retired)|더 이상|중단",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Change:
    old: str
    new: str
    """Empty when the docs no longer say it at all."""
    passage: Passage | None
    """Where the new words are."""


class Revision:
    """What became of one cited passage. Made once, however many answers cite it."""

    def __init__(self, old: Passage, candidates: Sequence[Passage], models: Models) -> None:
        """`candidates` are its document's passages now, and the most similar of other ones."""
        self._old, self._models = old, models
        self._statements = split_statements(old.text)
        self._candidates = candidates
        self.successor = self._find_successor()
        self.homes = {self.successor}
        """The passages that its statements are in now, with None if some are nowhere."""
        self._names = frozenset().union(*(s.names for s in self._statements))
        self._broken = list(self._find_broken())
        self.changes = [change for _, _, change in self._broken]
        self.homes.update(change.passage for change in self.changes)

    def changes_for(self, answer: str, citation: Citation) -> list[Change]:
        """Those that touch what this answer said; all of them if the section is gone."""
        if not self.successor and not any(h and self._in_same_document(h) for h in self.homes):
            return self.changes
        said = split_statements(answer) if self._broken else ()
        quoted = " ".join(f"{statement.key} " for statement in said).lower().split()
        return [
            change
            for statement, lost, change in self._broken
            if _contains(quoted, statement)
            or (self._supports(statement, said, citation) and _repeats(answer, statement, lost))
        ]

    def _supports(self, statement: Statement, said: Sequence[Statement], cited: Citation) -> bool:
        """Whether a claim in the answer's own words came from this statement."""
        verbatim = {old.key for old in self._statements}
        claims = [claim for claim in said if claim.key not in verbatim]
        if detect_language(" ".join(c.text for c in said)) != detect_language(self._old.text):
            quote = " ".join(part.key for part in split_statements(cited.quote))
            return _contains(quote.lower().split(), statement)
        return any(self._came_from(claim, statement) for claim in claims)

    def _came_from(self, claim: Statement, statement: Statement) -> bool:
        shared, most = _shared(claim, statement), max(_shared(claim, s) for s in self._statements)
        return shared >= max(min(len(claim.stems), 2), 0.8 * most, 1)

    def _in_same_document(self, passage: Passage) -> bool:
        return (passage.source, passage.doc_id) == (self._old.source, self._old.doc_id)

    def _find_successor(self) -> Passage | None:
        same = (passage for passage in self._candidates if passage.digest == self._old.digest)
        heirs = (passage for passage in self._candidates if self._continues(passage))
        return next(filter(self._in_same_document, same), None) or max(
            heirs, key=self._kinship, default=None
        )

    def _kinship(self, passage: Passage) -> float:
        same_heading = passage.headings[-1:] == self._old.headings[-1:]
        labels = 0.3 * same_heading + 0.1 * (passage.title == self._old.title)
        # Its own place counts most; then the very same text, before a look-alike next door.
        place = (0.5 if same_heading else 0.3) * self._in_same_document(passage)
        return self._overlap(passage) + labels + place + 0.15 * (passage.text == self._old.text)

    def _overlap(self, passage: Passage) -> float:
        old, new = _stems(self._old), _stems(passage)
        return len(old & new) / max(len(old), 1)

    def _continues(self, passage: Passage) -> bool:
        """A sibling article, such as the same guide for another product, is no successor."""
        if self._in_same_document(passage):
            return passage.headings == self._old.headings or self._overlap(passage) >= REWRITTEN
        labelled = (
            passage.title == self._old.title or passage.headings[-1:] == self._old.headings[-1:]
        )
        return self._overlap(passage) >= (SAME_SECTION if labelled else 0.9)

    def _find_broken(self) -> Iterable[tuple[Statement, Sequence[str], Change]]:
        now = split_statements(self.successor.text) if self.successor else ()
        fresh = _unmatched(now, self._statements)
        for statement in _unmatched(self._statements, now):
            if found := self._follow(statement, fresh):
                yield statement, *found
        for notice in fresh:
            old = max(self._statements, key=lambda s: _shared(notice, s), default=None)
            if old in now and _RETIRED.search(notice.text) and not _RETIRED.search(self._old.text):
                yield old, (), Change(old.text, notice.text, self.successor)

    def _follow(
        self, old: Statement, fresh: Sequence[Statement]
    ) -> tuple[Sequence[str], Change] | None:
        here = [(new, self.successor) for new in _with_neighbours(fresh)]
        if not (match := _most_alike(old, here, EDITED)):
            around = self._around()
            if home := next((p for new, p in around if old.says_the_same(new)), None):
                self.homes.add(home)
                return None
            nearby = [(new, p) for new, p in around if self._in_same_document(p)]
            match = _most_alike(old, nearby, 0.8) or self._rewritten(old, here)
        if not match:
            return ((), Change(old.text, "", None)) if _states_a_fact(old) else None
        joined = self._as_joined(old, match[0])
        lost = lost_facts(joined, match[0], self._names, self._models)
        return None if lost is None else (lost, Change(old.text, match[0].text, match[1]))

    def _as_joined(self, old: Statement, new: Statement) -> Statement:
        """With its old neighbour, if the new statement is the two joined."""
        at = self._statements.index(old)
        options = _with_neighbours(self._statements[max(at - 1, 0) : at + 2])
        joined = (one for one in options if old.text in one.text)
        return max(joined, key=lambda one: _in_any_order(one, new))

    def _around(self) -> list[tuple[Statement, Passage]]:
        others = (p for p in self._candidates if p is not self.successor and not self._is_twin(p))
        return [(new, passage) for passage in others for new in split_statements(passage.text)]

    def _is_twin(self, passage: Passage) -> bool:
        """Another article that also repeats what stayed here was not given what went."""
        if not self.successor or self._in_same_document(passage):
            return False
        stayed = {one.key for one in split_statements(self.successor.text) if len(one.words) > 3}
        return any(one.key in stayed for one in split_statements(passage.text))

    def _rewritten(self, old: Statement, options: "_Options") -> "_Option | None":
        scored = [(self._models.closeness(old.text, one[0].text), one) for one in options[:40]]
        closeness, option = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        # A bare number or label has too few words to be alike; its place identifies it.
        alone = len(options) == 1 and len(old.words) <= 3
        return option if closeness >= PARAPHRASED or alone else None


_Option = tuple[Statement, Passage | None]
_Options = Sequence[_Option]


def _stems(passage: Passage) -> set[str]:
    return {one for statement in split_statements(passage.text) for one in statement.stems}


def _shared(one: Statement, other: Statement) -> int:
    return len(one.stems & other.stems)


def _unmatched(statements: Sequence[Statement], others: Sequence[Statement]) -> list[Statement]:
    """Counts repeats, so that one of two equal table rows or steps can change."""
    spare, by_key = Counter(other.key for other in others), {other.key: other for other in others}
    unmatched = []
    for statement in statements:
        spare[statement.key] -= 1
        if spare[statement.key] < 0 or not statement.says_the_same(by_key[statement.key]):
            unmatched.append(statement)
    return unmatched


def _with_neighbours(statements: Sequence[Statement]) -> list[Statement]:
    """Also each two in a row, since a sentence may have been split."""
    pairs = pairwise(statements)
    return [
        *statements,
        *(Statement(f"{a.text} {b.text}") for a, b in pairs if not a.code | b.code),
    ]


def _in_any_order(one: Statement, other: Statement) -> float:
    return fuzz.ratio(sorted(one.key.split()), sorted(other.key.split()))


def _most_alike(old: Statement, options: _Options, at_least: float) -> _Option | None:
    def likeness(option: _Option) -> float:
        new = option[0]
        joined = len(old.words) >= 4 and len(new.words) > len(old.words)
        inside = 0.9 * fuzz.partial_ratio(old.key, new.key, score_cutoff=85) if joined else 0
        # Any two sentences share many letters, so only a high score by letters means anything.
        spelled = fuzz.ratio(old.key, new.key, score_cutoff=75)
        return max(_in_any_order(old, new), spelled, inside) / 100

    best = max(options, key=likeness, default=None)
    return best if best and likeness(best) >= at_least else None


def _states_a_fact(statement: Statement) -> bool:
    if statement.code or statement.literals or statement.figures:
        return True
    if statement.text.endswith("?") or _SIGNPOST.match(statement.text):
        return False
    listed = not statement.text.endswith((".", "!", ":"))
    return len(statement.stems) >= (1 if listed else 2)


def _contains(words: Sequence[str], statement: Statement) -> bool:
    return f" {statement.key.lower()} " in f" {' '.join(words)} "


def _repeats(answer: str, statement: Statement, lost: Sequence[str]) -> bool:
    """Whether an answer in its own words repeats the part of the statement that changed."""
    lost_text = "; ".join(lost)
    if amounts := Statement(lost_text).figures.keys() & statement.figures.keys():
        return any(amounts & claim.figures.keys() for claim in split_statements(answer))
    if not lost or detect_language(answer) != detect_language(statement.text):
        return True
    said = {stem(word) for claim in split_statements(answer) for word in claim.words}
    return not said.isdisjoint(map(stem, words_of(lost_text)))
