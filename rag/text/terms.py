"""The terms that the keyword index stores and a search looks up."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

from rag.text.decoding import folded
from rag.text.markdown import LINK_TARGET

TERMS_VERSION = 2
"""Raise it with any change to what `terms` returns: stored keyword indexes are then rebuilt."""

MAX_TERM_LENGTH = 64

# Scripts without spaces between words, or with particles joined on: Hangul, kana, Han, Thai.
_UNSPACED = "\uac00-\ud7a3\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\u0e01-\u0e4e"
_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_WORD}(?:(?:[-./:]|_+){_WORD})*)")
_JOINERS = re.compile(r"[-./:_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_CODE = re.compile(r"([a-z]{1,8})(\d{2,})")
_IGNORED = re.compile(r"\\(?=[^\w\s]|_)|[\u200b-\u200d\u00ad]|(?<=\d),(?=\d{3}\b)|(?<=\w)['’]s\b")
_APOSTROPHE = re.compile(r"(?<=n)['’](?=t\b)")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")

_thread = threading.local()


def terms(text: str) -> list[str]:
    """Stemmed words, identifiers both whole and in parts, and character pairs for CJK."""
    words = folded(LINK_TARGET.sub("", text)).split()
    return list(chain.from_iterable(map(_word_terms, words)))


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)] or [run]


@lru_cache(maxsize=30_000)
def _word_terms(word: str) -> tuple[str, ...]:
    found: list[str] = []
    for unspaced, token in _TOKEN.findall(_APOSTROPHE.sub("", _IGNORED.sub("", word))):
        found += _token_terms(token) if token else _pairs(unspaced)
    return tuple(found)


def _token_terms(token: str) -> tuple[str, ...]:
    """E-1042, e_1042 and E1042 share the term e1042; log-in and login share one too."""
    joined = _JOINERS.split(token)
    parts = [_fold(hump) for part in joined for hump in _CAMEL_HUMP.split(part)]
    whole = "".join(parts)
    if len(parts) == 1:
        code = _CODE.fullmatch(whole)
        found = [whole, *code.groups()] if code else [english_stem(whole)]
    elif whole.isdigit():
        # "1.5" is not "15".
        found = [token, *parts]
    else:
        found = [english_stem(whole), *map(english_stem, parts)]
    return tuple(term for term in found if 0 < len(term) <= MAX_TERM_LENGTH)


def _fold(word: str) -> str:
    word = word.casefold()
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", word)))


def english_stem(word: str) -> str:
    if not word.isalpha():
        return word
    # A stemmer must not be shared between threads.
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("english", 0)
    return str(_thread.stemmer.stemWord(word))
