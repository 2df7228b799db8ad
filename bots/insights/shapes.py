"""What a report holds. The field names are the keys of its JSON form."""

from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Literal

from rag.text.json_line import json_line
from rag.text.plurals import count_of

BANDS = {
    "helpful": "Confirmed helpful",
    "no_feedback": "Answered, no feedback",
    "unhelpful": "Voted unhelpful",
    "retracted": "Retracted",
    "not_found": "No answer found",
    "clarify": "Asked back",
    "out_of_scope": "Off topic",
    "error": "Error",
}
"""Each question falls in exactly one band; the first three together are `answered`."""

Ending = Literal["resolved", "unconfirmed", "handed_off", "unresolved"]
ENDINGS: dict[Ending, str] = {
    "resolved": "Resolved",
    "unconfirmed": "No feedback",
    "handed_off": "Handed off",
    "unresolved": "Not resolved",
}
"""Each case has exactly one."""

VERDICTS: dict[str, tuple[Ending, str]] = {
    "retracted": ("unresolved", BANDS["retracted"]),
    "unhelpful": ("unresolved", BANDS["unhelpful"]),
    "error": ("unresolved", BANDS["error"]),
    "not_found": ("unresolved", BANDS["not_found"]),
    "handed_off": ("handed_off", ENDINGS["handed_off"]),
    "dropped": ("unresolved", "Given up"),
    "clarify": ("unresolved", BANDS["clarify"]),
    "out_of_scope": ("unresolved", BANDS["out_of_scope"]),
    "no_feedback": ("unconfirmed", ENDINGS["unconfirmed"]),
    "resolved": ("resolved", ENDINGS["resolved"]),
}
"""How a case went, worst first, with the ending that it counts as and its label."""

EVIDENCE = {
    "picked": "staff picked it",
    "linked": "staff linked to it",
    "confirmed": "an asker confirmed it",
    "close": "it is a close match",
}
"""Why an article is taken to cover a gap, the strongest first."""


def band_of(outcome: str, net_votes: int | None) -> str:
    """`net_votes` is helpful less unhelpful votes, or None without any. A tie is unhelpful."""
    if outcome != "answered":
        return outcome
    return "no_feedback" if net_votes is None else "helpful" if net_votes > 0 else "unhelpful"


@dataclass(slots=True)
class Cases:
    cases: int = 0
    resolved: int = 0
    unconfirmed: int = 0
    handed_off: int = 0
    unresolved: int = 0

    def add_case(self, ending: Ending) -> None:
        self.cases += 1
        setattr(self, ending, getattr(self, ending) + 1)

    def endings(self) -> dict[str, int]:
        return {ending: getattr(self, ending) for ending in ENDINGS}


@dataclass(slots=True)
class Tally(Cases):
    questions: int = 0
    answered: int = 0
    not_found: int = 0
    out_of_scope: int = 0
    clarify: int = 0
    error: int = 0
    helpful: int = 0
    unhelpful: int = 0
    no_feedback: int = 0
    retracted: int = 0
    resolved_by_staff: int = 0
    """Those of `resolved` in which staff answered what the bot could not."""

    @property
    def who_resolved(self) -> str:
        own = self.resolved - self.resolved_by_staff
        return f"{own:,} by the bot alone, {self.resolved_by_staff:,} after staff answered"

    def add(self, band: str) -> None:
        self.questions += 1
        self.answered += band in ("helpful", "no_feedback", "unhelpful")
        setattr(self, band, getattr(self, band) + 1)

    def bands(self) -> dict[str, int]:
        return {band: getattr(self, band) for band in BANDS}


@dataclass(frozen=True, slots=True)
class Usage:
    median_ms: int = 0
    p95_ms: int = 0
    llm_calls: int = 0
    tokens: int = 0


@dataclass(frozen=True, slots=True)
class Wait:
    """From the call for a person to staff's first reply, in the cases that have had one."""

    cases: int = 0
    median_seconds: int = 0
    p95_seconds: int = 0

    @property
    def median(self) -> str:
        return _duration(self.median_seconds) if self.cases else "–"

    @property
    def in_words(self) -> str:
        if not self.cases:
            return "no reply by staff yet"
        slow, cases = _duration(self.p95_seconds), count_of(self.cases, "case")
        return f"median {self.median}, 95th percentile {slow}, in {cases}"


