"""What lives outside the generations, so that no held sync or rollback can undo it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from rag.index.formats import dump_versioned, load_versioned


@dataclass(slots=True)
class IndexState:
    live: str | None = None
    previous: str | None = None
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The options of each remembered source."""
    internal: list[str] = field(default_factory=list)
    """The sources that are marked internal."""
    withdrawn: dict[str, list[str]] = field(default_factory=dict)
    """The ids of each source's documents that turned private."""

    @property
    def generations(self) -> list[str]:
        return [name for name in (self.live, self.previous) if name]

    def withdrawn_keys(self) -> frozenset[tuple[str, str]]:
        return frozenset((name, id_) for name, ids in self.withdrawn.items() for id_ in ids)

    def set_withdrawn(self, keys: frozenset[tuple[str, str]]) -> None:
        self.withdrawn = {}
        for source, doc_id in sorted(keys):
            self.withdrawn.setdefault(source, []).append(doc_id)

    def dump(self) -> str:
        return dump_versioned(asdict(self))

    @classmethod
    def load(cls, text: str | None) -> "IndexState":
        """Raises ValueError or TypeError for a damaged text."""
        return cls() if text is None else cls(**load_versioned(text))
