"""Takes in new unanswered questions, and puts each with those that mean the same."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, and_, exists, or_, select, union, update

from bots.insights.docs import Docs
from bots.insights.gaps.meaning import Groups, Meaning
from bots.insights.queries import NET_VOTES, batches
from bots.insights.tables import gap_questions, lessons
from bots.ledger import records
from bots.ledger.database import Ledger, lock, upsert
from bots.ledger.records import Record
from bots.ledger.tables import questions, votes
from rag.passage import Passage
from rag.routing.understanding import Understander

SAME_TOPIC = 0.45
"""The least mean likeness between a question and the members of its gap."""
EMBEDDED_CHARACTERS = 400

_IS_UNANSWERED = or_(
    and_(questions.c.outcome == "not_found", questions.c.intent == "document"),
    and_(questions.c.outcome == "answered", questions.c.intent == "document", NET_VOTES <= 0),
    questions.c.lacks != "",
    exists().where(lessons.c.question_id == questions.c.id).correlate(questions),
    and_(
        questions.c.intent.in_(("web", "direct")),
        questions.c.outcome != "error",
        ~questions.c.off_topic,
    ),
)
"""Leaves out chatter, off-topic questions and outages, which have other intents or outcomes."""
_NO_SUBJECT = ("points", "pushes_back", "wants_person")
"""The words of a pointer or of pushback name nothing that the docs lack."""
IS_GAP = and_(_IS_UNANSWERED, questions.c.act.not_in(_NO_SUBJECT))


def article_of(passage: Passage | None) -> dict[str, str]:
    return {name: getattr(passage, name, "") for name in ("source", "doc_id", "title", "url")}


def uncollected(db: Connection, since: datetime) -> list[int]:
    """The ids of gap questions that are in no gap yet, oldest first."""
    touched = union(
        select(questions.c.id).where(questions.c.answered_at >= since),
        select(votes.c.question_id).where(votes.c.voted_at >= since),
        select(lessons.c.question_id).where(lessons.c.taught_at >= since),
    ).subquery()
    query = select(questions.c.id).join(touched, touched.c.id == questions.c.id).where(IS_GAP)
    collected = select(gap_questions.c.gap).where(gap_questions.c.question_id == questions.c.id)
    return sorted(db.scalars(query.where(~collected.exists())))


def read_old_acts(ledger: Ledger) -> None:
    """Blocks. The first release stored no act, so its pointers and pushback would stay gaps."""
    query = select(*questions.c["id", "text"]).where(questions.c.act == "")
    with ledger.read() as db:
        rows = db.execute(
            query.where(questions.c.id.in_(select(gap_questions.c.question_id)))
        ).all()
    understand = Understander().understand
    for batch in batches(rows):
        acts = {id_: understand(text, answered=True).act for id_, text in batch}
        with ledger.write() as db:
            for id_, act in acts.items():
                records.set_columns(db, id_, act=act if act in _NO_SUBJECT else "asks")


class Collector:
    """Blocks."""

    def __init__(self, ledger: Ledger, docs: Docs) -> None:
        self._ledger, self._docs = ledger, docs
        self._model = docs.view.embedding_model
        self._groups = Groups(SAME_TOPIC)
        # By spelling alone, since a backlog is thousands of questions.
        self._understander = Understander()
        with ledger.read() as db:
            columns = gap_questions.c["question_id", "gap", "model", "meaning"]
            rows = db.execute(select(*columns).where(gap_questions.c.closed_at.is_(None))).all()
        for row in rows:
            if row.model == self._model:
                self._groups.add(row.gap, Meaning.load(row.meaning))
        self._embed_again({row.question_id: row.gap for row in rows if row.model != self._model})

    def collect(self, ids: Sequence[int]) -> None:
        rows = [self._place(*embedded) for embedded in self._embedded(ids)]
        with self._ledger.write() as db:
            lock(db, "gaps")
            wanted = {row[name] for row in rows for name in ("question_id", "context_id")} - {None}
            still = select(questions.c.id).where(questions.c.id.in_(wanted))
            present = set(db.scalars(still.with_for_update(read=True, key_share=True)))
            rows = [
                row | {"context_id": row["context_id"] if row["context_id"] in present else None}
                for row in rows
                if row["question_id"] in present
            ]
            if rows:
                db.execute(upsert(db, gap_questions).on_conflict_do_nothing(), rows)

    def _embed_again(self, gaps: dict[int, str]) -> None:
        """The index has changed its embedding model."""
        for batch in batches(gaps):
            embedded = self._embedded(batch)
            with self._ledger.write() as db:
                for record, _, meaning in embedded:
                    self._groups.add(gaps[record.id], meaning)
                    one = update(gap_questions).where(gap_questions.c.question_id == record.id)
                    db.execute(one.values(model=self._model, meaning=meaning.dump()))

    def _embedded(self, ids: Sequence[int]) -> list[tuple[Record, Record | None, Meaning]]:
        with self._ledger.read() as db:
            rows = db.execute(select(questions).where(questions.c.id.in_(ids)).order_by("id"))
            asked = [Record.of(row) for row in rows]
            contexts = [self._context(db, record) for record in asked]
        texts = [self._subject(*pair) for pair in zip(asked, contexts, strict=True)]
        distinct = list(dict.fromkeys(texts))
        vectors = dict(zip(distinct, self._docs.embedder.embed_passages(distinct), strict=True))
        meanings = [Meaning.of(text, vectors[text]) for text in texts]
        return list(zip(asked, contexts, meanings, strict=True))

    def _place(self, record: Record, context: Record | None, meaning: Meaning) -> dict[str, Any]:
        gap = self._groups.nearest(meaning) or record.key
        self._groups.add(gap, meaning)
        return {
            "question_id": record.id,
            "context_id": context and context.id,
            "gap": gap,
            "model": self._model,
            "meaning": meaning.dump(),
            "due": record.generation != self._docs.view.generation,
            **self._nearest_article(record, meaning),
        }

    def _nearest_article(self, record: Record, meaning: Meaning) -> dict[str, str]:
        view, hidden = self._docs.view, self._docs.internal - set(record.internal_sources)
        nearest = view.passages([row for row, _ in view.nearest(meaning.embedding, 5)])
        return article_of(next((one for one in nearest if one.source not in hidden), None))

    def _context(self, db: Connection, record: Record) -> Record | None:
        """The question before "and on Free?"."""
        if not (
            record.place.thread_id and self._understander.understand(record.text).leans_on_thread
        ):
            return None
        before = records.before(db, record, 3)
        earlier = [one for one in before if one.intent == "document" and one.act in ("", "asks")]
        return earlier[-1] if earlier else None

    def _subject(self, record: Record, context: Record | None) -> str:
        said = [record.lacks] if record.lacks else [one.text for one in (context, record) if one]
        texts = (text[:EMBEDDED_CHARACTERS] for text in said)
        return " ".join(map(self._understander.without_small_talk, texts)).lower().strip(" ,.!")
