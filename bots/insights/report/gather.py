"""Reads the report's figures from the ledger."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement, Connection, case, func, select

from bots.desk.door import OPERATOR, Audience
from bots.insights.gaps.listing import LONGEST_WORDING, list_gaps
from bots.insights.gaps.recheck import OPEN
from bots.insights.queries import VOTE
from bots.insights.shapes import (
    Article,
    Day,
    Downvoted,
    Handoff,
    Outdated,
    Report,
    Sync,
    Tally,
    Usage,
)
from bots.insights.tables import gap_questions, outdated_answers
from bots.ledger.cases import IS_WAITING
from bots.ledger.tables import citations, handoffs, passages, questions, votes
from rag.index.history import SyncRecord
from rag.text.markdown import shorten


@dataclass(slots=True)
class _Sums:
    tally: Tally = field(default_factory=Tally)
    times: list[int] = field(default_factory=list)
    llm_calls: int = 0
    tokens: int = 0

    def add(
        self, outcome: str, net_votes: int | None, ms: int, llm_calls: int, tokens: int
    ) -> None:
        self.tally.add(outcome, net_votes)
        self.times.append(ms)
        self.llm_calls += llm_calls
        self.tokens += tokens

    def usage(self) -> Usage:
        times = sorted(self.times) or [0]
        median, slow = times[len(times) // 2], times[len(times) * 95 // 100]
        return Usage(median, slow, self.llm_calls, self.tokens)


def start_of(now: datetime, days: int | None) -> datetime:
    """The start of the last `days` calendar days, today included, in the zone of `now`."""
    if days is None:
        return datetime.fromtimestamp(0, UTC)
    return datetime.combine(now.date() - timedelta(days=days - 1), time(), now.tzinfo)


def gather(
    db: Connection, now: datetime, days: int | None = None, audience: Audience = OPERATOR
) -> Report:
    """What still waits for staff is listed however old it is."""
    since = start_of(now, days)
    total, by_day = _count(db, now, since)
    return Report(
        generated_at=now,
        totals=total.tally,
        usage=total.usage(),
        days=tuple(Day(day, by_day[day].tally, by_day[day].usage()) for day in sorted(by_day)),
        gaps=tuple(list_gaps(db, OPEN, audience=audience)),
        closed_gaps=tuple(list_gaps(db, gap_questions.c.closed_at >= since, audience=audience)),
        outdated=tuple(list_outdated(db, audience=audience)),
        downvoted=tuple(
            one
            for one in _downvoted(db, since)
            if audience.may_open(one.article.source, one.article.doc_id)
        ),
        handoffs=_waiting(db, audience),
    )


def list_syncs(history: Sequence[SyncRecord], since: datetime) -> tuple[Sync, ...]:
    return tuple(
        Sync(one.finished, one.status, one.added, one.updated, one.removed, _note(one))
        for one in reversed(history)
        if one.finished >= since
    )


def _note(record: SyncRecord) -> str:
    if record.trigger == "rollback":
        return record.headline
    return " ".join([*record.held, *(one["reason"] for one in record.failed[:1])])


def _count(db: Connection, now: datetime, since: datetime) -> tuple[_Sums, dict[date, _Sums]]:
    net = (
        select(votes.c.question_id, func.sum(VOTE).label("votes"))
        .group_by("question_id")
        .subquery()
    )
    query = select(
        *questions.c["asked_at", "outcome"], net.c.votes, *questions.c["ms", "llm_calls", "tokens"]
    ).outerjoin_from(questions, net, net.c.question_id == questions.c.id)
    total, by_day = _Sums(), defaultdict[date, _Sums](_Sums)
    counted = questions.c.outcome.is_not(None), questions.c.asked_at >= since
    for asked_at, *figures in db.execute(query.where(*counted)):
        total.add(*figures)
        by_day[asked_at.astimezone(now.tzinfo).date()].add(*figures)
    return total, by_day


def list_outdated(
    db: Connection, *conditions: ColumnElement[bool], audience: Audience = OPERATOR
) -> list[Outdated]:
    """The latest finding first."""
    flagged = outdated_answers.c
    query = select(outdated_answers, *questions.c["text", "link", "internal_sources"]).join(
        questions
    )
    query = query.where(~flagged.dismissed, *conditions)
    return [
        Outdated(
            row.edit,
            shorten(row.text, LONGEST_WORDING),
            row.source,
            row.doc_id,
            row.link,
            row.old,
            row.new,
            row.found_at,
        )
        for row in db.execute(query.order_by(flagged.found_at.desc(), flagged.question_id.desc()))
        if audience.may_read(*row.sources) and audience.may_overhear(row.internal_sources)
    ]


def _downvoted(db: Connection, since: datetime) -> list[Downvoted]:
    # An answer that cites an article twice counts once for it.
    cast = (
        select(*passages.c["source", "doc_id"], votes.c.helpful)
        .add_columns(
            func.max(passages.c.title).label("title"), func.min(passages.c.url).label("url")
        )
        .join_from(votes, citations, citations.c.question_id == votes.c.question_id)
        .join(passages)
        .where(votes.c.voted_at >= since)
        .group_by(*passages.c["source", "doc_id"], *votes.c["question_id", "user_id", "helpful"])
        .subquery()
    )
    down = func.sum(case((cast.c.helpful, 0), else_=1))
    query = (
        select(*cast.c["source", "doc_id"], func.max(cast.c.title), func.min(cast.c.url))
        .add_columns(down, func.count())
        .group_by(*cast.c["source", "doc_id"])
        .having(down > 0)
        .order_by(down.desc(), func.count(), cast.c.doc_id)
    )
    return [
        Downvoted(
            Article(source, id_, title or id_, url.partition("#")[0]), against, all_ - against
        )
        for source, id_, title, url, against, all_ in db.execute(query)
    ]


def _waiting(db: Connection, audience: Audience) -> tuple[Handoff, ...]:
    query = select(*questions.c["text", "link", "internal_sources"], handoffs.c.requested_at)
    query = query.join_from(handoffs, questions).where(IS_WAITING)
    return tuple(
        Handoff(shorten(row.text, LONGEST_WORDING), row.link, row.requested_at)
        for row in db.execute(query.order_by(handoffs.c.requested_at))
        if audience.may_overhear(row.internal_sources)
    )
