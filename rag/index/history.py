"""What each sync and rollback did, for whoever did not run it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from rag.index.formats import dump_versioned, load_versioned
from rag.text.plurals import count_of

Status = Literal["ok", "partial", "held", "failed"]
Trigger = Literal["command", "admin", "nightly", "start", "repair", "rollback", "every", "api"]

KEPT_RECORDS = 400
KEPT_PROBLEMS = 20
SHOWN_PROBLEMS = 5
CLOCK_SKEW = timedelta(minutes=5)
"""How far another replica's clock may be ahead."""


@dataclass(frozen=True, slots=True)
class SyncRecord:
    started: datetime
    finished: datetime
    status: Status
    trigger: Trigger
    id: int = 0
    """Counts up from 1; 0 if the record could not be stored, and below if it need not be."""
    target: str = ""
    """The source or page that was asked for; empty for several or all."""
    full: bool = False
    """Every source was asked."""
    generation: str | None = None
    """The live one afterwards."""
    changed: bool = False
    """Another generation went live, or a document was withdrawn."""
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    embedded: int = 0
    documents: int = 0
    encoder_seconds: float = 0.0
    skipped: Sequence[dict[str, str]] = ()
    failed: Sequence[dict[str, str]] = ()
    """Each with `id` and `reason`. The history keeps only the first of these and of `skipped`."""
    held: Sequence[str] = ()
    """Why it waits for confirmation."""
    notes: Sequence[str] = ()
    sources: dict[str, Status] = field(default_factory=dict)

    @classmethod
    def failure(cls, trigger: Trigger, reason: str, target: str = "") -> "SyncRecord":
        """For a sync or rollback that ended without a report of its own."""
        now = datetime.now(UTC)
        failed = [{"id": "", "reason": reason, "source": ""}]
        full = trigger != "rollback" and not target
        return cls(now, now, "failed", trigger, target=target, full=full, failed=failed)

    @property
    def headline(self) -> str:
        documents = count_of(self.documents, "document")
        if self.trigger == "rollback":
            if self.status == "failed":
                return "Rollback failed."
            return f"Rolled back to generation {self.generation}: {documents}."
        if self.status == "failed":
            return "Sync failed." + " The old index still serves." * bool(self.documents)
        counts = f"{self.added} added, {self.updated} updated, {self.removed} removed"
        if self.status == "held":
            return f"Sync held ({counts}). The old index serves until it is confirmed."
        done = "partly done" if self.status == "partial" else "done"
        return f"Sync {done}: {counts}, {self.unchanged} unchanged; {documents}."

    @property
    def summary(self) -> str:
        """A few lines of plain text. Ids and reasons come from the sources, so escape it."""
        lines = [self.headline, *self.held, *self.notes]
        for label, problems in (("Failed", self.failed), ("Skipped", self.skipped)):
            lines += [problem_line(label, problem) for problem in problems[:SHOWN_PROBLEMS]]
            if len(problems) > SHOWN_PROBLEMS:
                lines.append(f"{label}: more, which `citedesk ingest` lists.")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        times = {"started": self.started.isoformat(), "finished": self.finished.isoformat()}
        return {"status": self.status, **asdict(self), **times}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "SyncRecord":
        times = {name: datetime.fromisoformat(fields[name]) for name in ("started", "finished")}
        return cls(**{**fields, **times})


def problem_line(label: str, problem: dict[str, str]) -> str:
    if not problem["id"]:
        return problem["reason"]
    return f"{label} {problem['id']}: {problem['reason']}"


def load_history(text: str | None) -> list[SyncRecord]:
    """Oldest first. Nothing depends on a history, so a damaged one counts as empty."""
    try:
        stored = load_versioned(text or "")
        records = [SyncRecord.from_json(fields) for fields in stored["records"]]
    except (ValueError, TypeError, KeyError):
        return []
    if stored.get("scrubbed"):
        return records
    # Without that mark, the gate's quoted questions may be askers'.
    return [
        replace(one, held=[line for line in one.held if not line.startswith("“")])
        for one in records
    ]


def dump_history(records: Sequence[SyncRecord]) -> str:
    brief = (
        replace(one, skipped=one.skipped[:KEPT_PROBLEMS], failed=one.failed[:KEPT_PROBLEMS])
        for one in records[-KEPT_RECORDS:]
    )
    return dump_versioned({"scrubbed": True, "records": [record.to_json() for record in brief]})
