"""Syncs that may come every few minutes. One that finds nothing new leaves only its time."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from rag.errors import CitedeskError
from rag.index.formats import dump_versioned, explain, load_versioned
from rag.index.history import CLOCK_SKEW, Status, SyncRecord
from rag.index.store import IndexStore

CHECKS = "sync-checks"
REPEAT = -1
"""The id of a result that the history leaves out, since it says the same already."""

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Checks:
    """The last times, by source."""

    claimed: dict[str, datetime] = field(default_factory=dict)
    finished: dict[str, datetime] = field(default_factory=dict)
    succeeded: dict[str, datetime] = field(default_factory=dict)

    @classmethod
    def load(cls, text: str | None, now: datetime) -> "Checks":
        """Without what a clock that ran ahead wrote. If it is damaged, all are due once more."""

        def times(stored: dict[str, str]) -> dict[str, datetime]:
            read = {name: datetime.fromisoformat(moment) for name, moment in stored.items()}
            return {name: moment for name, moment in read.items() if moment <= now + CLOCK_SKEW}

        try:
            return cls(**{kind: times(one) for kind, one in load_versioned(text or "").items()})
        except (ValueError, TypeError, AttributeError):
            return cls()

    def dump(self) -> str:
        return dump_versioned(
            {
                kind: {name: moment.isoformat() for name, moment in times.items()}
                for kind, times in asdict(self).items()
            }
        )


def read_checks(store: IndexStore, now: datetime) -> Checks:
    return Checks.load(store.read(CHECKS), now)


def change_checks(store: IndexStore, now: datetime, change: Callable[[Checks], None]) -> None:
    def edit(text: str | None) -> str:
        change(checks := Checks.load(text, now))
        return checks.dump()

    store.edit(CHECKS, edit)


def outcomes(record: SyncRecord) -> dict[str, Status]:
    """Of each source that it read whole, or else of its target: a page speaks for no source."""
    is_whole = record.full or record.target in ("", *record.sources)
    return record.sources if record.sources and is_whole else {record.target: record.status}


def latest_records(history: Iterable[SyncRecord]) -> dict[str, SyncRecord]:
    return {name: record for record in history for name in outcomes(record)}


def keep_result(store: IndexStore, record: SyncRecord) -> SyncRecord:
    """Like `IndexStore.record`. Staff hear of what enters the history, so a repeat stays out."""
    if record.trigger not in ("every", "api"):
        return store.record(record)

    def note(checks: Checks) -> None:
        for name in outcomes(record).keys() & record.sources:
            checks.finished[name] = record.finished
        for name, status in record.sources.items():
            if status in ("ok", "partial"):
                checks.succeeded[name] = record.finished

    try:
        change_checks(store, record.finished, note)
        if _repeats(record, latest_records(store.history())):
            return replace(record, id=REPEAT)
    except (CitedeskError, OSError) as error:
        log.warning("The time of this sync was not stored. %s", explain(error))
    return store.record(record)


def _repeats(record: SyncRecord, latest: dict[str, SyncRecord]) -> bool:
    def before(name: str) -> tuple[Status, list[str]]:
        last = latest.get(name)
        return (outcomes(last)[name], list(last.held)) if last else ("ok", [])

    return not record.changed and all(
        before(name) == (status, list(record.held)) for name, status in outcomes(record).items()
    )
