"""A linear classifier over a message's spelling and, where there is one, its embedding."""

import unicodedata
import zlib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex

from rag.models.encoders import Floats
from rag.routing.examples import LABELS, Label

BUCKETS = 2**14
WEIGHTS = Path(__file__).with_name("weights.npz")
STEP = 1 / 16
"""Weights are stored as whole multiples of this, which compress well."""

_TOKEN = regex.compile(r"\w+|[?^]|\p{So}")
_HANGUL = regex.compile(r"\p{Hangul}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


@dataclass(frozen=True, slots=True)
class Classifier:
    by_spelling: Floats
    by_both: Floats
    """Rows for the spelling, then for the embedding; a column for each label."""

    def chances(self, text: str, embedding: Floats | None) -> dict[Label, float]:
        features, weights = spelling(text), self.by_spelling
        if embedding is not None:
            features, weights = np.concatenate([features, embedding]), self.by_both
        present = features.nonzero()[0]
        return dict(
            zip(LABELS, softmax(features[present] @ weights[present]).tolist(), strict=True)
        )


@cache
def shipped() -> Classifier:
    with np.load(WEIGHTS) as stored:
        return Classifier(*(stored[name] * np.float32(STEP) for name in ("by_spelling", "by_both")))


def is_embeddable(text: str) -> bool:
    """The English embedder makes nothing of other scripts."""
    return not _OTHER_SCRIPT.search(text)


def spelling(text: str) -> Floats:
    """Hashed words, pairs of words and runs of letters, and the message's length."""
    words = _TOKEN.findall(regex.sub(r"\d+", "0", text.replace("'", "")))
    phrases = [*words, *map(" ".join, pairwise(["<", *words, ">"]))]
    features = np.zeros(BUCKETS, np.float32)
    for group in (phrases, _runs(words)):
        buckets = list({zlib.crc32(each.encode()) % (BUCKETS - 8) + 8 for each in group})
        features[buckets] += 0.7 / max(len(buckets), 4) ** 0.5
    features[0] = 0.3
    features[1 + min(len(words).bit_length(), 5)] = 0.3
    features[7] = 0.3 if _HANGUL.search(text) else 0.0
    return features


def _runs(words: list[str]) -> list[str]:
    """Hangul is also taken apart, so that 돼, 되 and 됐 have something in common."""
    runs = []
    for word in words:
        letters = f"<{unicodedata.normalize('NFD', word)}>"
        runs += [f"#{letters[i : i + n]}" for n in (3, 4, 5) for i in range(len(letters) - n + 1)]
    # Korean is spaced as people please, and Chinese and Japanese not at all.
    unspaced = "".join(word for word in words if not is_embeddable(word))
    return [*runs, *unspaced, *map("".join, pairwise(unspaced))]


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares
