"""Puts everyday Korean into the words that a help center writes."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

SYNONYMS = Path(__file__).with_name("korean_synonyms.txt")
_WORD = re.compile(r"\S+")


def in_written_words(text: str, is_used: Callable[[str], bool]) -> str:
    """Before each everyday word, the synonyms of it that the docs use and the text lacks."""
    held = text.casefold()
    meant: dict[str, int] = {}
    for said, written in _entries():
        if found := said.search(text):
            for word in written:
                if word.casefold() not in held and is_used(word):
                    meant.setdefault(word, found.start())

    def reworded(word: re.Match[str]) -> str:
        added = [new for new, at in meant.items() if word.start() <= at < word.end()]
        return " ".join([*added, word[0]])

    return _WORD.sub(reworded, text)


@cache
def _entries() -> list[tuple[re.Pattern[str], list[str]]]:
    lines = SYNONYMS.read_text(encoding="utf-8").splitlines()
    pairs = (line.split(":") for line in lines if line and not line.startswith("#"))
    return [
        (re.compile("|".join(map(_pattern, said.split())), re.IGNORECASE), written.split())
        for said, written in pairs
    ]


def _pattern(entry: str) -> str:
    """People leave out spaces, but a short entry inside a word is chance: 폰 in 쿠폰."""
    pattern = re.escape(entry).replace("_", " ?")
    if entry.isascii():
        return rf"(?<![a-z]){pattern}(?![a-z])"
    return pattern if len(entry.replace("_", "")) > 2 else rf"(?<![가-힣])(?:안|못|잘못)?{pattern}"
