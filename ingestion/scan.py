"""Turns one source's findings into changes. What was not seen is not thereby deleted."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ingestion import chunking
from ingestion.building import Build
from ingestion.formats.content import READER_VERSION
from ingestion.nesting import Nesting
from ingestion.progress import Progress
from ingestion.sources.base import (
    Document,
    Failed,
    Finding,
    Gone,
    Incomplete,
    Private,
    Skipped,
    Source,
    SourceSpec,
    Unchanged,
)
from ingestion.sources.web.version import PageVersion
from rag.errors import CitedeskError
from rag.index.generation import Entry
from rag.index.history import Status
from rag.index.state import passage_key
from rag.passage import Passage
from rag.text.decoding import encodable

MOST_LOST_SHARE = 0.3
MOST_LOST_DOCUMENTS = 5
BLANK_SHARE = 0.1
"""A document that keeps less than this of its text counts as blanked."""

log = logging.getLogger(__name__)
OpenSource = Callable[[SourceSpec], Source]


@dataclass(slots=True)
class Tally:
    """What a sync found in one source."""

    source: str
    before: int
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    blanked: int = 0
    moved: int = 0
    """Of those removed, the ones that another source now holds, that go on request, or that
    only a new reader leaves out."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.added + self.updated + self.unchanged

    @property
    def status(self) -> Status:
        if not self.failed:
            return "ok"
        return "partial" if self.read or self.removed else "failed"

    @property
    def reason_to_hold(self) -> str | None:
        lost = self.removed - self.moved + self.blanked
        if lost <= MOST_LOST_DOCUMENTS or lost <= MOST_LOST_SHARE * self.before:
            return None
        return f"It would remove or blank {lost} of the {self.before} documents of {self.source}."


