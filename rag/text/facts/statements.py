"""A sentence, list item, table row or line of code, with the facts that can be read from it."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rag.text.decoding import folded
from rag.text.facts.amounts import Amounts, read_amounts
from rag.text.facts.literals import take_literals
from rag.text.facts.words import content_stems, is_filler, words_of
from rag.text.markdown import one_line, unstruck, unwrapped
from rag.text.sentences import split_sentences

_COMMENT = re.compile(r"//|# |<!--|/\*")
_CAPITAL_FOLLOWS = re.compile(r"\||[:.!?] ")
_CODE_TOKEN = re.compile(r"\w+|[^\w\s\"';,]")


@dataclass(frozen=True)
class Statement:
    text: str
    code: bool = False

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(_CODE_TOKEN.findall(self.text)) if self.code else words_of(self.text)

    @cached_property
    def stems(self) -> set[str]:
        return content_stems(self.words)

    @cached_property
    def key(self) -> str:
        """Equal for statements that differ only in case, punctuation and markup."""
        words = " ".join(self.words)
        return words if self.code else words.lower()

    @cached_property
    def literals(self) -> frozenset[str]:
        """What must be typed exactly."""
        return frozenset() if self.code else frozenset().union(*take_literals(self.text)[0])

    @cached_property
    def names(self) -> frozenset[str]:
        """Capitalised words that don't owe it to their place: products, plans, buttons."""
        found: set[str] = set()
        for clause in _CAPITAL_FOLLOWS.split(self.text):
            words = words_of(clause)
            label = len(words) <= 2 and clause != self.text
            found.update(word for word in words[1:] if word[0].isupper() and word != "I")
            found.update(w for w in words[:label] if w[0].isupper() and not is_filler(w))
            found.update(w for w in words[:1] if not w[1:].islower() and w[1:].isalpha())
        return frozenset(word for word in found if word.isascii())

    @cached_property
    def amounts(self) -> Amounts:
        return read_amounts(self.text)

    @cached_property
    def figures(self) -> dict[Hashable, str]:
        """Its amounts, dates and times, each with its words. The keys are the same in every
        language and unit."""
        counted = (q for q in self.amounts.quantities if q.unit or not q.spelled or q.value > 1)
        found: dict[Hashable, str] = {quantity.measure: quantity.text for quantity in counted}
        for one in self.amounts.moments:
            found[one.month, one.day, frozenset(at % 720 for at in one.minutes)] = one.text
            found |= {(None, one.year): one.text} if one.year else {}
        return found

    def says_the_same(self, other: "Statement") -> bool:
        return self.key == other.key and all(literal in other.text for literal in self.literals)


@lru_cache(maxsize=4096)
def split_statements(markdown: str) -> tuple[Statement, ...]:
    """Link targets are dropped: a renamed file changes them, and no fact with them."""
    found = []
    for sentence in split_sentences(unwrapped(folded(unstruck(markdown))), marks=True):
        if sentence.is_code:
            lines = (line.strip() for line in sentence.text.splitlines())
            found += [Statement(line, code=not _COMMENT.match(line)) for line in lines]
        else:
            found.append(Statement(one_line(re.sub(r"\*\*|\\", "", sentence.text))))
    return tuple(statement for statement in found if any(c.isalnum() for c in statement.text))
