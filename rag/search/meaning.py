"""Compares a question with texts by their vectors."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rag.models.encoders import Embedder, Floats
from rag.search.query import Query

LAST_ANSWER_WEIGHT = 0.5
REMEMBERED_VECTORS = 20_000

_UNRELATED_QUESTIONS = ("Who painted this ceiling?", "Why do owls hunt at night?")
_UNRELATED_TEXTS = (
    "Open the settings page and choose a new billing address.",
    "Simmer the lentils for twenty minutes, then add salt.",
    "The server returns an error when the token has expired.",
)


class Meanings:
    """One embedder, which remembers the vectors of texts that are not in the index."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._vectors: dict[str, Floats] = {}
        self._lock = threading.Lock()
        questions = np.stack([embedder.embed_query(text) for text in _UNRELATED_QUESTIONS])
        cosines = embedder.embed_passages(_UNRELATED_TEXTS) @ questions.T
        # The cosine of unrelated texts is near 0 with some models, and above 0.7 with others.
        self.floor = np.float32(np.clip(cosines.mean(), 0, 0.95))

    def of(self, query: Query) -> "Meaning":
        texts = [*query.weighted_texts, (query.last_answer, LAST_ANSWER_WEIGHT)]
        parts = [weight * self.embedder.embed_query(text) for text, weight in texts if text]
        vector: Floats = np.stack(parts).sum(axis=0)
        return Meaning(vector / np.float32(np.linalg.norm(vector)), self)

    def vectors(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            if len(self._vectors) > max(REMEMBERED_VECTORS, 2 * len(texts)):
                self._vectors.clear()
            if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
                self._vectors.update(zip(new, self.embedder.embed_passages(new), strict=True))
            return np.stack([self._vectors[text] for text in texts])


@dataclass(frozen=True, slots=True)
class Meaning:
    """One question's vector."""

    vector: Floats
    space: Meanings

    @property
    def multilingual(self) -> bool:
        return self.space.embedder.multilingual

    def similarity(self, cosines: Floats) -> Floats:
        """0 for an unrelated text and 1 for the same, whatever the model."""
        return (cosines - self.space.floor) / (1 - self.space.floor)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        return list(map(float, self.similarity(self.space.vectors(texts) @ self.vector)))
