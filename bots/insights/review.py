"""The work after a sync. It compares the live index with what it saw last, so any process may
do it, at any time, and several at once."""

import asyncio
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, select, tuple_, update

from bots.insights.docs import Docs
from bots.insights.gaps.collect import Collector, read_old_acts, uncollected
from bots.insights.gaps.missed import note_links
from bots.insights.gaps.recheck import ask_again, due_gaps, mark_due
from bots.insights.outdated import OutdatedCheck
from bots.insights.queries import OVERLAP, batches, bookmark, set_bookmark, unread_since
from bots.insights.tables import gap_questions, outdated_answers, reviewed_documents
from bots.ledger.database import Ledger, upsert
from rag.exchange import Answerer
from rag.index.formats import NoIndexError
from rag.index.generation import DocumentKey
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders


@dataclass(frozen=True, slots=True)
class Limits:
    """How much of a backlog one run takes on; None for all of it."""

    questions: int | None = None
    gaps: int | None = None


QUICKLY = Limits(questions=300, gaps=5)
"""For someone who waits."""
IN_STEPS = Limits(questions=2000, gaps=20)
"""For a bot that has questions to answer meanwhile."""


@dataclass(frozen=True, slots=True)
class Review:
    ledger: Ledger
    index: IndexReader
    encoders: Encoders
    answerer: Callable[[], Answerer]
    """Called only when a gap is to be asked again."""
    clock: Callable[[], datetime]

    async def docs(self) -> Docs:
        return await asyncio.to_thread(Docs, self.index, self.encoders)

    async def run(self, limits: Limits | None = None) -> bool:
        """False if the limits left work for the next run."""
        limits, started = limits or Limits(), self.clock()
        try:
            docs = await self.docs()
        except NoIndexError:
            return True
        await asyncio.to_thread(self._follow_changes, docs, started)
        collected = await self._collect(docs, started, limits.questions)
        due = await self.ledger.fetch(due_gaps)
        for gap in due[: limits.gaps]:
            await ask_again(self.ledger, self.answerer(), gap, self.clock())
        return collected and due == due[: limits.gaps]

    def _follow_changes(self, docs: Docs, now: datetime) -> None:
        revision = zlib.crc32(docs.revision.encode()) + 1
        with self.ledger.read() as db:
            reviewed, since = bookmark(db, "revision"), unread_since(db, "answers", now)
        check = OutdatedCheck(self.ledger, docs, now)
        if reviewed != revision:
            self._review_documents(docs, check, now)
        check.check_latecomers(since)
        with self.ledger.write() as db:
            if bookmark(db, "answers") > (now + OVERLAP).timestamp():
                _take_back_the_future(db, now)
            set_bookmark(db, "revision", revision)
            set_bookmark(db, "answers", int(now.timestamp()))

    def _review_documents(self, docs: Docs, check: OutdatedCheck, now: datetime) -> None:
        with self.ledger.read() as db:
            seen = {
                (row.source, row.doc_id): row.digest
                for row in db.execute(select(reviewed_documents))
            }
        live = docs.digests()
        changed = {key for key in seen.keys() | live.keys() if seen.get(key) != live.get(key)}
        if changed:
            # An edit that came before the new reading, and was not reviewed, still counts.
            before = {key: digest for key, digest in docs.rereads.items() if key in changed}
            edited = {
                key for key in before if not seen.get(key, before[key]).startswith(before[key])
            }
            check.follow(changed, edited)
            mark_due(self.ledger, docs, changed)
        for keys in batches(sorted(changed)):
            with self.ledger.write() as db:
                _remember(db, {key: live.get(key) for key in keys}, now)

    async def _collect(self, docs: Docs, now: datetime, limit: int | None) -> bool:
        since = await self.ledger.fetch(unread_since, "gaps", now)
        ids = await self.ledger.fetch(uncollected, since)
        if ids:
            collector = await asyncio.to_thread(Collector, self.ledger, docs)
            for batch in batches(ids[:limit]):
                await asyncio.to_thread(collector.collect, batch)
        if ids or not await self.ledger.fetch(bookmark, "acts"):
            await asyncio.to_thread(read_old_acts, self.ledger)
            await self.ledger.change(set_bookmark, "acts", 1)
        await asyncio.to_thread(note_links, self.ledger, docs, None if ids else since)
        if done := ids == ids[:limit]:
            await self.ledger.change(set_bookmark, "gaps", int(now.timestamp()))
        return done


def _take_back_the_future(db: Connection, now: datetime) -> None:
    """The last review ran on a clock that was ahead."""
    stamps = reviewed_documents.c.changed_at, gap_questions.c.closed_at, outdated_answers.c.found_at
    for stamp in (*stamps, outdated_answers.c.free_at):
        db.execute(update(stamp.table).where(stamp > now).values({stamp: now}))


def _remember(db: Connection, digests: Mapping[DocumentKey, str | None], now: datetime) -> None:
    key = tuple_(reviewed_documents.c.source, reviewed_documents.c.doc_id)
    db.execute(delete(reviewed_documents).where(key.in_(list(digests))))
    rows = [
        {"source": source, "doc_id": doc_id, "digest": digest, "changed_at": now}
        for (source, doc_id), digest in digests.items()
        if digest
    ]
    if rows:
        db.execute(upsert(db, reviewed_documents).on_conflict_do_nothing(), rows)
