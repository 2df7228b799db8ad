"""Fits the classifier from the examples: `python -m rag.routing.fitting [MODEL_CACHE]`."""

import hashlib
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from rag.models.encoders import ENGLISH_EMBEDDER, REVISIONS, EncoderOptions, Encoders, Floats
from rag.routing.classifier import STEP, WEIGHTS, Classifier, is_embeddable, softmax, spelling
from rag.routing.examples import LABELS, Label, as_compared, read_examples

PENALTY = 0.01
ROUNDS = 250

# People run two messages together, and then the second is what they mean.
_JOINED: list[tuple[Label, Label, int]] = [
    ("hello", "question", 80),
    ("thanks", "question", 60),
    ("preface", "question", 30),
    ("solved", "question", 30),
    ("vague", "question", 30),
    ("thanks", "follow_up", 30),
    ("thanks", "pushback", 30),
    ("detail", "pushback", 30),
    ("pushback", "person", 40),
    ("hello", "person", 15),
    ("hello", "vague", 15),
    ("thanks", "solved", 20),
    ("thanks", "goodbye", 15),
]


def fit(examples: Sequence[tuple[str, Label]], embed: Callable[[str], Floats]) -> Classifier:
    rows = [
        (as_compared(text), label) for text, label in (*examples, *_joined(examples), *_unknown())
    ]
    targets = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for _, label in rows]]
    spellings = np.stack([spelling(text) for text, _ in rows])
    latin = [n for n, (text, _) in enumerate(rows) if is_embeddable(text)]
    both = np.hstack([spellings[latin], np.stack([embed(rows[n][0]) for n in latin])])
    return Classifier(_regress(spellings, targets), _regress(both, targets[latin]))


def fingerprint() -> str:
    """Of what the weights rest on, so that a test can tell when they are stale."""
    examples = read_examples()
    digest = hashlib.sha256(repr((examples, LABELS, REVISIONS[ENGLISH_EMBEDDER])).encode())
    for text, _ in examples[::50]:
        digest.update(repr(spelling(text).nonzero()[0].tolist()).encode())
    return digest.hexdigest()


def _joined(examples: Sequence[tuple[str, Label]]) -> list[tuple[str, Label]]:
    chance, joined = random.Random(0), []
    for first, second, count in _JOINED:
        for latin in (True, False):
            starts, ends = (
                [text for text, label in examples if (label, is_embeddable(text)) == (part, latin)]
                for part in (first, second)
            )
            for _ in range(count if latin else count // 2):
                parts = [chance.choice(starts), chance.choice(ends)]
                order = -1 if chance.random() < 0.25 else 1
                joined.append((chance.choice((", ", ". ", " ")).join(parts[::order]), second))
    return joined


def _unknown() -> list[tuple[str, Label]]:
    """Made-up words, which teach that what it has never seen is a question: a product's jargon."""
    chance = random.Random(0)

    def word(first: str, last: str) -> str:
        return "".join(
            chr(chance.randint(ord(first), ord(last))) for _ in range(chance.randint(3, 6))
        )

    alphabets = ["az"] * 6 + ["가힣", "一龥", "ぁん", "ая"]
    return [
        (" ".join(word(*ends) for _ in range(length)), "question")
        for ends in alphabets
        for length in (1, 1, 1, 2, 2, 3) * 3
    ]


def _regress(features: Floats, targets: Floats) -> Floats:
    """Logistic regression by accelerated descent, over examples since they are the fewer."""
    likeness = features @ features.T
    rate = 4 / likeness.sum(axis=1).mean()
    shares = ahead = np.zeros_like(targets)
    for step in range(ROUNDS):
        moved = ahead - rate * (softmax(likeness @ ahead) - targets + PENALTY * ahead)
        shares, ahead = moved, moved + step / (step + 3) * (moved - shares)
    return features.T @ shares


def main(cache: str = "~/.cache/citedesk/models") -> None:
    embedder = Encoders(EncoderOptions(Path(cache).expanduser())).embedder(ENGLISH_EMBEDDER)
    fitted = fit(read_examples(), embedder.embed_query)
    np.savez_compressed(
        WEIGHTS,
        by_spelling=np.round(fitted.by_spelling / STEP).astype(np.int16),
        by_both=np.round(fitted.by_both / STEP).astype(np.int16),
        fingerprint=fingerprint(),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
