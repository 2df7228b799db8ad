"""The ledger's tables. A change here needs a migration in migrations/versions/."""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

from bots.ledger.columns import AnyText, Id, Moment

metadata = MetaData()


class Kind(StrEnum):
    """How a question reached the bot."""

    DIRECT = "direct"
    """A mention, a direct message or a command."""
    FOLLOW_UP = "follow_up"
    AUTO = "auto"
    """Nobody asked the bot, so only a sure answer is posted."""
    SHADOW = "shadow"
    PRIVATE = "private"
    """A command in a place where the bot cannot post."""


class State(StrEnum):
    QUEUED = "queued"
    POSTING = "posting"
    """The reply is stored and waits in the outbox."""
    POSTED = "posted"
    DRAFTED = "drafted"
    SILENT = "silent"
    """The reply was not meant to be posted."""
    DECLINED = "declined"
    """It got a notice from the desk and no search: a limit, a pause, a request for a human."""
    CANCELLED = "cancelled"
    FAILED = "failed"
    """The platform would not take the reply."""


class Errand(StrEnum):
    """What an entry of the outbox does for a hand-off. Most are worded only as they leave."""

    CALL = "call"
    REMIND = "remind"
    REDRAW = "redraw"
    WEBHOOK = "webhook"
    REPLY = "reply"
    """Staff's words to a direct message."""


class PairState(StrEnum):
    """How far a question with staff's answer has come on its way to approval."""

    OPEN = "open"
    """Its case is not resolved yet."""
    OFFERED = "offered"
    APPROVED = "approved"
    DISMISSED = "dismissed"


UNFINISHED = (State.QUEUED, State.POSTING)


def question_id(**options: Any) -> Column[int]:
    """Ties a row to a question, so that deletion, `forget` and retention reach it."""
    return Column("question_id", Id, ForeignKey("questions.id", ondelete="CASCADE"), **options)


def _text(name: str) -> Column[str]:
    return Column(name, AnyText, nullable=False, default="")


def _number(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, default=0)


def _list(name: str) -> Column[Any]:
    return Column(name, JSON, nullable=False, default=list)


def _lease() -> list[Column[Any]]:
    """`free_at` is when the row may be claimed: the end of its lease, or of a back-off."""
    return [Column("lease", Text), Column("free_at", Moment), _number("attempts")]


questions = Table(
    "questions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    _text("platform"),
    _text("server_id"),
    _text("channel_id"),
    _text("thread_id"),
    _text("message_id"),
    _text("conversation"),
    Column("direct", Boolean, nullable=False, default=False),
    Column("external", Boolean, nullable=False, default=False),
    _text("user_id"),
    _text("text"),
    _text("link"),
    _list("notes"),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("asked_at", Moment, nullable=False, index=True),
    Column("turn", Id, nullable=False, default=0),
    *_lease(),
    Column("answered_at", Moment, index=True),
    Column("intent", Text),
    Column("outcome", Text),
    _text("answer"),
    _text("language"),
    _list("log"),
    _list("tried_queries"),
    _text("generation"),
    _number("ms"),
    _number("llm_calls"),
    _number("tokens"),
    Column("confidence", Float, nullable=False, default=0.0),
    _list("internal_sources"),
    _list("related"),
    Column("memory", JSON, nullable=False, default=dict),
    _list("posted"),
    Column("posted_at", Moment),
    Column("off_topic", Boolean, nullable=False, default=False),
    _list("checks"),
    _text("act"),
    _text("called_by"),
    _text("user_name"),
    _list("files"),
    Column("pointed_at", JSON, nullable=False, default=dict),
    Column("closed_at", Moment),
    _text("closed_as"),
    _text("lacks"),
    Index("ix_questions_queue", "state", "turn"),
    Index("ix_questions_conversation", "conversation", "asked_at"),
    Index("ix_questions_outcome", "outcome", "answered_at"),
    Index("ix_questions_user", "user_id"),
    sqlite_autoincrement=True,
)

passages = Table(
    "passages",
    metadata,
    Column("hash", Text, primary_key=True),
    _text("source"),
    _text("doc_id"),
    _text("digest"),
    _text("title"),
    _list("headings"),
    _text("text"),
    _text("url"),
    _number("position"),
    Index("ix_passages_document", "source", "doc_id"),
)

citations = Table(
    "citations",
    metadata,
    question_id(primary_key=True),
    Column("n", Integer, primary_key=True),
    Column("passage_hash", Text, ForeignKey("passages.hash"), nullable=False, index=True),
    _text("quote"),
)

votes = Table(
    "votes",
    metadata,
    question_id(primary_key=True),
    Column("user_id", AnyText, primary_key=True),
    Column("helpful", Boolean, nullable=False),
    Column("voted_at", Moment, nullable=False, index=True),
)

handoffs = Table(
    "handoffs",
    metadata,
    question_id(primary_key=True),
    Column("conversation", AnyText, nullable=False, index=True),
    _text("user_id"),
    Column("requested_at", Moment, nullable=False),
    Column("staff_replied_at", Moment),
    Column("escalated", Boolean, nullable=False, default=False),
    Column("told_at", Moment),
    Column("late_at", Moment),
    Column("remind_at", Moment),
    Column("claimed_at", Moment),
    _text("claimed_by"),
    _text("claimed_by_name"),
    Column("closed_at", Moment, index=True),
    _text("closed_as"),
    _list("cards"),
)

readings = Table(
    "readings",
    metadata,
    question_id(primary_key=True),
    Column("message_key", Text, primary_key=True, index=True),
    Column("user_id", AnyText, nullable=False, default="", index=True),
    Column("is_question", Boolean, nullable=False, default=False),
)
"""Whose messages were read for a question. Their words are not kept here."""

pairs = Table(
    "pairs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    question_id(index=True),
    Column("place", JSON, nullable=False),
    _text("user_id"),
    # Only of a past thread's question, which has no row in `questions`.
    _text("text"),
    _text("link"),
    _list("internal_sources"),
    Column("asked_at", Moment, nullable=False),
    Column("state", Text, nullable=False, default=PairState.OPEN, index=True),
    sqlite_autoincrement=True,
)
"""The questions that staff answered in the bot's stead."""

staff_answers = Table(
    "staff_answers",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("pair_id", Id, ForeignKey("pairs.id", ondelete="CASCADE"), nullable=False, index=True),
    _text("user_id"),
    _text("text"),
    _text("link"),
    Column("said_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)

threads = Table(
    "threads",
    metadata,
    Column("conversation", AnyText, primary_key=True),
    Column("invited_at", Moment),
    Column("others_at", Moment),
    Column("quiet_at", Moment),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    question_id(index=True),
    Column("is_answer", Boolean, nullable=False, default=False),
    _text("platform"),
    _text("channel"),
    Column("conversation", AnyText, nullable=False, index=True),
    Column("place", JSON, nullable=False),
    Column("post", JSON, nullable=False),
    _text("errand"),
    *_lease(),
    sqlite_autoincrement=True,
)

jobs = Table("jobs", metadata, Column("id", Text, primary_key=True), *_lease())

marks = Table(
    "marks",
    metadata,
    Column("key", AnyText, primary_key=True),
    Column("count", Id, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)

bookmarks = Table(
    "bookmarks",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("position", Id, nullable=False),
)

pauses = Table(
    "pauses",
    metadata,
    Column("channel", AnyText, primary_key=True),
    Column("since", Moment, nullable=False),
)

overrides = Table(
    "overrides",
    metadata,
    Column("name", AnyText, primary_key=True),
    _text("value"),
    Column("expires_at", Moment),
)
"""What was set from chat: channels' modes, and the incident notice."""
