"""The next generation: the last one with documents put in and dropped."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag.index.arrays import as_array, save_arrays, starts_of
from rag.index.generation import DocumentKey, Entry, Generation, count_languages
from rag.index.keywords import KeywordDraft
from rag.index.passages import encode_passage, vector_key
from rag.passage import Passage
from rag.text.language import detect_language
from rag.text.terms import TERMS_VERSION, terms


class Draft:
    """Its rows are those of the kept documents, followed by those of the documents put in."""

    def __init__(self, base: Generation | None) -> None:
        self._base = base
        self.kept = dict(base.entries) if base else {}
        self.languages = count_languages(self.kept.values())
        self.terms_version = str(TERMS_VERSION)
        self.new_terms = bool(base and base.manifest.terms_version != self.terms_version)
        self._keywords = KeywordDraft(base.keywords if base and not self.new_terms else None)
        self.added: list[Entry] = []
        self._lines: list[bytes] = []
        self._keys: list[int] = []

    def __len__(self) -> int:
        return len(self.kept) + len(self.added)

    def put(self, entry: Entry, passages: Sequence[Passage]) -> None:
        """Once for each document; it replaces the base's copy."""
        self.drop(entry.key)
        languages = Counter(detect_language(passage.search_text) for passage in passages)
        self.languages.update(languages)
        self.added.append(entry._replace(languages=dict(languages)))
        for passage in passages:
            self._lines.append(encode_passage(passage))
            self._keys.append(vector_key(passage))
            self._keywords.add(terms(passage.search_text))

    def drop(self, key: DocumentKey) -> None:
        if entry := self.kept.pop(key, None):
            self.languages.subtract(entry.languages)

    def write(self, folder: Path) -> NDArray[np.uint64]:
        """Writes all but the vectors, and returns the key of each row."""
        base = self._base
        if base and self.new_terms:
            for entry in list(self.kept.values()):
                self.put(entry, base.document(entry.key))
        kept = base.mask(self.kept) if base else np.zeros(0, np.bool_)
        keys = np.array(self._keys, np.uint64)
        sizes = np.array([len(line) for line in self._lines], np.int64)
        text: list[bytes | memoryview] = []
        if base:
            keys = np.concatenate([base.keys[kept], keys])
            sizes = np.concatenate([np.diff(base.passages.offsets)[kept], sizes])
            text = [base.passages.encoded(base.spans[key]) for key in self.kept]
        save_arrays(
            folder,
            documents=as_array(json.dumps([*self.kept.values(), *self.added]).encode()),
            passages=as_array(b"".join([*text, *self._lines])),
            offsets=starts_of(sizes),
            keys=keys,
        )
        self._keywords.write(folder, kept)
        return keys
