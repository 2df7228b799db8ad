"""Vectors that were made before, by the key of their passage."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag.index.generation import Generation


class KnownVectors:
    """One model's vectors: those of existing generations, and a journal that outlives a crash."""

    def __init__(self, folder: Path, space: str, generations: Iterable[Generation]) -> None:
        self._folder = folder
        self._stem = hashlib.sha256(space.encode(errors="replace")).hexdigest()[:16]
        self._vectors: dict[int, NDArray[np.float16]] = {}
        for path in folder.glob(f"{self._stem}.*"):
            self._replay(path)
        for generation in generations:
            if generation.manifest.space == space:
                self._learn(generation.keys, generation.vectors)

    def __contains__(self, key: int) -> bool:
        return key in self._vectors

    def add(self, keys: Sequence[int], vectors: NDArray[np.float32]) -> None:
        records = np.empty(len(keys), _record(vectors.shape[1]))
        records["key"], records["vector"] = keys, vectors
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / f"{self._stem}.{vectors.shape[1]}").open("ab") as journal:
            journal.write(records.tobytes())
        self._learn(records["key"], records["vector"])

    def gather(self, keys: NDArray[np.uint64]) -> NDArray[np.float16]:
        if not len(keys):
            return np.empty((0, 0), np.float16)
        return np.array([self._vectors[key] for key in keys.tolist()], np.float16)

    def _learn(self, keys: NDArray[np.uint64], vectors: NDArray[np.float16]) -> None:
        self._vectors.update(zip(keys.tolist(), vectors, strict=True))

    def _replay(self, path: Path) -> None:
        record = _record(int(path.suffix[1:]))
        count = path.stat().st_size // record.itemsize
        with path.open("r+b") as journal:
            journal.truncate(count * record.itemsize)  # A crash may have left half a record.
            records = np.fromfile(journal, record)
        vectors = records["vector"]
        with np.errstate(all="ignore"):
            intact = abs(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32) - 1) < 0.01
        self._learn(records["key"][intact], vectors[intact])


def _record(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("key", "<u8"), ("vector", "<f2", (dimensions,))])
