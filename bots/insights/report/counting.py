"""Counts questions and cases in one pass over the ledger, holding one conversation at a time."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from datetime import date, datetime, tzinfo
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, case, exists, func, select, true

from bots.insights.queries import IS_RETRACTED, NET_VOTES
from bots.insights.shapes import VERDICTS, Cases, Tally, Usage, Wait, band_of
from bots.insights.tables import gap_questions
from bots.ledger.cases import DIRECT_CASE_LASTS, REOPENS
from bots.ledger.tables import Kind, State, citations, handoffs, pairs, passages, questions, votes

RECENT_CASES = 1000
ROWS_AT_ONCE = 2000

_IS_REQUEST = and_(
    REOPENS,
    questions.c.intent != "quiz",
    questions.c.state.not_in([State.SILENT, State.DRAFTED]) | (questions.c.kind == Kind.PRIVATE),
)


class Asked(NamedTuple):
    """A question, without its words."""

    id: int
    conversation: str
    platform: str
    channel_id: str
    thread_id: str
    direct: bool
    user_id: str
    asked_at: datetime
    outcome: str | None
    net_votes: int | None
    ms: int
    llm_calls: int
    tokens: int
    is_request: bool | None
    """The bot replied to it, and it is neither small talk nor a quiz."""
    askers_vote: bool | None
    closed_as: str
    requested_at: datetime | None
    staff_replied_at: datetime | None
    withdrew_call: bool | None
    """The asker said that it was solved before anyone had taken the hand-off."""
    staff_answered: bool
    source: str | None
    doc_id: str | None
    gap: str | None
    is_quotable: bool


class Recent(NamedTuple):
    last_asked: datetime
    verdict: str
    question_ids: list[int]


@dataclass(slots=True)
class Sums:
    tally: Tally = field(default_factory=Tally)
    times: list[int] = field(default_factory=list)
    llm_calls: int = 0
    tokens: int = 0

    def add(self, asked: Asked, band: str) -> None:
        self.tally.add(band)
        self.times.append(asked.ms)
        self.llm_calls += asked.llm_calls
        self.tokens += asked.tokens

    @classmethod
    def of_all(cls, parts: Collection["Sums"]) -> "Sums":
        return cls(
            Tally(*map(sum, zip(*(astuple(part.tally) for part in parts), strict=True))),
            [ms for part in parts for ms in part.times],
            sum(part.llm_calls for part in parts),
            sum(part.tokens for part in parts),
        )

    def usage(self) -> Usage:
        return Usage(*_median_and_slow(self.times), self.llm_calls, self.tokens)


@dataclass(slots=True)
class Figures:
    days: dict[date, Sums] = field(default_factory=lambda: defaultdict(Sums))
    channels: dict[tuple[str, str], Cases] = field(default_factory=lambda: defaultdict(Cases))
    waits: dict[tuple[str, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    """By channel, in seconds."""
    articles: dict[tuple[str, str], Cases] = field(default_factory=lambda: defaultdict(Cases))
    gaps: dict[str, Cases] = field(default_factory=lambda: defaultdict(Cases))
    latest: list[Recent] = field(default_factory=list)
    """A heap."""

    def wait(self, *channels: tuple[str, str]) -> Wait:
        seconds = [one for channel in channels for one in self.waits[channel]]
        return Wait(len(seconds), *_median_and_slow(seconds))

    def add_case(self, asked: Sequence[Asked], verdict: str, day: date) -> None:
        first, ending = asked[0], VERDICTS[verdict][0]
        channel = first.platform, "" if first.direct else first.channel_id
        self.days[day].tally.add_case(ending)
        if ending == "resolved" and any(one.staff_answered for one in asked):
            self.days[day].tally.resolved_by_staff += 1
        self.channels[channel].add_case(ending)
        for one in asked:
            if one.source and one.doc_id:
                self.articles[one.source, one.doc_id].add_case(ending)
                break
            if one.gap:
                self.gaps[one.gap].add_case(ending)
                break
        if replies := [one.staff_replied_at for one in asked if one.staff_replied_at]:
            called = min(one.requested_at for one in asked if one.requested_at)
            self.waits[channel].append(max(round((min(replies) - called).total_seconds()), 0))
        has_room = len(self.latest) < RECENT_CASES
        is_recent = has_room or asked[-1].asked_at > self.latest[0].last_asked
        if is_recent and all(one.is_quotable for one in asked):
            keep = heapq.heappush if has_room else heapq.heappushpop
            keep(self.latest, Recent(asked[-1].asked_at, verdict, [one.id for one in asked]))


def count(
    db: Connection, since: datetime, zone: tzinfo | None, *quotable: ColumnElement[bool]
) -> Figures:
    """A case belongs to the day of its first question since then."""
    figures = Figures()
    rows = db.execute(_query(since, *quotable).execution_options(yield_per=ROWS_AT_ONCE))
    for _, conversation in groupby(map(Asked._make, rows), attrgetter("conversation")):
        for asked in _cases(conversation):
            for one in reversed(asked):
                day = one.asked_at.astimezone(zone).date()
                if one.outcome:
                    figures.days[day].add(one, band_of(one.outcome, one.net_votes))
            if verdict := _verdict(asked):
                figures.add_case(asked, verdict, day)
    return figures


def _cases(conversation: Iterable[Asked]) -> Iterator[list[Asked]]:
    """A thread is one case. Outside threads, each person's ends when closed, or in silence."""
    going_on: dict[str, list[Asked]] = {}
    for one in conversation:
        whose = "" if one.thread_id else one.user_id
        if whose and (before := going_on.get(whose)):
            last = before[-1]
            if last.closed_as or one.asked_at - last.asked_at > DIRECT_CASE_LASTS:
                yield going_on.pop(whose)
        going_on.setdefault(whose, []).append(one)
    yield from going_on.values()


