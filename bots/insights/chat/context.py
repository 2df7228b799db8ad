"""What the plug-in's parts share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from bots.desk.plugin import Host
from bots.insights.review import Review
from bots.ledger.database import Ledger
from rag.index.history import SyncRecord
from rag.models.chat import ChatModel


@dataclass(frozen=True, slots=True)
class Options:
    auto_follow_up: bool = False
    auto_correct: bool = False
    digest_weekday: int | None = None
    """0 for Monday."""
    zone: tzinfo = UTC
    staff_channels: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Context:
    review: Review
    host: Host
    options: Options
    sync_history: Callable[[], Sequence[SyncRecord]]
    """Blocks."""
    chat_model: Callable[[], ChatModel | None] = lambda: None

    @property
    def ledger(self) -> Ledger:
        return self.review.ledger

    def now(self) -> datetime:
        return self.review.clock().astimezone(self.options.zone)
