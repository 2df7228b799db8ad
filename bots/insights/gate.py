"""Asks a new generation the questions that the live one answers, before it goes live."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from bots.insights.asking import as_first_asked, from_docs_alone, is_answer
from bots.insights.docs import Docs, document_of
from bots.insights.outdated import STANDING
from bots.insights.queries import NET_VOTES
from bots.ledger.records import Record
from bots.ledger.tables import questions, votes
from rag.exchange import Answerer, Question, Reply
from rag.index.generation import DocumentKey
from rag.index.reader import IndexReader
from rag.models.encoders import Encoders
from rag.text.markdown import shorten

NAMED = 10
CANDIDATES_FOR_EACH = 10


def helpful_questions(db: Connection, limit: int) -> list[Question]:
    """The latest distinct questions whose answers were voted helpful."""
    latest = select(votes.c.question_id).where(votes.c.helpful).order_by(votes.c.voted_at.desc())
    ids = list(db.scalars(latest.limit(limit * CANDIDATES_FOR_EACH)))
    # As a filter, it would make SQLite prefer the index of outcomes and read the whole ledger.
    sound = STANDING & (questions.c.outcome == "answered") & (NET_VOTES > 0)
    query = select(questions, sound.label("sound")).where(questions.c.id.in_(ids))
    rows = db.execute(query.order_by(questions.c.id))
    distinct = {row.text.casefold(): row for row in rows if row.sound}
    newest = sorted(distinct.values(), key=lambda row: row.id, reverse=True)[:limit]
    return [as_first_asked(db, Record.of(row)) for row in newest]


@dataclass(frozen=True, slots=True)
class QuestionGate:
    """Implements the sync's `Gate`."""

    listed: Sequence[Question]
    """The operator's questions."""
    sampled: Sequence[Question]
    tolerance: float
    answerer_over: Callable[[IndexReader], Answerer]
    encoders: Encoders

    def check(self, live: IndexReader, candidate: IndexReader) -> Sequence[str]:
        """Blocks. The reasons to hold the sync, if any."""
        return asyncio.run(self._check(live, candidate))

    async def _check(self, live: IndexReader, candidate: IndexReader) -> list[str]:
        listed = [from_docs_alone(question) for question in self.listed]
        before, after = self.answerer_over(live), self.answerer_over(candidate)
        docs = Docs(candidate, self.encoders)
        edited = _edited_while_reread(Docs(live, self.encoders), docs)
        answered, lost = 0, list[tuple[Question, Reply]]()
        for question in (*listed, *(one for one in self.sampled if one not in listed)):
            if is_answer(old := await before.answer(question)):
                answered += 1
                cited = {document_of(citation.passage) for citation in old.citations}
                if edited is not None and edited.isdisjoint(cited):
                    continue
                if _is_lost(old, await after.answer(question), docs, question):
                    lost.append((question, old))
        # Removing one article on purpose must not wait for an admin because of a single vote.
        enough = len(lost) > 1 or any(question in listed for question, _ in lost)
        if not enough or len(lost) <= self.tolerance * answered:
            return []
        return _reasons(lost, answered, listed)


def _edited_while_reread(live: Docs, candidate: Docs) -> set[DocumentKey] | None:
    """None unless new readers made this candidate. They shift every ranking a little, and a hold
    would keep the old reading for good, so only the documents that really changed are judged."""
    old, new = live.view.documents(), candidate.view.documents()
    replaced = {key for key in old if key not in new or new[key].recipe != old[key].recipe}
    if replaced.isdisjoint(candidate.rereads):
        return None
    changed = {key for key in old if key not in new or new[key].digest != old[key].digest}
    return changed - candidate.rereads.keys()


def _is_lost(old: Reply, new: Reply, docs: Docs, question: Question) -> bool:
    """A changed fact is no loss, even if the bot is now less sure; a vanished section is one,
    even if the bot now answers from an unrelated article."""
    if new.outcome == "error":
        return True
    hidden = docs.internal - question.internal_sources
    revisions = [docs.revision_of(citation.passage, hidden) for citation in old.citations]
    if is_answer(new):
        return not any(revision.successor for revision in revisions) and not docs.are_alike(
            old.text, new.text
        )
    changes = [
        change
        for revision, citation in zip(revisions, old.citations, strict=True)
        for change in revision.changes_for(old.text, citation)
    ]
    return not (changes and all(change.new for change in changes))


def _reasons(
    lost: Sequence[tuple[Question, Reply]], answered: int, listed: Sequence[Question]
) -> list[str]:
    """These are logged and kept outside the ledger, so they never hold an asker's words."""
    shown = [
        f"From your file: “{shorten(question.text, 150)}”"
        if question in listed
        else f"Voted helpful: an answer from {old.citations[0].passage.doc_id}"
        for question, old in lost
        if not question.internal_sources and old.citations
    ][:NAMED]
    more = len(lost) - len(shown)
    return [
        f"{len(lost)} of {answered} questions that were answered would no longer be:",
        *shown,
        *[f"and {more} more"] * bool(more),
    ]
