"""Reads the report's figures from the ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

from sqlalchemy import ColumnElement, Connection, case, func, select

from bots.contract import Place
from bots.desk.door import OPERATOR, Audience
from bots.insights.approved import TITLE, list_approved
from bots.insights.gaps.listing import LONGEST_WORDING, list_gaps
from bots.insights.gaps.recheck import OPEN
from bots.insights.queries import in_plain_sight
from bots.insights.report.conversations import WITHHELD, worst_first
from bots.insights.report.counting import Figures, Sums, count
from bots.insights.shapes import (
    Article,
    Channel,
    Day,
    Downvoted,
    Gap,
    Handoff,
    Outdated,
    Report,
    Sync,
    Topic,
)
from bots.insights.tables import gap_questions, outdated_answers
from bots.ledger.cases import IS_WAITING
from bots.ledger.records import APPROVED_SOURCE
from bots.ledger.tables import citations, handoffs, passages, questions, votes
from rag.index.history import SyncRecord
from rag.text.markdown import shorten

MOST_TOPICS = 20
LONGEST_TITLE = 100


def start_of(now: datetime, days: int | None) -> datetime:
    """The start of the last `days` calendar days, today included, in the zone of `now`."""
    if days is None:
        return datetime.fromtimestamp(0, UTC)
    return datetime.combine(now.date() - timedelta(days=days - 1), time(), now.tzinfo)


def gather(
    db: Connection,
    now: datetime,
    days: int | None = None,
    audience: Audience = OPERATOR,
    only_from: Place | None = None,
) -> Report:
    """What still waits for staff is listed however old it is.

    With `only_from`, all is counted, but only what was said openly in that channel is quoted.
    """
    since, quotable = start_of(now, days), [in_plain_sight(only_from)] if only_from else []
    figures = count(db, since, now.tzinfo, *quotable)
    total = Sums.of_all(figures.days.values())
    gaps = list_gaps(db, OPEN, *quotable, audience=audience)
    closed = list_gaps(db, gap_questions.c.closed_at >= since, *quotable, audience=audience)
    waiting = _waiting(db, audience, *quotable)
    approved = _approved_titles(db, now, may_quote=not only_from)
    return Report(
        generated_at=now,
        totals=total.tally,
        usage=total.usage(),
        days=tuple(Day(day, one.tally, one.usage()) for day, one in sorted(figures.days.items())),
        gaps=tuple(gaps),
        closed_gaps=tuple(closed),
        outdated=tuple(_outdated(db, audience, *quotable)),
        downvoted=tuple(
            one
            for one in _downvoted(db, since)
            if audience.may_open(one.article.source, one.article.doc_id)
        ),
        handoffs=waiting,
        hidden_handoffs=len(_waiting(db, OPERATOR)) - len(waiting),
        time_to_person=figures.wait(*figures.channels),
        channels=_channels(figures, only_from),
        topics=_topics(db, figures, [*closed, *gaps], approved, audience),
        conversations=worst_first(db, figures.latest, audience),
    )


def _channels(figures: Figures, only: Place | None) -> tuple[Channel, ...]:
    channels = (
        Channel(*key, cases, figures.wait(key))
        for key, cases in sorted(figures.channels.items())
        if not only or key == (only.platform, only.channel_id)
    )
    return tuple(sorted(channels, key=lambda channel: -channel.totals.cases))


def _approved_titles(
    db: Connection, now: datetime, *, may_quote: bool
) -> dict[tuple[str, str], str]:
    """By their questions. Those may have been asked in private, but the answers are given out."""
    return {
        one.passage.article: f"{TITLE}: "
        + shorten(one.question if may_quote and one.question else one.text, LONGEST_TITLE)
        for one in list_approved(db, now)
    }


def _topics(
    db: Connection,
    figures: Figures,
    gaps: Sequence[Gap],
    approved: Mapping[tuple[str, str], str],
    audience: Audience,
) -> tuple[Topic, ...]:
    wordings = {gap.id: gap.topic for gap in gaps}
    topics = [Topic(wording, "", True, figures.gaps[id_]) for id_, wording in wordings.items()]
    cited = passages.c
    names = select(cited.source, cited.doc_id, func.max(cited.title), func.min(cited.url))
    for source, id_, title, url in db.execute(names.group_by("source", "doc_id")):
        if audience.may_open(source, id_):
            ended = f"{TITLE}: {id_}, no longer used" * (source == APPROVED_SOURCE)
            name = approved.get((source, id_)) or ended or title or id_
            topics.append(Topic(name, url.partition("#")[0], False, figures.articles[source, id_]))
    topics.sort(key=lambda topic: (-topic.totals.cases, topic.title))
    return tuple(topic for topic in topics[:MOST_TOPICS] if topic.totals.cases)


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


def withheld_edits(db: Connection, audience: Audience) -> set[str]:
    """Those whose old words must not be repeated, since that passage is hidden now."""
    flagged = outdated_answers.c
    cited = (
        select(flagged.edit, *passages.c["source", "doc_id", "digest"])
        .join_from(outdated_answers, citations, citations.c.question_id == flagged.question_id)
        .join(passages)
        .where(~flagged.dismissed, passages.c.doc_id == flagged.doc_id)
        .distinct()
    )
    return {edit for edit, *passage in db.execute(cited) if not audience.may_open(*passage)}


def _outdated(
    db: Connection, audience: Audience, *conditions: ColumnElement[bool]
) -> list[Outdated]:
    withheld = withheld_edits(db, audience)
    return [
        replace(one, old=WITHHELD, doc_id="") if one.edit in withheld else one
        for one in list_outdated(db, *conditions, audience=audience)
    ]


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


def _waiting(
    db: Connection, audience: Audience, *conditions: ColumnElement[bool]
) -> tuple[Handoff, ...]:
    query = select(*questions.c["text", "link", "internal_sources"], handoffs.c.requested_at)
    query = query.join_from(handoffs, questions).where(IS_WAITING, *conditions)
    return tuple(
        Handoff(shorten(row.text, LONGEST_WORDING), row.link, row.requested_at)
        for row in db.execute(query.order_by(handoffs.c.requested_at))
        if audience.may_overhear(row.internal_sources)
    )
