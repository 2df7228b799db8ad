"""BM25 over memory-mapped postings, which the next generation takes over without re-reading."""

import json
import math
from array import array
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag.index.arrays import as_array, map_array, save_arrays, starts_of

K1 = 1.2
B = 0.75
HIGHEST_COUNT = 255
"""BM25 has long levelled off by then, and a count fits one byte."""

Visible = NDArray[np.bool_] | None
"""Which rows may be seen; None for all."""


def idf(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


class KeywordIndex:
    """Term `n` occurs `counts[i]` times in `rows[i]`, for i from `starts[n]` to `starts[n + 1]`."""

    def __init__(self, folder: Path) -> None:
        self._terms = map_array(folder, "terms")
        self.starts = map_array(folder, "term_starts")
        self.rows = map_array(folder, "term_rows")
        self.counts = map_array(folder, "term_counts")
        self.lengths = map_array(folder, "lengths")

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(json.loads(self._terms.tobytes()))}

    @cached_property
    def _damping(self) -> NDArray[np.float32]:
        mean = max(float(self.lengths.sum()), 1.0) / max(len(self.lengths), 1)
        damping: NDArray[np.float32] = (K1 * (1 - B + B * self.lengths / mean)).astype(np.float32)
        return damping

    def postings(self, term: str, visible: Visible) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        number = self.numbers.get(term)
        span = slice(0) if number is None else slice(*self.starts[number : number + 2])
        rows, counts = self.rows[span], self.counts[span]
        if visible is None:
            return rows, counts
        shown = visible[rows]
        return rows[shown], counts[shown]

    def scores(self, term_weights: Mapping[str, float], visible: Visible) -> NDArray[np.float32]:
        scores = np.zeros(len(self.lengths), np.float32)
        total = len(scores) if visible is None else int(np.count_nonzero(visible))
        for term, weight in term_weights.items():
            rows, counts = self.postings(term, visible)
            highest = weight * idf(len(rows), total) * (K1 + 1)
            scores[rows] += highest * (counts / (counts + self._damping[rows]))
        return scores

    def vocabulary(self, visible: Visible) -> Collection[str]:
        if visible is None or not self.numbers:
            return self.numbers
        shown = np.logical_or.reduceat(visible[self.rows], self.starts[:-1])
        return list(compress(self.numbers, shown))


class KeywordDraft:
    """The kept rows of `base`, followed by the rows that are added."""

    def __init__(self, base: KeywordIndex | None) -> None:
        self._base = base
        self._numbers: dict[str, int] = {}
        self._terms, self._distinct, self._lengths = array("i"), array("i"), array("i")
        self._counts = array("i")

    def add(self, terms: Sequence[str]) -> None:
        numbers, counts = self._numbers, Counter(terms)
        self._terms.extend([numbers.setdefault(term, len(numbers)) for term in counts])
        self._counts.extend(counts.values())
        self._distinct.append(len(counts))
        self._lengths.append(len(terms))

    def write(self, folder: Path, kept: NDArray[np.bool_]) -> None:
        base = self._base
        numbers = dict(base.numbers) if base else {}
        renumbered = [numbers.setdefault(term, len(numbers)) for term in self._numbers]
        terms = np.array(renumbered, np.int32)[np.asarray(self._terms)]
        added = np.arange(len(self._lengths), dtype=np.int32) + np.int32(np.count_nonzero(kept))
        rows = np.repeat(added, np.asarray(self._distinct))
        counts = np.minimum(np.asarray(self._counts), HIGHEST_COUNT).astype(np.uint8)
        lengths = np.asarray(self._lengths)
        if base:
            stays = kept[base.rows]
            old_terms = np.arange(len(base.numbers), dtype=np.int32).repeat(np.diff(base.starts))
            new_row = np.cumsum(kept, dtype=np.int32) - 1
            terms = np.concatenate([old_terms[stays], terms])
            rows = np.concatenate([new_row[base.rows[stays]], rows])
            counts = np.concatenate([base.counts[stays], counts])
            lengths = np.concatenate([base.lengths[kept], lengths])
        order = np.argsort(terms, kind="stable")
        sizes = np.bincount(terms, minlength=len(numbers))
        save_arrays(
            folder,
            terms=as_array(json.dumps(list(compress(numbers, sizes))).encode()),
            term_starts=starts_of(sizes[sizes > 0]),
            term_rows=rows[order],
            term_counts=counts[order],
            lengths=lengths,
        )
