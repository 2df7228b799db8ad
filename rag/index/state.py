"""What lives outside the generations, so that no held sync or rollback can undo it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from rag.index.formats import dump_versioned, load_versioned


def passage_key(source: str, doc_id: str, digest: str) -> tuple[str, str]:
    """What one passage is withdrawn as."""
    return source, f"{doc_id}\0{digest}"


def documents_withdrawn_in_part(keys: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    return {(source, id_.rpartition("\0")[0]) for source, id_ in keys if "\0" in id_}


@dataclass(slots=True)
class IndexState:
    live: str | None = None
    previous: str | None = None
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The options of each remembered source."""
    internal: list[str] = field(default_factory=list)
    """The sources that are marked internal."""
    withdrawn: dict[str, list[str]] = field(default_factory=dict)
    """The ids of each source's documents, or passages (`passage_key`), that turned private."""
    removed: dict[str, str] = field(default_factory=dict)
    """The location of each source that was removed. Its documents are never served."""
    places: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Once a source is internal, the last options of all, so that a mark outlasts its setting."""

    @property
    def generations(self) -> list[str]:
        return [name for name in (self.live, self.previous) if name]

    def withdrawn_keys(self) -> frozenset[tuple[str, str]]:
        return frozenset((name, id_) for name, ids in self.withdrawn.items() for id_ in ids)

    def set_withdrawn(self, keys: frozenset[tuple[str, str]]) -> None:
        self.withdrawn = {}
        for source, doc_id in sorted(keys):
            self.withdrawn.setdefault(source, []).append(doc_id)

    def remove_source(self, name: str) -> None:
        """Takes effect at once, and lasts until it is added and synced again."""
        self.removed[name] = self.sources.pop(name, {}).get("location", "")

    def absorb(self, older: "IndexState") -> list[str]:
        """Only adds, so nothing hidden is published. Returns the sources that stay removed."""
        gone = [
            name
            for name, fields in older.sources.items()
            if name not in self.sources and fields.get("location") in self.removed.values()
        ]
        self.sources = {k: v for k, v in older.sources.items() if k not in gone} | self.sources
        self.internal = sorted({*older.internal, *self.internal})
        self.places = older.places | self.places
        self.set_withdrawn(older.withdrawn_keys() | self.withdrawn_keys())
        return gone

    def dump(self) -> str:
        """Without unused later fields, which a replica that awaits its upgrade would refuse."""
        fields = asdict(self).items()
        return dump_versioned({k: v for k, v in fields if v or k not in ("removed", "places")})

    @classmethod
    def load(cls, text: str | None) -> "IndexState":
        """Raises ValueError or TypeError for a damaged text."""
        return cls() if text is None else cls(**load_versioned(text))
