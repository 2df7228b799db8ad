"""A linear classifier over a message's spelling and, where there is one, its embedding."""

import unicodedata
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from rag.models.encoders import Embedder, Floats
from rag.routing.examples import LABELS, Label

BUCKETS = 2**14
WEIGHTS = Path(__file__).with_name("weights.npz")
STEP = 1 / 16
"""Weights are stored as whole multiples of this, which compress well."""

_TOKEN = regex.compile(r"\w+|[?^]|\p{So}")
_HANGUL = regex.compile(r"\p{Hangul}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def classify(text: str, embedder: Embedder | None) -> dict[Label, float]:
    """The chance of each label."""
    found = features(text, embedder)
    present = found.nonzero()[0]
    scores = found[present] @ _weights(head_of(embedder))[present] * np.float32(STEP)
    return dict(zip(LABELS, softmax(scores).tolist(), strict=True))


def head_of(embedder: Embedder | None) -> str:
    """The name of the weights that go with an embedder."""
    return "spelling" if not embedder else "multilingual" if embedder.multilingual else "english"


@cache
def _weights(head: str) -> NDArray[np.int16]:
    with np.load(WEIGHTS) as stored:
        return np.asarray(stored[head])


def features(text: str, embedder: Embedder | None) -> Floats:
    return np.concatenate(
        [spelling(text), embedder.embed_query(text) if embedder else []], dtype="f"
    )


def is_latin(text: str) -> bool:
    return not _OTHER_SCRIPT.search(text)


def spelling(text: str) -> Floats:
    """Hashed words, pairs of words and runs of letters, and the message's length."""
    words = _TOKEN.findall(regex.sub(r"\d+", "0", text.replace("'", "")))
    phrases = [*words, *map(" ".join, pairwise(["<", *words, ">"]))]
    found = np.zeros(BUCKETS, np.float32)
    for group in (phrases, _runs(words)):
        buckets = list({zlib.crc32(each.encode()) % (BUCKETS - 8) + 8 for each in group})
        found[buckets] += 0.7 / max(len(buckets), 4) ** 0.5
    # The first eight places hold a constant, the length and the script.
    found[0] = 0.3
    found[1 + min(len(words).bit_length(), 5)] = 0.3
    found[7] = 0.3 if _HANGUL.search(text) else 0.0
    return found


def _runs(words: list[str]) -> list[str]:
    """Hangul is also taken apart, so that 돼, 되 and 됐 have something in common."""
    runs = []
    for word in words:
        letters = f"<{unicodedata.normalize('NFD', word)}>"
        runs += [f"#{letters[i : i + n]}" for n in (3, 4, 5) for i in range(len(letters) - n + 1)]
    # Korean is spaced as people please, and Chinese and Japanese not at all.
    unspaced = "".join(word for word in words if not is_latin(word))
    return [*runs, *unspaced, *map("".join, pairwise(unspaced))]


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares
