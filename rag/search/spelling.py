"""Mends typos against the words of the docs."""

import re
from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rag.index.reader import IndexView
from rag.search.keywords import TermCounts
from rag.text.stopwords import STOP_TERMS
from rag.text.terms import terms

MOST_MENDED = 6
ENDINGS = ("s", "ed", "ing", "er", "ly")
LONG_WORD = 9
"""From this length on, two slips are forgiven."""

# A capital inside a sentence, or a joining mark, shows a name: it is not ours to correct.
_WORD = re.compile(r"(?:^[A-Z]|(?<![\w./:@`-])[a-z])[a-z]{3,24}(?![\w@`-]|[./:]\w)")
# Letters that sound alike, and neighbours on the keyboard.
_CONFUSED = (
    *("aeiouy", "csz", "ckq", "gj"),
    *("qwas", "wesd", "erdf", "rtfg", "tygh", "yuhj", "uijk", "iokl", "opl"),
    *("aszx", "sdxc", "dfcv", "fgvb", "ghbn", "hjnm", "jkm"),
)
# Weak, or it would keep a replaced generation's files open.
_STEMS: WeakKeyDictionary[IndexView, dict[str, list[str]]] = WeakKeyDictionary()


def mend(text: str, view: IndexView, counts: TermCounts, is_word: Callable[[str], bool]) -> str:
    """A real word is left alone even if the docs lack it: it may be the very thing asked for."""
    unknown = [word for word in dict.fromkeys(_WORD.findall(text)) if _is_unknown(word, counts)]
    typos = [word for word in unknown if not any(map(is_word, _bases(word.lower())))][:MOST_MENDED]
    mended = {word: _closest(word.lower(), view) for word in typos}
    return _WORD.sub(lambda match: mended.get(match[0]) or match[0], text)


def _is_unknown(word: str, counts: TermCounts) -> bool:
    term = terms(word)[0]
    return term not in STOP_TERMS and not counts.frequency(term)


def _bases(word: str) -> set[str]:
    bases = {word.removesuffix(ending) for ending in ENDINGS}
    return {word, *(base for base in bases if len(base) >= 4)}


def _closest(typo: str, view: IndexView) -> str | None:
    """The index holds stems, so the likely ones are looked up in a passage for their spelling."""
    stems = _by_initial(view).get(typo[0], [])
    # A slip in the ending keeps the stemmer from removing it.
    guesses = {terms(typo)[0], *(typo[:-cut] for cut in (1, 2, 3, 4) if len(typo) - cut >= 5)}
    close = {
        stem: distance + (guess != terms(typo)[0])
        for guess in sorted(guesses, key=len)
        for stem, distance, _ in process.extract(guess, stems, scorer=OSA.distance, score_cutoff=1)
    }
    for stem in sorted(close, key=lambda stem: (close[stem], -view.document_frequency(stem)))[:3]:
        if word := next((w for w in _spellings(stem, view) if _is_slip(typo, w)), None):
            return word
    return None


def _spellings(stem: str, view: IndexView) -> list[str]:
    (passage,) = view.passages([int(view.keyword_scores({stem: 1}).argmax())])
    words = set(re.findall(rf"\b{stem[:2]}[a-z]+", passage.search_text.lower()))
    found = sorted(word for word in words if terms(word) == [stem])
    inflected = (word + ending for word in found for ending in ENDINGS)
    return [*found, *(word.removesuffix("s") for word in found), *inflected]


def _is_slip(typo: str, word: str) -> bool:
    if len(typo) == 4:
        # Too many short names and acronyms are one letter away from a word.
        return OSA.distance(typo, word) == 1 and (len(word) > 4 or sorted(typo) == sorted(word))
    swapped = [{a, b} for a, b in zip(typo, word, strict=False) if a != b]
    if len(typo) == len(word) and len(swapped) == 1:
        return any(swapped[0] <= set(keys) for keys in _CONFUSED)
    return OSA.distance(typo, word) <= (2 if len(typo) >= LONG_WORD else 1)


def _by_initial(view: IndexView) -> dict[str, list[str]]:
    if view not in _STEMS:
        stems = defaultdict(list)
        for term in view.vocabulary():
            if term.isascii() and term.isalpha():
                stems[term[0]].append(term)
        _STEMS[view] = stems
    return _STEMS[view]
