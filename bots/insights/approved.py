"""Replies that staff approved as answers. They live in the ledger, outside the index."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select

from bots.insights.queries import bookmark
from bots.insights.tables import approved_answers
from bots.ledger.database import Ledger, LedgerError, lock
from bots.ledger.records import APPROVED_SOURCE
from bots.ledger.tables import questions
from rag.errors import UsageError
from rag.exchange import Question
from rag.passage import Passage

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
        names = ", ".join(self.internal_sources)
        where = f"in channels that may read {names}" if names else "in every channel"
        where = f"only in channel {self.only_in}" if self.only_in else where
        end = self.expires_at and f"{self.expires_at.astimezone(zone):%Y-%m-%d %H:%M %Z}"
        return f"{where}, until {end or 'it is removed'}"

    @property
    def passage(self) -> Passage:
        headings = (self.question,) if self.question else ()
        doc_id = f"approved/{self.id}"
        return Passage(APPROVED_SOURCE, doc_id, TITLE, self.text, headings, self.link)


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
    """The newest first."""
    table = approved_answers.c
    asked = func.coalesce(func.nullif(table.question, ""), questions.c.text, "")
    rest = table["text", "link", "internal_sources", "only_in", "approved_at", "expires_at"]
    query = select(table.id, asked, *rest).outerjoin_from(approved_answers, questions)
    rows = db.execute(query.where(_unexpired(now)).order_by(table.id.desc()))
    return [Approved(*row) for row in rows]


class ApprovedStore:
    """Implements `ApprovedAnswers`. While the ledger is down, it serves what it read last."""

    def __init__(
        self, ledger: Ledger, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._ledger, self._clock = ledger, clock
        self._known: tuple[str, list[Approved]] = ("", [])

    def revision(self) -> str:
        stored, answers = self._current()
        return f"{stored} {len(answers)}"

    def passages(self, question: Question) -> Sequence[Passage]:
        audience = question.internal_sources, question.asker.channel_id
        return [answer.passage for answer in self._current()[1] if answer.is_visible(*audience)]

    def _current(self) -> tuple[str, list[Approved]]:
        now, table = self._clock(), approved_answers.c
        # Counted, not numbered: `forget` and retention change rows without knowing of this store.
        counts = select(func.count(), func.max(table.id), func.count(table.thread_question_id))
        try:
            with self._ledger.read() as db:
                stored = f"{tuple(db.execute(counts).one())} {bookmark(db, 'retractions')}"
                if stored != self._known[0]:
                    self._known = stored, list_approved(db, now)
        except LedgerError as error:
            log.warning("Using the approved answers as last seen. %s", error)
        stored, answers = self._known
        return stored, [one for one in answers if not one.expires_at or one.expires_at > now]
