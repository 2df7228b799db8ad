"""Each source with its documents and its last result."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ingestion.catalog import Catalog
from ingestion.sources.base import SourceSpec
from rag.index.checks import read_checks
from rag.index.generation import Entry
from rag.index.history import SyncRecord, problem_line
from rag.index.status import live_entries
from rag.text.plurals import count_of


@dataclass(frozen=True, slots=True)
class SourceOverview:
    spec: SourceSpec
    origin: str
    entries: Sequence[Entry]
    last: SyncRecord | None

    def describe(self, *, in_full: bool = False) -> str:
        spec, last = self.spec, self.last
        result = "not synced yet"
        if last:
            result = f"{last.sources[spec.name]} at {last.finished:%Y-%m-%d %H:%M %Z}"
        marks = ", ".join([*["internal"] * spec.internal, self.origin])
        lines = [
            f"{spec.name}: {spec.location} ({marks})",
            f"  {count_of(len(self.entries), 'document')}; {result}",
        ]
        failed = [f"  {problem_line('Failed', problem)}" for problem in self._problems("failed")]
        if not in_full:
            return "\n".join(lines + failed[:1])
        skipped = [f"  {problem_line('Skipped', problem)}" for problem in self._problems("skipped")]
        documents = [f"  {entry.id}: {entry.title}" for entry in self.entries]
        return "\n".join(lines + failed + skipped + documents)

    def to_json(self, *, in_full: bool = False) -> dict[str, Any]:
        fields = {
            **asdict(self.spec),
            "origin": self.origin,
            "documents": len(self.entries),
            "status": self.last.sources[self.spec.name] if self.last else None,
            "synced": self.last.finished.isoformat() if self.last else None,
            "failed": self._problems("failed"),
        }
        if in_full:
            fields["skipped"] = self._problems("skipped")
            fields["pages"] = [{"id": e.id, "title": e.title, "url": e.url} for e in self.entries]
        return fields

    def _problems(self, kind: str) -> list[dict[str, str]]:
        problems = getattr(self.last, kind, ())
        return [problem for problem in problems if problem["source"] in (self.spec.name, "")]


def overview(catalog: Catalog) -> list[SourceOverview]:
    entries = sorted(live_entries(catalog.store), key=lambda entry: entry.id)
    last = {name: record for record in catalog.store.history() for name in record.sources}
    for name, moment in read_checks(catalog.store, datetime.now(UTC)).finished.items():
        if name in last:
            last[name] = replace(last[name], finished=max(last[name].finished, moment))
    sources = {name: (spec, catalog.origin(name)) for name, spec in catalog.specs().items()}
    # A rollback or an edit of the settings leaves documents whose source is gone.
    for name in sorted({entry.source for entry in entries} - sources.keys()):
        internal = any(entry.internal for entry in entries if entry.source == name)
        sources[name] = SourceSpec(name, "still indexed", internal), "no longer a source"
    return [
        SourceOverview(spec, origin, [e for e in entries if e.source == name], last.get(name))
        for name, (spec, origin) in sources.items()
    ]
