"""Replies that staff approved as answers. They live in the ledger, outside the index."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select, true

from bots.insights.lessons import list_lessons
from bots.insights.tables import approved_answers, lessons
from bots.ledger.database import Ledger, LedgerError, lock
from bots.ledger.records import APPROVED_SOURCE
from bots.ledger.tables import bookmarks, pairs, questions
from rag.errors import UsageError
from rag.exchange import Question
from rag.passage import Passage
from rag.search.results import Lesson
from rag.text.personal import impersonal

log = logging.getLogger(__name__)

TITLE = "Approved by staff"
MOST_ANSWERS = 2000
LONGEST_ANSWER = 4000


@dataclass(frozen=True, slots=True)
class Approved:
    id: int
    question: str
    text: str
    link: str
    internal_sources: Sequence[str]
    """It is shown only where all of these are."""
    only_in: str
    """The id of the one channel where it is shown; empty for any."""
    approved_at: datetime
    expires_at: datetime | None

    def is_visible(self, internal_sources: frozenset[str], channel_id: str) -> bool:
        return self.only_in in ("", channel_id) and internal_sources >= set(self.internal_sources)

    def terms(self, zone: tzinfo) -> str:
        """Where it is used, and for how long."""
        end = self.expires_at and f"{self.expires_at.astimezone(zone):%Y-%m-%d %H:%M %Z}"
        return f"{reach(self.internal_sources, self.only_in)}, until {end or 'it is removed'}"

    @property
    def passage(self) -> Passage:
        headings = (self.question,) if self.question else ()
        doc_id = f"approved/{self.id}"
        return Passage(APPROVED_SOURCE, doc_id, TITLE, self.text, headings, self.link)


def reach(internal_sources: Sequence[str], only_in: str) -> str:
    if only_in:
        return f"only in channel {only_in}"
    names = ", ".join(internal_sources)
    return f"in channels that may read {names}" if names else "in every channel"


def _unexpired(now: datetime) -> ColumnElement[bool]:
    return or_(approved_answers.c.expires_at.is_(None), approved_answers.c.expires_at > now)


def add(db: Connection, **columns: Any) -> int:
    """Replaces an earlier approval of the same message."""
    if not 0 < len(columns["text"].strip()) <= LONGEST_ANSWER:
        raise UsageError(
            f"An approved answer needs text, of at most {LONGEST_ANSWER:,} characters."
        )
    lock(db, "approved")
    remove(db, approved_answers.c.message_key == columns["message_key"])
    remove(db, ~_unexpired(columns["approved_at"]))
    if (db.scalar(select(func.count()).select_from(approved_answers)) or 0) >= MOST_ANSWERS:
        raise UsageError(
            f"There are already {MOST_ANSWERS:,} approved answers. Move some into the docs, "
            "and remove them with `citedesk approved remove`."
        )
    statement = insert(approved_answers).returning(approved_answers.c.id)
    return int(db.execute(statement, columns).scalar_one())


def remove(db: Connection, condition: ColumnElement[bool]) -> bool:
    return db.execute(delete(approved_answers).where(condition)).rowcount > 0


def remove_by_id(db: Connection, typed: str) -> None:
    number = re.fullmatch(r"(?:#|approved/)?([0-9]{1,18})", typed.strip())
    if not number or not remove(db, approved_answers.c.id == int(number[1])):
        raise UsageError("No approved answer has that number. Their list shows the numbers.")


def list_approved(db: Connection, now: datetime) -> list[Approved]:
    """The newest first. An asker's own words are read from where they can still be erased."""
    table = approved_answers.c
    asked = func.coalesce(questions.c.text, pairs.c.text, "")
    rest = table["text", "link", "internal_sources", "only_in", "approved_at", "expires_at"]
    query = select(table.id, table.question, asked, *rest).select_from(_WITH_QUESTIONS)
    rows = db.execute(query.where(_unexpired(now)).order_by(table.id.desc()))
    return [Approved(id_, typed or impersonal(own), *more) for id_, typed, own, *more in rows]


_WITH_QUESTIONS = approved_answers.outerjoin(questions).outerjoin(
    pairs, pairs.c.key == approved_answers.c.pair_key
)
# Counted, not numbered: `forget`, retention and a restore change rows without knowing of the store.
_ANSWERS = (
    select(
        func.count(),
        func.max(approved_answers.c.id),
        func.max(approved_answers.c.approved_at),
        func.count(questions.c.id),
        func.count(pairs.c.id),
    )
    .select_from(_WITH_QUESTIONS)
    .subquery()
)
_LESSONS = select(
    func.count(),
    func.max(lessons.c.id),
    func.max(lessons.c.taught_at),
    func.count(lessons.c.context_id),
).subquery()
_RETRACTIONS = select(bookmarks.c.position).filter_by(name="insights:retractions")
_REVISION = select(_ANSWERS, _LESSONS, _RETRACTIONS.scalar_subquery()).select_from(
    _ANSWERS.join(_LESSONS, true())
)


class _Read(NamedTuple):
    revision: str = ""
    answers: Sequence[Approved] = ()
    lessons: Sequence[Lesson] = ()


class ApprovedStore:
    """Implements `ApprovedAnswers` and `KeepsLessons`.

    `revision` asks the ledger, with one query unless something changed. The rest serves what that
    found, also while the ledger is down.
    """

    def __init__(
        self, ledger: Ledger, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._ledger, self._clock = ledger, clock
        self._last = _Read()
        self._reading = threading.Lock()

    def revision(self) -> str:
        return f"{self._read().revision} {len(self._answers())}"

    def passages(self, question: Question) -> Sequence[Passage]:
        audience = question.internal_sources, question.asker.channel_id
        return [answer.passage for answer in self._answers() if answer.is_visible(*audience)]

    def lessons(self) -> Sequence[Lesson]:
        return self._known().lessons

    def _answers(self) -> list[Approved]:
        now = self._clock()
        return [one for one in self._known().answers if not one.expires_at or one.expires_at > now]

    def _known(self) -> _Read:
        return self._last if self._last.revision else self._read()

    def _read(self) -> _Read:
        try:
            # In turn, or an older reading could replace a newer one.
            with self._ledger.read() as db, self._reading:
                revision = str(tuple(db.execute(_REVISION).one()))
                if revision != self._last.revision:
                    taught = [one.lesson for one in list_lessons(db)]
                    self._last = _Read(revision, list_approved(db, self._clock()), taught)
        except LedgerError as error:
            log.warning("Using the approved answers and lessons as last seen. %s", error)
        return self._last


class RetractionsAlone(ApprovedStore):
    """For asking whether the docs answer a question: a retracted passage does not."""

    def passages(self, question: Question) -> Sequence[Passage]:
        return ()

    def lessons(self) -> Sequence[Lesson]:
        return [lesson for lesson in super().lessons() if not lesson.picked]
