"""Fits the classifier from the examples: `python -m rag.routing.fitting [MODEL_CACHE]`."""

import hashlib
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag.models.encoders import (
    ENGLISH_EMBEDDER,
    MULTILINGUAL_EMBEDDER,
    REVISIONS,
    Embedder,
    EncoderOptions,
    Encoders,
    Floats,
)
from rag.routing.classifier import STEP, WEIGHTS, features, head_of, is_latin, softmax, spelling
from rag.routing.examples import LABELS, Label, as_compared, read_examples
from rag.text.stopwords import content_words

PENALTY = 0.01
ROUNDS = 200

_EMBEDDERS = (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER)
# People run two messages together, and then the second is what they mean.
_JOINED: list[tuple[Label, Label, int]] = [
    ("hello", "question", 80),
    ("thanks", "question", 60),
    ("preface", "question", 30),
    ("solved", "question", 30),
    ("vague", "question", 30),
    ("thanks", "follow_up", 30),
    ("agreed", "question", 30),
    ("noted", "question", 30),
    ("agreed", "pushback", 20),
    ("declined", "pushback", 20),
    ("noted", "thanks", 15),
    ("thanks", "pushback", 30),
    ("detail", "pushback", 30),
    ("pushback", "person", 40),
    ("hello", "person", 15),
    ("hello", "vague", 15),
    ("thanks", "solved", 20),
    ("thanks", "goodbye", 15),
    ("question", "question", 60),
    ("detail", "question", 40),
]


def fit(examples: Sequence[tuple[str, Label]], embedder: Embedder | None) -> NDArray[np.int16]:
    """A row for each feature and a column for each label."""
    rows = [
        (as_compared(text), label)
        for text, label in (*examples, *_joined(examples), *_jargon(examples))
    ]
    if embedder and not embedder.multilingual:
        rows = [row for row in rows if is_latin(row[0])]
    targets = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for _, label in rows]]
    weights = _regress(np.stack([features(text, embedder) for text, _ in rows]), targets)
    return np.round(weights / STEP).astype(np.int16)


def fingerprint() -> str:
    """Of what the weights rest on, so that a test can tell when they are stale."""
    examples = read_examples()
    digest = hashlib.sha256(
        repr((examples, LABELS, [REVISIONS[name] for name in _EMBEDDERS])).encode()
    )
    for text, _ in examples[::50]:
        digest.update(repr(spelling(text).nonzero()[0].tolist()).encode())
    return digest.hexdigest()


def _joined(examples: Sequence[tuple[str, Label]]) -> list[tuple[str, Label]]:
    chance, joined = random.Random(0), []
    for first, second, count in _JOINED:
        for latin in (True, False):
            starts, ends = (
                [text for text, label in examples if (label, is_latin(text)) == (part, latin)]
                for part in (first, second)
            )
            for _ in range(count if latin else count // 2):
                parts = [chance.choice(starts), chance.choice(ends)]
                order = -1 if chance.random() < 0.25 else 1
                joined.append((chance.choice((", ", ". ", " ")).join(parts[::order]), second))
    return joined


def _jargon(examples: Sequence[tuple[str, Label]]) -> list[tuple[str, Label]]:
    """Lone subjects and made-up words, which teach that what was never seen is a question."""
    chance = random.Random(0)
    asked, other = (
        {
            word
            for text, label in examples
            if (label == "question") == wanted
            for word in content_words(text)
        }
        for wanted in (True, False)
    )
    subjects = sorted(word for word in asked - other if word.isalpha() and len(word) > 3)

    def word(first: str, last: str) -> str:
        return "".join(
            chr(chance.randint(ord(first), ord(last))) for _ in range(chance.randint(3, 6))
        )

    alphabets = ["az"] * 6 + ["가힣", "一龥", "ぁん", "ая"]
    lengths = (1, 1, 1, 2, 2, 3) * 3
    made_up = [" ".join(word(*ends) for _ in range(n)) for ends in alphabets for n in lengths]
    return [(text, "question") for text in (*subjects[::5], *made_up)]


def _regress(rows: Floats, targets: Floats) -> Floats:
    """Logistic regression by accelerated descent, over examples since they are the fewer."""
    likeness = rows @ rows.T
    rate = 4 / likeness.sum(axis=1).mean()
    shares = ahead = np.zeros_like(targets)
    for step in range(ROUNDS):
        moved = ahead - rate * (softmax(likeness @ ahead) - targets + PENALTY * ahead)
        shares, ahead = moved, moved + step / (step + 3) * (moved - shares)
    return rows.T @ shares


def main(cache: str = "~/.cache/citedesk/models") -> None:
    encoders, examples = Encoders(EncoderOptions(Path(cache).expanduser())), read_examples()
    heads = {
        head_of(one): fit(examples, one) for one in (None, *map(encoders.embedder, _EMBEDDERS))
    }
    np.savez_compressed(WEIGHTS, allow_pickle=False, fingerprint=fingerprint(), **heads)


if __name__ == "__main__":
    main(*sys.argv[1:])