def _duration(seconds: int) -> str:
    if seconds >= 90 * 60:
        return f"{seconds / 3600:,.1f}".removesuffix(".0") + " h"
    return f"{seconds / 60:.0f} min" if seconds >= 60 else f"{seconds} s"


@dataclass(frozen=True, slots=True)
class Channel:
    platform: str
    channel_id: str
    """Empty for all direct messages."""
    totals: Cases
    time_to_person: Wait

    @property
    def name(self) -> str:
        return f"{self.platform.title()} {self.channel_id or 'direct messages'}"


@dataclass(frozen=True, slots=True)
class Topic:
    title: str
    """Of the article that was cited, or else of the gap."""
    url: str
    is_gap: bool
    totals: Cases


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    reply: str
    """What the bot said, without Markdown. Empty if it was retracted, or if it said nothing."""
    note: str = ""
    """What happened, where the bot's words are not kept."""


@dataclass(frozen=True, slots=True)
class Conversation:
    verdict: str
    last_asked: datetime
    link: str
    exchanges: tuple[Exchange, ...]

    @property
    def label(self) -> str:
        return VERDICTS[self.verdict][1]

    @property
    def ending(self) -> Ending:
        return VERDICTS[self.verdict][0]


@dataclass(frozen=True, slots=True)
class Day:
    date: date
    totals: Tally
    usage: Usage


@dataclass(frozen=True, slots=True)
class Article:
    source: str
    doc_id: str
    title: str
    url: str


@dataclass(frozen=True, slots=True)
class Gap:
    id: str
    topic: str
    askers: int
    asked: int
    questions: tuple[str, ...]
    """The latest wordings."""
    links: tuple[str, ...]
    """The latest threads."""
    last_asked: datetime
    article: Article | None
    """The nearest article while the gap is open; the one that answers it once closed."""
    missed: str = ""
    """A key of `EVIDENCE` if the bot seems to have missed that article; else the docs lack it."""
    staff_answers: int = 0
    """How many of its threads staff have answered."""

    @property
    def short_id(self) -> str:
        return self.id[:8]


@dataclass(frozen=True, slots=True)
class Outdated:
    edit: str
    """Shared by the answers that the same edit of the docs made wrong."""
    question: str
    source: str
    doc_id: str
    link: str
    old: str
    new: str
    """Empty when the docs no longer say it at all."""
    found_at: datetime


@dataclass(frozen=True, slots=True)
class Downvoted:
    article: Article
    unhelpful: int
    helpful: int


@dataclass(frozen=True, slots=True)
class Handoff:
    question: str
    link: str
    since: datetime


@dataclass(frozen=True, slots=True)
class Sync:
    at: datetime
    status: str
    added: int
    updated: int
    removed: int
    note: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    generated_at: datetime
    """In the operator's time zone, which also divides the days."""
    totals: Tally
    usage: Usage
    days: tuple[Day, ...] = ()
    gaps: tuple[Gap, ...] = ()
    closed_gaps: tuple[Gap, ...] = ()
    outdated: tuple[Outdated, ...] = ()
    downvoted: tuple[Downvoted, ...] = ()
    handoffs: tuple[Handoff, ...] = ()
    syncs: tuple[Sync, ...] = ()
    time_to_person: Wait = Wait()
    channels: tuple[Channel, ...] = ()
    topics: tuple[Topic, ...] = ()
    conversations: tuple[Conversation, ...] = ()
    hidden_handoffs: int = 0
    """Those that wait too, but that this report's readers may not see."""

    @property
    def lacking(self) -> list[Gap]:
        return [gap for gap in self.gaps if not gap.missed]

    @property
    def missed(self) -> list[Gap]:
        return [gap for gap in self.gaps if gap.missed]

    @property
    def period(self) -> str:
        return f"{self.days[0].date} to {self.days[-1].date}" if self.days else "no questions yet"

    def local(self, moment: datetime) -> str:
        return moment.astimezone(self.generated_at.tzinfo).strftime("%Y-%m-%d %H:%M")

    def to_json(self) -> str:
        return json_line(asdict(self))
