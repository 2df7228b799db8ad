"""What a report holds. The field names are the keys of its JSON form."""

from dataclasses import asdict, dataclass
from datetime import date, datetime

from rag.text.json_line import json_line

BANDS = {
    "helpful": "Confirmed helpful",
    "no_feedback": "Answered, no feedback",
    "unhelpful": "Voted unhelpful",
    "not_found": "Not in the docs",
    "clarify": "Asked back",
    "out_of_scope": "Off topic",
    "error": "Error",
}
"""Each question falls in exactly one band; the first three together are `answered`."""


@dataclass(slots=True)
class Tally:
    questions: int = 0
    answered: int = 0
    not_found: int = 0
    out_of_scope: int = 0
    clarify: int = 0
    error: int = 0
    helpful: int = 0
    unhelpful: int = 0
    no_feedback: int = 0

    def add(self, outcome: str, net_votes: int | None) -> None:
        """`net_votes` is helpful less unhelpful votes, or None without any. A tie is unhelpful."""
        names = ["questions", outcome]
        if outcome == "answered" and net_votes is None:
            names.append("no_feedback")
        elif outcome == "answered":
            names.append("helpful" if (net_votes or 0) > 0 else "unhelpful")
        for name in names:
            setattr(self, name, getattr(self, name) + 1)

    def bands(self) -> dict[str, int]:
        return {band: getattr(self, band) for band in BANDS}


@dataclass(frozen=True, slots=True)
class Usage:
    median_ms: int = 0
    p95_ms: int = 0
    llm_calls: int = 0
    tokens: int = 0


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

    @property
    def period(self) -> str:
        return f"{self.days[0].date} to {self.days[-1].date}" if self.days else "no questions yet"

    def local(self, moment: datetime) -> str:
        return moment.astimezone(self.generated_at.tzinfo).strftime("%Y-%m-%d %H:%M")

    def to_json(self) -> str:
        return json_line(asdict(self))
