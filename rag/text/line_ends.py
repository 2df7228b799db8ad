"""Joining the lines of a printed paragraph, where a word may be split at a line's end."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LAST_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*(?=-?$)")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")
_KEEPS_ITS_HYPHEN = re.compile(
    r"(?:e|self|non|third|well|one|two|three|full|half|cross|high|low|long|short|real)-\w+"
    r"|\w+-(?:in|up|on|off|out|based|only|free|time|day|month|year|party|friendly|specific)"
)
_KOREAN_ENDING = re.compile(
    r"(?:[습합됩입]?니다|다|[하]?세요|요|은|는|을|를|가|의|에|에서|에는|로|으로|부터|까지|마다)\b"
)


def vocabulary(lines: Iterable[str]) -> set[str]:
    """How a document spells its words where they are whole."""
    words, is_split = set(), False
    for line in lines:
        ends_split = line.endswith(("-", "\xad"))
        words.update(_WORD.findall(line.lower())[is_split : -1 if ends_split else None])
        is_split = ends_split
    return words


def runs_on(line: str, following: str) -> bool:
    """Whether the words alone show that a sentence goes on in the next line."""
    start = following[:1]
    return not re.search(r"[.!?:。]\W?$", line) and start.isalpha() and not start.isupper()


def ends_a_sentence(text: str) -> bool:
    return bool(re.search(r"[.!?](?!\S)|。", text))


def continued(line: str, following: str, words: set[str]) -> str:
    """The line as it reads with the next one straight after it."""
    if line.endswith("\xad") or _UNSPACED.fullmatch(line[-1:] + following[:1]):
        return line.removesuffix("\xad")
    last, first = _LAST_WORD.search(line[-60:]), _WORD.match(following)
    if not last or not first:
        return f"{line} "
    head, tail = last[0].lower(), first[0].lower()
    if not line.endswith("-"):
        is_korean = "가" <= head[-1] <= "힣" and "가" <= tail[0] <= "힣"
        is_split = is_korean and (head + tail in words or _KOREAN_ENDING.match(tail))
        return line if is_split else f"{line} "
    if tail in ("and", "or") and head + tail not in words:
        return f"{line} "
    is_compound = (
        not (head + tail).isalpha()
        or last[0][-1].isupper() != first[0][0].isupper()
        or f"{head}-{tail}" in words
        or _KEEPS_ITS_HYPHEN.fullmatch(f"{head}-{tail}")
        or (min(len(head), len(tail)) > 3 and {head, tail} <= words)
    )
    return line if is_compound and head + tail not in words else line[:-1]
