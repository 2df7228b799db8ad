"""Flags the posted answers whose facts the docs no longer bear out."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, select

from bots.insights.docs import Docs, document_of
from bots.insights.facts.check import Change, Revision
from bots.insights.queries import batches
from bots.insights.tables import changed_passages, outdated_answers
from bots.ledger.database import Ledger, upsert
from bots.ledger.records import APPROVED_SOURCE, citations_of, passage_of
from bots.ledger.tables import Kind, State, citations, passages, questions
from rag.exchange import Citation
from rag.index.generation import DocumentKey
from rag.passage import Passage

STANDING = and_(
    questions.c.state.in_((State.POSTING, State.POSTED)),
    questions.c.kind != Kind.PRIVATE,
    questions.c.intent == "document",
    questions.c.answer != "",
)
"""An answer from the docs that people can read."""
Findings = Sequence[tuple[Citation, Change]]


def findings(
    answer: str, cited: Sequence[Citation], revision_of: Callable[[Passage], Revision]
) -> Findings:
    return [
        (citation, change)
        for citation in cited
        if citation.passage.source != APPROVED_SOURCE
        for change in revision_of(citation.passage).changes_for(answer, citation)
    ]


class OutdatedCheck:
    """Blocks. Repeating any of its work changes nothing."""

    def __init__(self, ledger: Ledger, docs: Docs, now: datetime) -> None:
        self._ledger, self._docs, self._now = ledger, docs, now
        self._revision_of = cache(docs.revision_of)
        self._findings = cache(lambda answer, cited: findings(answer, cited, self._revision_of))
        self._edited: Collection[DocumentKey] = ()

    def follow(
        self, changed: Collection[DocumentKey], edited: Collection[DocumentKey] = ()
    ) -> None:
        """Reads an answer only if the verdict on a passage that it cites is a new one.

        What a new reader made of a document is no news, unless it is among the `edited`.
        """
        self._edited = edited
        with self._ledger.read() as db:
            rows = _passages_to_follow(db, changed)
        for row in rows:
            old = passage_of(row)
            revision = self._revision_of(old)
            if _digest(revision.changes) != (row.verdict or "") and not self._is_reread(old):
                self._check(citations.c.passage_hash == row.hash)
            self._remember(row, old, revision)

    def check_latecomers(self, since: datetime) -> None:
        """Answers that were written from an older generation while the new one went live."""
        late = and_(
            questions.c.answered_at >= since, questions.c.generation != self._docs.view.generation
        )
        hashes = select(citations.c.passage_hash).join(questions).where(late)
        with self._ledger.read() as db:
            rows = _with_verdicts(db, passages.c.hash.in_(hashes))
        for row in rows:
            old = passage_of(row)
            if (revision := self._revision_of(old)).changes and not self._is_reread(old):
                fresh = _digest(revision.changes) != row.verdict
                self._check(citations.c.passage_hash == row.hash, *[late] * (not fresh))
            self._remember(row, old, revision)

    def _is_reread(self, passage: Passage) -> bool:
        key = document_of(passage)
        return key in self._docs.rereads and key not in self._edited

    def _remember(self, row: Row[Any], old: Passage, revision: Revision) -> None:
        astray = any(not home or document_of(home) != document_of(old) for home in revision.homes)
        values = {"verdict": _digest(revision.changes), "astray": astray}
        if values == {"verdict": row.verdict or "", "astray": bool(row.astray)}:
            return
        with self._ledger.write() as db:
            stored = select(passages.c.hash).where(passages.c.hash == row.hash)
            if db.scalar(stored.with_for_update(read=True, key_share=True)):
                statement = upsert(db, changed_passages).values(hash=row.hash, **values)
                db.execute(statement.on_conflict_do_update(index_elements=["hash"], set_=values))

    def _check(self, *conditions: ColumnElement[bool]) -> None:
        citing = select(questions.c.id).join(citations).where(STANDING, *conditions)
        with self._ledger.read() as db:
            ids = sorted(set(db.scalars(citing)))
        for batch in batches(ids):
            with self._ledger.read() as db:
                answers, cited = _answers(db, batch), citations_of(db, batch)
                flag = outdated_answers.c.question_id
                flagged = set(db.scalars(select(flag).where(flag.in_(batch))))
            for id_ in answers.keys() - flagged:
                cited[id_] = [one for one in cited[id_] if not self._is_reread(one.passage)]
            found = {id_: self._findings(text, tuple(cited[id_])) for id_, text in answers.items()}
            with self._ledger.write() as db:
                # An answer may have been corrected or deleted meanwhile.
                current = _answers(db, batch, hold=True)
                same = {id_: found[id_] for id_ in found if current.get(id_) == answers[id_]}
                _store(db, same, self._now)


def _passages_to_follow(db: Connection, changed: Collection[DocumentKey]) -> list[Row[Any]]:
    rows = _with_verdicts(db, changed_passages.c.astray.is_(True))
    for source in {source for source, _ in changed}:
        for doc_ids in batches(doc_id for name, doc_id in changed if name == source):
            here = and_(passages.c.source == source, passages.c.doc_id.in_(doc_ids))
            rows += _with_verdicts(db, here)
    return list({row.hash: row for row in rows}.values())


def _with_verdicts(db: Connection, condition: ColumnElement[bool]) -> list[Row[Any]]:
    from_docs = (
        select(citations.c.n)
        .join(questions)
        .where(citations.c.passage_hash == passages.c.hash, questions.c.intent == "document")
    )
    query = select(passages, changed_passages.c.verdict, changed_passages.c.astray)
    query = query.outerjoin(changed_passages).where(condition, passages.c.source != APPROVED_SOURCE)
    return list(db.execute(query.where(from_docs.correlate(passages).exists())))


def _answers(db: Connection, ids: Sequence[int], *, hold: bool = False) -> dict[int, str]:
    query = select(questions.c.id, questions.c.answer).where(questions.c.id.in_(ids))
    query = query.with_for_update(read=True) if hold else query
    return {row.id: row.answer for row in db.execute(query.order_by(questions.c.id))}


def _store(db: Connection, found: dict[int, Findings], now: datetime) -> None:
    sound = [id_ for id_, changes in found.items() if not changes]
    db.execute(delete(outdated_answers).where(outdated_answers.c.question_id.in_(sound)))
    if rows := [_row(id_, changes, now) for id_, changes in found.items() if changes]:
        statement = upsert(db, outdated_answers)
        db.execute(
            statement.on_conflict_do_update(
                index_elements=["question_id"],
                set_={name: statement.excluded[name] for name in rows[0]},
                where=outdated_answers.c.edit != statement.excluded.edit,
            ),
            rows,
        )


def _row(question_id: int, found: Findings, now: datetime) -> dict[str, Any]:
    changes = [change for _, change in found]
    cited = found[0][0].passage
    homes = [citation.passage for citation, _ in found] + [change.passage for change in changes]
    return {
        "question_id": question_id,
        "edit": _digest(changes, cited.source, cited.doc_id),
        "source": cited.source,
        "doc_id": cited.doc_id,
        "old": "\n".join(dict.fromkeys(change.old for change in changes)),
        "new": "\n".join(dict.fromkeys(change.new for change in changes if change.new)),
        "sources": sorted({passage.source for passage in homes if passage}),
        "found_at": now,
        "free_at": now,
        "unannounced": True,
        "dismissed": False,
    }


def _digest(changes: Sequence[Change], *more: str) -> str:
    parts = [(change.old, change.new) for change in changes]
    return hashlib.sha256(ascii([parts, more]).encode()).hexdigest()[:20] if changes else ""