def _verdict(asked: Sequence[Asked]) -> str | None:
    """None where the bot was asked for no help. As in the ledger, a later question reopens it."""
    verdict, is_with_staff = None, False
    for one in asked:
        if one.is_request and one.outcome:
            verdict = _verdict_on(one, one.outcome)
        if one.closed_as and verdict not in (None, "retracted", "resolved"):
            verdict = "resolved" if one.closed_as == "solved" else "dropped"
        if one.requested_at:
            is_with_staff |= not (one.withdrew_call and verdict)
    return "handed_off" if is_with_staff else verdict


def _verdict_on(asked: Asked, outcome: str) -> str:
    """Only the asker's vote counts here."""
    if outcome == "retracted" or asked.askers_vote is None:
        return "no_feedback" if outcome == "answered" else outcome
    return "resolved" if asked.askers_vote else "unhelpful"


def _median_and_slow(values: Sequence[int]) -> tuple[int, int]:
    ordered = sorted(values) or [0]
    return ordered[len(ordered) // 2], ordered[len(ordered) * 95 // 100]


def _query(since: datetime, *quotable: ColumnElement[bool]) -> Select[Any]:
    own, asked = votes.alias(), questions.c
    is_first_citation = (citations.c.question_id == asked.id) & (citations.c.n == 1)
    derived = {
        "outcome": case((IS_RETRACTED, "retracted"), else_=asked.outcome),
        "net_votes": NET_VOTES,
        "is_request": _IS_REQUEST,
        "askers_vote": own.c.helpful,
        "requested_at": handoffs.c.requested_at,
        "staff_replied_at": handoffs.c.staff_replied_at,
        "withdrew_call": and_(
            handoffs.c.closed_as == "solved",
            func.coalesce(handoffs.c.claimed_at, handoffs.c.staff_replied_at).is_(None),
        ),
        "staff_answered": exists().where(pairs.c.question_id == asked.id),
        "source": passages.c.source,
        "doc_id": passages.c.doc_id,
        "gap": gap_questions.c.gap,
        "is_quotable": and_(true(), *quotable),
    }
    return (
        select(*(derived[name] if name in derived else asked[name] for name in Asked._fields))
        .select_from(questions)
        .outerjoin(own, (own.c.question_id == asked.id) & (own.c.user_id == asked.user_id))
        .outerjoin(handoffs, handoffs.c.question_id == asked.id)
        .outerjoin(gap_questions, gap_questions.c.question_id == asked.id)
        .outerjoin(citations, is_first_citation & (asked.intent == "document"))
        .outerjoin(passages, passages.c.hash == citations.c.passage_hash)
        .where(asked.asked_at >= since)
        .order_by(asked.conversation, asked.asked_at, asked.id)
    )
