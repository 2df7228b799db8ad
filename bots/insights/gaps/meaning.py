"""What a question is about, and the groups of questions that are about the same."""

import base64
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rag.text.stopwords import content_terms

SLOTS = 512
KEYWORD_SHARE = 0.45
"""Embeddings alone put all short Korean questions close together."""
Vector = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Meaning:
    embedding: Vector
    keywords: tuple[int, ...]
    """Hashed into a few slots, so that the words themselves are not stored."""

    @classmethod
    def of(cls, text: str, embedding: Vector) -> Self:
        slots = {zlib.crc32(term.encode(errors="replace")) % SLOTS for term in content_terms(text)}
        return cls(embedding, tuple(sorted(slots)))

    @classmethod
    def load(cls, stored: str) -> Self:
        packed, *slots = stored.split()
        embedding = np.frombuffer(base64.b64decode(packed), "<f2").astype(np.float32)
        return cls(embedding, tuple(map(int, slots)))

    def dump(self) -> str:
        packed = base64.b64encode(self.embedding.astype("<f2").tobytes()).decode()
        return " ".join([packed, *map(str, self.keywords)])

    def vector(self) -> Vector:
        """The dot product of two is a weighted mean of both sides' cosines."""
        words = np.zeros(SLOTS, np.float32)
        words[list(self.keywords)] = (KEYWORD_SHARE / max(len(self.keywords), 1)) ** 0.5
        return np.concatenate([self.embedding * np.float32((1 - KEYWORD_SHARE) ** 0.5), words])


class Groups:
    """Keeps each group as the sum of its members, so a comparison costs one row for a group."""

    def __init__(self, least_likeness: float) -> None:
        self._least_likeness = least_likeness
        self._rows: dict[str, int] = {}
        self._names: list[str] = []
        self._sums = np.zeros((0, 0), np.float32)
        self._sizes = np.zeros(0, np.float32)

    def nearest(self, meaning: Meaning) -> str | None:
        """The group whose members are most like it on average, if they are enough so."""
        if not (count := len(self._names)):
            return None
        means = self._sums[:count] @ meaning.vector() / self._sizes[:count]
        return self._names[means.argmax()] if means.max() >= self._least_likeness else None

    def add(self, name: str, meaning: Meaning) -> None:
        row, vector = self._rows.setdefault(name, len(self._names)), meaning.vector()
        if row == len(self._names):
            self._names.append(name)
        if row == len(self._sizes):
            more_columns = len(vector) - self._sums.shape[1]
            self._sums = np.pad(self._sums, ((0, row + 4), (0, more_columns)))
            self._sizes = np.pad(self._sizes, (0, row + 4))
        self._sums[row] += vector
        self._sizes[row] += 1
