"""One finished generation: a folder that is never written again."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rag.index.arrays import map_array, starts_of
from rag.index.formats import DamagedIndexError, dump_versioned, load_versioned
from rag.index.keywords import KeywordIndex
from rag.index.passages import PassageFile
from rag.passage import Passage

MANIFEST = "manifest.json"
CHROMA = "chroma"
"""The subfolder of embedded Chroma."""

DocumentKey = tuple[str, str]
"""Its source and its id."""


class Entry(NamedTuple):
    """A document. Its passages are consecutive rows, in the order of the entries."""

    source: str
    id: str
    title: str
    url: str
    digest: str
    """Changes with its title, address or text."""
    characters: int
    version: str
    """As its source gave it."""
    recipe: str
    """Changes with the options and the code that made its passages."""
    internal: bool
    """Read while its source was marked internal, so perhaps not meant for everyone."""
    languages: Mapping[str, int] = {}
    """How many of its passages are in each."""

    @property
    def key(self) -> DocumentKey:
        return self.source, self.id

    @property
    def size(self) -> int:
        return sum(self.languages.values())


@dataclass(frozen=True, slots=True)
class Manifest:
    embedding_model: str
    space: str
    """Vectors of the same space can be compared. It also changes with a model's files."""
    terms_version: str
    collection: str
    churn: int
    """Vectors that Chroma still stores although they were deleted from the collection."""
    checksums: Mapping[str, int] = field(default_factory=dict)


class Generation:
    """Raises DamagedIndexError unless every file but Chroma's is as it was written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name
        self.manifest = read_manifest(folder)
        verify(folder, self.manifest, chroma=False)
        try:
            self._entries = map_array(folder, "documents")
            self.passages = PassageFile(folder)
            self.keys: NDArray[np.uint64] = map_array(folder, "keys")
            self.vectors: NDArray[np.float16] = map_array(folder, "vectors")
            self.keywords = KeywordIndex(folder)
        except FileNotFoundError:
            raise DamagedIndexError(f"generation {self.name} is missing") from None

    @cached_property
    def entries(self) -> dict[DocumentKey, Entry]:
        entries = (Entry(*fields) for fields in json.loads(self._entries.tobytes()))
        return {entry.key: entry for entry in entries}

    @cached_property
    def spans(self) -> dict[DocumentKey, slice]:
        """Each document's rows."""
        starts = starts_of(np.array([entry.size for entry in self.entries.values()])).tolist()
        return {key: slice(*starts[n : n + 2]) for n, key in enumerate(self.entries)}

    @cached_property
    def _by_key(self) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        order = np.argsort(self.keys, kind="stable")
        return order, self.keys[order]

    def rows_of(self, keys: Sequence[int]) -> NDArray[np.intp]:
        """Equal passages share a key, so one key may stand for several rows."""
        order, ordered = self._by_key
        wanted = np.array(keys, np.uint64)
        spans = zip(
            ordered.searchsorted(wanted), ordered.searchsorted(wanted, "right"), strict=True
        )
        return np.concatenate([order[:0], *(order[start:end] for start, end in spans)])

    def mask(self, documents: Iterable[DocumentKey]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.keys), np.bool_)
        for key in documents:
            mask[self.spans[key]] = True
        return mask

    def document(self, key: DocumentKey) -> list[Passage]:
        span = self.spans.get(key, slice(0, 0))
        return [self.passages[row] for row in range(span.start, span.stop)]


def count_languages(entries: Iterable[Entry]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for entry in entries:
        counts.update(entry.languages)
    return counts


def shares(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {language: count / total for language, count in counts.most_common() if count > 0}


def seal(folder: Path, manifest: Manifest) -> None:
    """Writes the manifest, and returns once everything would survive a loss of power."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    checksums = {path.relative_to(folder).as_posix(): _checksum(path) for path in files}
    (folder / MANIFEST).write_text(dump_versioned({**asdict(manifest), "checksums": checksums}))
    for path in (*folder.rglob("*"), folder, folder.parent):
        flush(path)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest(**load_versioned((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        raise DamagedIndexError(f"generation {folder.name} is missing") from None
    except (ValueError, TypeError):
        raise DamagedIndexError(f"{folder.name}/{MANIFEST} is unreadable") from None


def verify(folder: Path, manifest: Manifest, *, chroma: bool) -> None:
    """Checks Chroma's files, or else all the others."""
    for name, checksum in manifest.checksums.items():
        path = folder / name
        if name.startswith(f"{CHROMA}/") != chroma:
            continue
        try:
            intact = _checksum(path) == checksum
        except (FileNotFoundError, NotADirectoryError):
            intact = False
        if not intact:
            raise DamagedIndexError(f"{folder.name}/{name} is missing or has changed")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
