"""Asks open gaps again once the docs have changed near them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from bots.insights.asking import as_first_asked, is_answer
from bots.insights.docs import Docs, document_of
from bots.insights.gaps.collect import IS_GAP, article_of
from bots.insights.gaps.meaning import Groups, Meaning
from bots.insights.queries import batches
from bots.insights.tables import gap_questions, lessons, reviewed_documents
from bots.ledger.database import Ledger
from bots.ledger.records import Record, citations_of
from bots.ledger.tables import questions
from rag.errors import CitedeskError
from rag.exchange import Answerer, Citation, Question, Reply
from rag.index.generation import DocumentKey

NEAR = 5
SAME_QUESTION = 0.85
"""Wordings this alike are tried as one: the others only once the latest is answered."""
OPEN = gap_questions.c.closed_at.is_(None)
MEMBERS = gap_questions.join(questions, questions.c.id == gap_questions.c.question_id)
Results = dict[int, Citation | None]
"""For each question's id, what answers it now."""


def mark_due(ledger: Ledger, docs: Docs, changed: Collection[DocumentKey]) -> None:
    """Blocks. A search without the reranker picks out the questions worth asking again."""
    with ledger.read() as db:
        waiting = _members(db, OPEN, ~gap_questions.c.due)
        articles = db.execute(
            select(*gap_questions.c["question_id", "source", "doc_id"]).where(~OPEN)
        )
        due = [row.question_id for row in articles if (row.source, row.doc_id) in changed]
    for alike in _wordings(waiting):
        if _is_near(docs, alike[0], changed):
            due += [row.question_id for row in alike]
    for ids in batches(sorted(due)):
        with ledger.write() as db:
            db.execute(
                update(gap_questions).where(gap_questions.c.question_id.in_(ids)).values(due=True)
            )


def _members(db: Connection, *conditions: ColumnElement[bool]) -> Sequence[Row[Any]]:
    query = select(gap_questions, *questions.c["text", "internal_sources"]).select_from(MEMBERS)
    return db.execute(query.where(*conditions).order_by(questions.c.id.desc())).all()


def _wordings(members: Iterable[Row[Any]]) -> list[list[Row[Any]]]:
    """Puts together those that differ only in wording, in the order given."""
    groups: dict[object, Groups] = defaultdict(lambda: Groups(SAME_QUESTION))
    alike: dict[str, list[Row[Any]]] = defaultdict(list)
    for row in members:
        group = groups[row.gap, row.model, row.closed_at is None, *row.internal_sources]
        if not (name := group.nearest(meaning := Meaning.load(row.meaning))):
            group.add(name := str(row.question_id), meaning)
        alike[name].append(row)
    return list(alike.values())


def _is_near(docs: Docs, member: Row[Any], changed: Collection[DocumentKey]) -> bool:
    if member.model != docs.view.embedding_model:
        return True
    nearest = docs.view.nearest(Meaning.load(member.meaning).embedding, NEAR)
    near = docs.view.passages([row for row, _ in nearest]) + docs.matching(member.text, NEAR)
    return any(document_of(passage) in changed for passage in near)


def due_gaps(db: Connection) -> list[str]:
    """The largest first."""
    query = select(gap_questions.c.gap).where(gap_questions.c.due.is_(True)).group_by("gap")
    return list(db.scalars(query.order_by(func.count().desc(), "gap")))


async def ask_again(ledger: Ledger, answerer: Answerer, gap: str, now: datetime) -> None:
    """Closes each question that is answered now, and reopens each that no longer is."""
    due = gap_questions.c.gap == gap, gap_questions.c.due
    for alike in await ledger.fetch(lambda db: _wordings(_members(db, *due))):
        replies: dict[str, Reply] = {}
        promising = alike[0].closed_at is not None
        for ids in batches(row.question_id for row in alike):
            results: Results = dict.fromkeys(ids)
            for id_, question, cited in await ledger.fetch(_load, ids):
                wording = repr((question.text.casefold(), question.history))
                if wording not in replies and (promising or not replies):
                    replies[wording] = await answerer.answer(question)
                    promising |= is_answer(replies[wording])
                if wording in replies:
                    results[id_] = new_answer(replies[wording], cited)
            await ledger.change(settle, await ledger.fetch(_only_news, results), now)


def _only_news(db: Connection, results: Results) -> Results:
    """An article that was searched in vain, perhaps by a chat model, closes nothing until it
    changes, whatever the local judge makes of it. Nor does a passage that staff retracted."""
    seen = reviewed_documents.c
    barred = select(*lessons.c["question_id", "digest"]).where(~lessons.c.picked)
    stale = {
        id_
        for id_, digest in db.execute(barred.where(lessons.c.question_id.in_(results)))
        if (citation := results[id_]) and citation.passage.digest == digest
    }
    for key in {document_of(citation.passage) for citation in results.values() if citation}:
        citing = [id_ for id_, one in results.items() if one and document_of(one.passage) == key]
        changed_at = select(seen.changed_at).filter_by(source=key[0], doc_id=key[1])
        if since := db.scalar(changed_at):
            later = questions.c.asked_at > since, questions.c.answered_at > since
            stale.update(
                db.scalars(select(questions.c.id).where(questions.c.id.in_(citing), *later))
            )
    return results | dict.fromkeys(stale)


def new_answer(reply: Reply, rejected: Sequence[Citation]) -> Citation | None:
    """The answer that was voted unhelpful closes nothing by being given again."""
    if reply.outcome == "error":
        raise CitedeskError(f"A gap could not be asked again: {'; '.join(reply.log[-2:])}")
    if not is_answer(reply):
        return None
    return next((c for c in reply.citations if not any(_alike(c, old) for old in rejected)), None)


def _alike(new: Citation, old: Citation) -> bool:
    """Says nothing that the old passage did not, beyond a mended word."""
    words, old_words = (set(side.passage.text.lower().split()) for side in (new, old))
    added = words - old_words
    return len(added) <= 1 and not any(character.isdigit() for word in added for character in word)


def _load(db: Connection, ids: Sequence[int]) -> list[tuple[int, Question, list[Citation]]]:
    query = select(questions).where(questions.c.id.in_(ids), IS_GAP).order_by(questions.c.id.desc())
    rows, cited = db.execute(query).all(), citations_of(db, ids)
    return [(row.id, _still_open(db, Record.of(row)), cited[row.id]) for row in rows]


def _still_open(db: Connection, record: Record) -> Question:
    """Of a partly covered question, only the part that the docs lacked."""
    return as_first_asked(db, replace(record, text=record.lacks or record.text))


def settle(db: Connection, results: Results, now: datetime) -> None:
    change = update(gap_questions).values(due=False)
    unanswered = gap_questions.c.question_id.in_([id_ for id_ in results if not results[id_]])
    db.execute(change.where(unanswered).values(closed_at=None, unannounced=False))
    for question_id, citation in sorted(results.items()):
        if citation:
            one = change.where(gap_questions.c.question_id == question_id)
            db.execute(one.where(OPEN).values(closed_at=now, unannounced=True))
            db.execute(one.values(missed="", **article_of(citation.passage)))