class Scan:
    def __init__(
        self, spec: SourceSpec, old: Mapping[str, Entry], build: Build, nesting: Nesting
    ) -> None:
        self._nesting = nesting
        self._spec = spec
        self._old = old
        self._build = build
        self._recipe = _digest(replace(spec, name=""), chunking.CHUNKER_VERSION, READER_VERSION)
        self._older_recipes = {
            _digest(replace(spec, name=""), chunker, reader)
            for chunker in range(1, chunking.CHUNKER_VERSION + 1)
            for reader in range(1, READER_VERSION + 1)
        } - {self._recipe}
        """Of the same options: what a change of those does is still guarded against."""
        self._pages: dict[bool, list[Entry]] = {True: [], False: []}
        """The web pages that are read anew, by whether their server says they are the same."""
        self._seen: set[str] = set()
        self._settled: set[str] = set()
        self._complete = True
        self.tally = Tally(spec.name, len(old))

    def run(
        self, open_source: OpenSource, only: str | None, force: bool, progress: Progress
    ) -> Tally:
        self._build.withdraw(*[entry.key for entry in self._old.values() if self._gives_up(entry)])
        stage = f"Reading {self._spec.name}"
        for finding in self._findings(open_source, only):
            self._take(finding)
            progress(stage, len(self._seen), None)
        progress(stage, len(self._seen), len(self._seen))
        # Some servers, and every new build of a site, call all pages changed.
        for entry in self._pages[False] if self._pages[True] else ():
            self._build.note_cause(entry, is_reread=False)
        tally = self.tally
        if only is not None:
            if not self._seen and self._complete:
                tally.failed.append((only, f"{self._spec.name} has no such page"))
        elif self._complete and (self._seen or force):
            for doc_id in self._old.keys() - self._seen:
                self._remove(doc_id)
        if only is None and not (tally.read or tally.removed or tally.failed):
            advice = " Its old ones are kept; --force removes them." * bool(self._old)
            tally.failed.append((self._spec.name, f"No documents were found.{advice}"))
        return tally

    def _findings(self, open_source: OpenSource, only: str | None) -> Iterator[Finding]:
        known = {doc_id: self._trusted_version(entry) for doc_id, entry in self._old.items()}
        try:
            yield from open_source(self._spec).read(known, only)
        except CitedeskError as error:
            yield Incomplete(str(error))
        except Exception as error:  # One source's fault must not stop the others.
            log.exception("Reading %s failed.", self._spec.name)
            yield Incomplete(f"{type(error).__name__}: {error}")

    def _trusted_version(self, entry: Entry) -> str:
        """Empty, so that the source sends it again, unless the stored passages are still good."""
        stale = entry.recipe != self._recipe or self._build.is_withdrawn(entry.key)
        return "" if stale else entry.version

    def _take(self, finding: Finding) -> None:
        if isinstance(finding, Incomplete):
            self._complete = False
            self.tally.failed.append((self._spec.name, finding.reason))
            return
        self._seen.add(finding.id)
        key = self._spec.name, finding.id
        is_reread = self._is_reread(finding)
        if isinstance(finding, Private) and self._build.is_indexed(key):
            self._build.withdraw(key)
        # A listing that shifts between its pages names a document twice.
        if finding.id in self._settled:
            return
        match finding:
            case Document():
                self._take_document(finding, is_reread)
            case Unchanged(doc_id) if doc_id in self._old:
                self._settled.add(doc_id)
                self.tally.unchanged += 1
            case Gone(doc_id):
                self._remove(doc_id)
            case Private(doc_id, reason) | Skipped(doc_id, reason, drop=True):
                self.tally.skipped.append((doc_id, reason))
                self._remove(doc_id, is_reread)
            case Skipped(doc_id, reason):
                self.tally.skipped.append((doc_id, reason))
                if doc_id in self._old:
                    self._fail(doc_id, reason)
            case Failed(doc_id, reason):
                self._fail(doc_id, reason)

    def _is_reread(self, finding: Finding) -> bool:
        """Notes whether new readers are all that is known to have happened to the document."""
        if not isinstance(finding, Document | Private | Skipped):
            return False
        if (old := self._old.get(finding.id)) is None:
            return False
        is_reread = old.recipe in self._older_recipes
        if is_reread and finding.version and old.version:
            before, now = PageVersion.unpack(old.version), PageVersion.unpack(finding.version)
            if not before.content:
                # A later release may add to a version, but begins it with the same fingerprints.
                is_reread = finding.version.startswith(old.version.partition(" ")[0])
            elif before.conditions and now.conditions:
                self._pages[before.conditions == now.conditions].append(old)
        if (
            is_reread
            or not isinstance(finding, Document)
            or self._entry(finding).digest != old.digest
        ):
            self._build.note_cause(old, is_reread=is_reread)
        return is_reread

    def _take_document(self, document: Document, is_reread: bool) -> None:
        entry, old = self._entry(document), self._old.get(document.id)
        if self._gives_up(entry):
            return
        same = old is not None and old.digest == entry.digest
        is_stored = old is not None and same and old.recipe == entry.recipe
        if not is_stored or document.withheld or self._build.is_withdrawn(entry.key):
            passages = self._split(document)
            self._withdraw_withheld(document, passages)
            if not passages:
                self._take(Skipped(document.id, "no text", drop=True, version=document.version))
                return
            if not is_stored:
                self._build.put(entry, passages)
            for passage in passages:
                self._build.republish(passage_key(*entry.key, passage.digest))
        self._build.republish(entry.key)
        self._settled.add(document.id)
        if old is None:
            self.tally.added += 1
        elif same:
            self.tally.unchanged += 1
        else:
            self.tally.updated += 1
            self.tally.blanked += not is_reread and entry.characters < BLANK_SHARE * old.characters

    def _gives_up(self, entry: Entry) -> bool:
        """Leaves out a document that belongs to an internal source."""
        if owner := self._nesting.owner(entry):
            self.tally.skipped.append((entry.id, f"part of the internal source {owner}"))
            self.tally.moved += entry.id in self._old
            self._remove(entry.id)
        return bool(owner)

    def _withdraw_withheld(self, document: Document, public: list[Passage]) -> None:
        """A row is known by its question or its answer, since either may have changed too."""
        if not document.withheld:
            return
        key = self._spec.name, document.id
        private = self._split(replace(document, text=document.withheld))
        headings, texts = {p.headings[-1:] for p in private}, {p.text for p in private}
        still_public = {(p.headings[-1:], p.text) for p in public}
        self._build.withdraw(
            *(
                passage_key(*key, old.digest)
                for old in self._build.old_passages(key)
                if (old.headings[-1:] in headings or old.text in texts)
                and (old.headings[-1:], old.text) not in still_public
            )
        )

    def _split(self, document: Document) -> list[Passage]:
        mended = replace(document, title=encodable(document.title), text=encodable(document.text))
        return chunking.split(self._spec.name, mended)

    def _entry(self, document: Document) -> Entry:
        return Entry(
            source=self._spec.name,
            id=document.id,
            title=document.title,
            url=document.url,
            digest=_digest(document.title, document.url, document.text),
            characters=len(document.text),
            version=document.version,
            recipe=self._recipe,
            internal=self._spec.internal,
        )

    def _remove(self, doc_id: str, is_reread: bool = False) -> None:
        self._settled.add(doc_id)
        if doc_id in self._old:
            self._build.note_cause(self._old[doc_id], is_reread=is_reread)
            self.tally.moved += is_reread
            self._build.drop((self._spec.name, doc_id))
            self.tally.removed += 1

    def _fail(self, doc_id: str, reason: str) -> None:
        kept = " (its old copy was kept)" * (doc_id in self._old)
        self.tally.failed.append((doc_id, reason.rstrip(".") + kept))


def _digest(*parts: object) -> str:
    text = "\0".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
