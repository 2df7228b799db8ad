"""The passages that staff barred for a question, and the articles that they picked for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select

from bots.insights.tables import lessons
from bots.ledger import cases, pairs
from bots.ledger.records import APPROVED_SOURCE, Record
from bots.ledger.tables import questions
from rag.errors import UsageError
from rag.passage import Passage
from rag.search.results import Lesson
from rag.text.personal import impersonal


@dataclass(frozen=True, slots=True)
class StoredLesson:
    id: int
    question_key: str
    question: str
    earlier: str
    link: str
    internal_sources: Sequence[str]
    """Those that were searched for the question."""
    picked: bool
    source: str
    doc_id: str
    digest: str
    title: str
    url: str
    taught_at: datetime

    @property
    def lesson(self) -> Lesson:
        about = self.source, self.doc_id, self.digest
        return Lesson(impersonal(self.question), impersonal(self.earlier), self.picked, *about)

    @property
    def verb(self) -> str:
        return "gets" if self.picked else "does not get"


def teach(
    db: Connection, record: Record, passages: Sequence[Passage], now: datetime, *, picked: bool
) -> list[int]:
    """For the question that the record's reply answered. A pick replaces its earlier pick."""
    asking = list(filter(pairs.asks, cases.questions_up_to(db, record)))
    if not asking:
        return []
    *earlier, asked = asking
    if picked:
        db.execute(delete(lessons).filter_by(question_id=asked.id, picked=True))
    shared = {"question_id": asked.id, "picked": picked, "taught_at": now}
    shared["context_id"] = earlier[-1].id if earlier else None
    rows = (
        {
            "source": passage.source,
            "doc_id": passage.doc_id,
            "digest": "" if picked or passage.source == APPROVED_SOURCE else passage.digest,
            "title": passage.title if picked else passage.heading_path,
            "url": passage.url,
        }
        for passage in dict.fromkeys(passages)
    )
    statement = insert(lessons).returning(lessons.c.id)
    return [db.execute(statement, shared | row).scalar_one() for row in rows]


def list_lessons(db: Connection) -> list[StoredLesson]:
    """Oldest first."""
    context = questions.alias("context")
    query = select(
        lessons.c.id,
        *questions.c["key", "text"],
        context.c.text,
        *questions.c["link", "internal_sources"],
        *lessons.c["picked", "source", "doc_id", "digest", "title", "url", "taught_at"],
    )
    query = query.join_from(lessons, questions, questions.c.id == lessons.c.question_id)
    query = query.outerjoin(context, context.c.id == lessons.c.context_id).order_by(lessons.c.id)
    return [
        StoredLesson(id_, key, text, earlier or "", *rest)
        for id_, key, text, earlier, *rest in db.execute(query)
    ]


def undo(db: Connection, typed: str) -> None:
    """Takes one number, or several."""
    numbers = [re.fullmatch(r"#?([0-9]{1,18})", word) for word in typed.split()]
    wanted = {int(number[1]) for number in numbers if number}
    removed = db.execute(delete(lessons).where(lessons.c.id.in_(wanted))).rowcount
    if not (numbers and all(numbers) and removed == len(wanted)):
        raise UsageError("No lesson has that number. Their list shows the numbers.")
