"""A sync: sources in, and the next generation out if it is safe."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Protocol

from ingestion.building import Build
from ingestion.catalog import Catalog
from ingestion.progress import Progress, silent
from ingestion.scan import OpenSource, Scan, Tally
from ingestion.sources.base import SourceSpec
from rag.errors import CitedeskError, UsageError
from rag.index.checks import keep_result
from rag.index.formats import explain
from rag.index.generation import Entry, Generation
from rag.index.history import Status, SyncRecord, Trigger
from rag.index.live import FixedIndex
from rag.index.reader import IndexReader
from rag.index.status import count_documents, live_entries
from rag.models.encoders import Encoders

log = logging.getLogger(__name__)


class Gate(Protocol):
    def check(self, live: IndexReader, candidate: IndexReader) -> Sequence[str]:
        """Reasons to hold the candidate back, a line each; none lets it go live."""


@dataclass(frozen=True, slots=True)
class Request:
    sources: Sequence[str] | None = None
    """Their names; None for all, which also drops the documents of sources that are gone."""
    page: str | None = None
    remove: str | None = None
    """The source that was just removed."""
    force: bool = False
    trigger: Trigger = "command"
    target: str = ""
    """As it was asked for."""


@dataclass(slots=True)
class _Run:
    request: Request
    started: datetime
    tallies: list[Tally] = field(default_factory=list)
    full: bool = False
    switched: bool = False
    held: Sequence[str] = ()
    error: str | None = None
    build: Build | None = None


@dataclass(frozen=True, slots=True)
class Syncer:
    catalog: Catalog
    open_source: OpenSource
    encoders: Encoders
    gate: Callable[[], Gate | None] = lambda: None
    """Called only when there is a candidate to check."""
    redact: Callable[[str], str] = str
    progress: Progress = silent

    def sync(self, request: Request | None = None) -> SyncRecord:
        """Waits for any other sync to end."""
        with self.catalog.store.sync_lock(self._waiting):
            return self._sync(request or Request())

    def sync_once(self, request: Request, due: datetime) -> SyncRecord | None:
        """Does nothing if another process or replica has synced everything since `due`."""
        with self.catalog.store.sync_lock(self._waiting):
            history = self.catalog.store.history_until(datetime.now(UTC))
            if any(record.full and record.finished >= due for record in history):
                return None
            return self._sync(request)

    def ingest(self, specs: Sequence[SourceSpec], *, force: bool = False) -> SyncRecord:
        """Remembers these sources first, so that a sync that is cut off can be taken up."""
        before = self.catalog.specs()
        names = list(dict.fromkeys(self.catalog.remember(spec).name for spec in specs))
        record = self.sync(Request(names, force=force, target=names[0] * (len(names) == 1)))
        # A mistyped address would otherwise fail again every night.
        for name in {problem["source"] for problem in record.failed} - before.keys():
            if record.sources.get(name) == "failed":
                self.catalog.forget(name)
        return record

    def remove(self, name: str) -> SyncRecord:
        """Forgets a remembered source and drops its documents."""
        self.catalog.remove(name)
        return self.sync(Request((), remove=name, force=True))

    def request_for(self, target: str, *, force: bool, trigger: Trigger) -> Request:
        """`target` is empty for everything, or a source, a page, or a source and its page."""
        if not (target := target.strip()):
            return Request(force=force, trigger=trigger)
        names, page = self.catalog.locate(target, live_entries(self.catalog.store))
        return Request(names, page, force=force, trigger=trigger, target=target)

    def _waiting(self) -> None:
        log.warning("Another sync is running; this one starts when it has finished.")

    def _sync(self, request: Request) -> SyncRecord:
        specs = self.catalog.specs()
        names = [name for name in specs if request.sources is None or name in request.sources]
        full = len(names) == len(specs) and request.page is None and not request.remove
        run = _Run(request, datetime.now(UTC), full=full)
        if not specs and not request.remove:
            raise UsageError(
                "There is no source yet. Run `citedesk ingest SOURCE` with a folder or the "
                "address of your help center, or set CITEDESK_SOURCES."
            )
        try:
            self.catalog.store.sweep()
            self.catalog.mark_internal()
            with closing(Build(self.catalog.store, self.encoders, self.progress)) as run.build:
                self._read(run, run.build, specs)
                run.build.save_causes()
                self._apply(run, run.build)
        except (CitedeskError, OSError) as error:
            log.debug("The sync failed.", exc_info=True)
            run.error = explain(error)
        return keep_result(self.catalog.store, self._report(run))

    def _read(self, run: _Run, build: Build, specs: dict[str, SourceSpec]) -> None:
        def drop(name: str) -> None:
            entries = old.pop(name).values()
            moved = build.drop_source(name, entries)
            run.tallies.append(Tally(name, len(entries), removed=len(entries), moved=moved))

        request = run.request
        if build.damage:
            request = replace(request, sources=None, page=None)
        old: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in build.base.entries.values() if build.base else ():
            old[entry.source][entry.id] = entry
        for name in build.removed & old.keys():
            drop(name)
        build.added_again = specs.keys() & build.removed
        nesting = self.catalog.nesting(self.catalog.store.state())
        for name in specs:
            if request.sources is None or name in request.sources:
                scan = Scan(specs[name], old[name], build, nesting)
                tally = scan.run(self.open_source, request.page, request.force, self.progress)
                run.tallies.append(tally)
        if request.sources is None:
            for name in old.keys() - specs.keys():
                drop(name)

    def _apply(self, run: _Run, build: Build) -> None:
        # With nothing readable live, holding back would only prolong the outage.
        guarded = None if run.request.force else build.live
        if guarded:
            run.held = [reason for tally in run.tallies if (reason := tally.reason_to_hold)]
            if run.held:
                return
        if not build.differs():
            run.switched = build.keep_live()
            # Where frequent syncs of one source bring every change, no full one goes live.
            if run.full and _status(run) == "ok":
                build.forget_embeddings()
            return
        candidate = None if build.empty else build.write()
        if guarded and candidate:
            run.held = self._ask_gate(build, guarded, candidate)
            if run.held:
                return
        build.go_live(candidate)
        run.switched = True
        # What a broken-off sync of other sources embedded is still needed.
        if run.full:
            build.forget_embeddings()

    def _ask_gate(self, build: Build, live: Generation, candidate: Generation) -> Sequence[str]:
        if (gate := self.gate()) is None:
            return ()
        self.progress("Checking", 0, None)
        store, state = self.catalog.store, build.state_after()
        reasons = gate.check(FixedIndex(store, live, state), FixedIndex(store, candidate, state))
        self.progress("Checking", 1, 1)
        return list(reasons)

    def _report(self, run: _Run) -> SyncRecord:
        build, tallies, status = run.build, run.tallies, _status(run)
        applied = [] if status == "failed" else tallies
        failed = [self._problem(t.source, *problem) for t in tallies for problem in t.failed]
        if run.error:
            failed.insert(0, self._problem("", "", run.error))
        generation, documents = count_documents(self.catalog.store)
        return SyncRecord(
            started=run.started,
            finished=datetime.now(UTC),
            status=status,
            trigger=run.request.trigger,
            target=run.request.target,
            full=run.full,
            generation=generation,
            changed=run.switched or bool(build and build.withdrawals),
            added=sum(tally.added for tally in applied),
            updated=sum(tally.updated for tally in applied),
            removed=sum(tally.removed for tally in applied),
            unchanged=sum(tally.unchanged for tally in applied),
            withdrawn=build.withdrawals if build else 0,
            embedded=build.queue.embedded if build else 0,
            documents=documents,
            encoder_seconds=round(build.queue.seconds, 3) if build else 0.0,
            skipped=[self._problem(t.source, *problem) for t in tallies for problem in t.skipped],
            failed=failed,
            held=[self.redact(reason) for reason in run.held],
            notes=_notes(run),
            sources={
                tally.source: status if run.error or run.held else tally.status for tally in tallies
            },
        )

    def _problem(self, source: str, doc_id: str, reason: str) -> dict[str, str]:
        return {"id": self.redact(doc_id), "reason": self.redact(reason), "source": source}


def _status(run: _Run) -> Status:
    if run.error:
        return "failed"
    if run.held:
        return "held"
    statuses = {tally.status for tally in run.tallies}
    if statuses <= {"ok"}:
        return "ok"
    return "failed" if statuses == {"failed"} and not run.switched else "partial"


def _notes(run: _Run) -> list[str]:
    notes = []
    if run.build and run.build.withdrawals:
        notes.append(f"Withdrawn at once, being no longer public: {run.build.withdrawals}.")
    if run.build and run.build.damage:
        outcome = "It was rebuilt." if run.switched else "It is not rebuilt yet."
        notes.append(f"The index was damaged: {run.build.damage}. {outcome}")
    return notes
