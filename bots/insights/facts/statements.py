"""Cuts Markdown into its sentences, list items, table rows and lines of code."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from bots.insights.facts.lexicon import is_filler
from rag.claims.quantities import plain, read_amounts
from rag.text.marks import code_blocks
from rag.text.sentences import split_sentences

_COMMENT = re.compile(r"\s*(?://|# |<!--|/\*)")
_QUOTE = re.compile(r"^(?:[ \t]*> ?)+", re.MULTILINE)
_WRAP = re.compile(r"(?<=[^\s|`~])[ \t]*\n[ \t]*(?![-*+•] |\d{1,3}[.)] |[#|\s]|```|~~~)")
_IMAGE = re.compile(r"!\[[^\]\n]{0,500}\]\([^)\n]{0,2000}\)")
_LINK = re.compile(r"\[([^\]\n]{0,500})\]\([^)\n]{0,2000}\)")
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|[$€£¥₩%✓✔✅✗✘❌]")
_CAPITAL_FOLLOWS = re.compile(r"\||[:.!?] ")
_CODE_TOKEN = re.compile(r"\w+|[^\w\s\"';,]")
_CONTRACTIONS = (
    (re.compile(r"\bcan(?:not|'t)\b", re.IGNORECASE), "can not"),
    (re.compile(r"\bwon't\b", re.IGNORECASE), "will not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"'ll\b"), " will"),
    (re.compile(r"'(?:s|re|ve|d|m)\b"), ""),
)
_LITERAL = re.compile(
    r"`([^`]+)`|(?<![\w.+@/-])((?:https?://|[\w.+-]+@)?[\w-]+(?:\.[a-z][\w-]+)+(?:/[^\s)*`|]*)?"
    r"|--[a-z][\w-]+|[a-z]+(?:_[a-z0-9]+)+)",
    re.ASCII,
)


@dataclass(frozen=True)
class Statement:
    text: str
    code: bool = False

    @cached_property
    def words(self) -> tuple[str, ...]:
        """As written, without punctuation or markup."""
        if self.code:
            return tuple(_CODE_TOKEN.findall(self.text))
        text = self.text.replace("’", "'")
        for contraction, spelled_out in _CONTRACTIONS:
            text = contraction.sub(spelled_out, text)
        return tuple(_WORD.findall(text))

    @cached_property
    def key(self) -> str:
        """Equal for statements that differ only in case, punctuation and markup."""
        words = " ".join(self.words)
        return words if self.code else words.lower()

    @cached_property
    def literals(self) -> frozenset[str]:
        """What must be typed exactly: commands, addresses and identifiers."""
        found = (code or bare.rstrip(".,;:") for code, bare in _LITERAL.findall(self.text))
        return frozenset() if self.code else frozenset(found)

    @cached_property
    def names(self) -> frozenset[str]:
        """Capitalised words that don't owe it to their place: products, plans, buttons."""
        found: set[str] = set()
        for clause in _CAPITAL_FOLLOWS.split(self.text):
            words = _WORD.findall(clause)
            label = len(words) <= 2 and clause != self.text
            found.update(word for word in words[1:] if word[0].isupper() and word != "I")
            found.update(w for w in words[:label] if w[0].isupper() and not is_filler(w))
            found.update(
                word for word in words[:1] if not word[1:].islower() and word[1:].isalpha()
            )
        return frozenset(word for word in found if word.isascii())

    @cached_property
    def amounts(self) -> dict[object, str]:
        """Its numbers, dates and times by value, each with its words."""
        quantities, moments = read_amounts(plain(self.text))
        counted = (one for one in quantities if one.unit or not one.spelled or one.value > 1)
        found: dict[object, str] = {one.measure: one.text for one in counted}
        for one in moments:
            on_the_dial = frozenset(minutes % 720 for minutes in one.minutes)
            found[one.year, one.month, one.day, on_the_dial] = one.text
        return found

    def says_the_same(self, other: "Statement") -> bool:
        return self.key == other.key and all(literal in other.text for literal in self.literals)


@lru_cache(maxsize=4096)
def split_statements(markdown: str) -> tuple[Statement, ...]:
    """Link targets are dropped: a renamed file changes them, and no fact with them."""
    text = _QUOTE.sub("", unicodedata.normalize("NFKC", markdown))
    found = []
    for sentence in split_sentences(_unwrapped(text), marks=True):
        if sentence.is_code:
            lines = (line.strip() for line in sentence.text.splitlines())
            found += [Statement(line, code=not _COMMENT.match(line)) for line in lines]
        else:
            found.append(Statement(" ".join(re.sub(r"\*\*|\\", "", sentence.text).split())))
    return tuple(statement for statement in found if any(c.isalnum() for c in statement.text))


def _unwrapped(markdown: str) -> str:
    """Each paragraph and list item on one line, with labels in place of links."""
    lines = markdown.split("\n")
    code = {number for block in code_blocks(markdown) for number in block}
    runs = groupby(enumerate(lines), key=lambda numbered: numbered[0] in code)
    texts = ((is_code, "\n".join(line for _, line in run)) for is_code, run in runs)
    return "\n".join(
        text if is_code else _LINK.sub(r"\1", _IMAGE.sub("", _WRAP.sub(" ", text)))
        for is_code, text in texts
    )
