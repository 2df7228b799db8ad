"""What the plug-in's parts share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from bots.desk.plugin import Host
from bots.insights.review import Review
from bots.ledger.database import Ledger
from rag.index.history import SyncRecord
from rag.models.chat import ChatModel
from rag.search.results import Searcher


@dataclass(frozen=True, slots=True)
class Options:
    auto_follow_up: bool = False
    auto_correct: bool = False
    digest_weekday: int | None = None
    """0 for Monday."""
    zone: tzinfo = UTC
    staff_channels: Sequence[str] = ()
    retention: timedelta | None = None


@dataclass(frozen=True, slots=True)
class Context:
    review: Review
    host: Host
    options: Options
    sync_history: Callable[[], Sequence[SyncRecord]]
    """Blocks."""
    searcher: Searcher
    """Over the docs alone."""
    chat_model: Callable[[], ChatModel | None] = lambda: None

    @property
    def ledger(self) -> Ledger:
        return self.review.ledger

    def now(self) -> datetime:
        return self.review.clock().astimezone(self.options.zone)
