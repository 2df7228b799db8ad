"""Questions, their citations and feedback, and the queues."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _required(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _question(**options: Any) -> sa.Column[Any]:
    owner = sa.ForeignKey("questions.id", ondelete="CASCADE")
    return sa.Column("question_id", ID, owner, **options)


def _lease() -> list[sa.Column[Any]]:
    return [
        sa.Column("lease", sa.Text),
        sa.Column("free_at", sa.DateTime),
        sa.Column("attempts", sa.Integer, nullable=False),
    ]


def upgrade() -> None:
    _create_questions()
    _create_citations()
    _create_feedback()
    _create_coordination()


def _create_questions() -> None:
    op.create_table(
        "questions",
        _key("id", ID),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "platform server_id channel_id thread_id message_id conversation"),
        *_required(sa.Text, "user_id text link kind state answer language generation"),
        *_required(sa.Boolean, "direct external"),
        *_required(sa.Integer, "ms llm_calls tokens"),
        *_required(sa.Float, "confidence"),
        *_required(ID, "turn"),
        *_required(sa.JSON, "notes log tried_queries internal_sources related memory posted"),
        *_optional(sa.Text, "intent outcome"),
        sa.Column("asked_at", sa.DateTime, nullable=False, index=True),
        sa.Column("answered_at", sa.DateTime, index=True),
        sa.Column("posted_at", sa.DateTime),
        *_lease(),
        sa.Index("ix_questions_queue", "state", "turn"),
        sa.Index("ix_questions_conversation", "conversation", "asked_at"),
        sa.Index("ix_questions_outcome", "outcome", "answered_at"),
        sa.Index("ix_questions_user", "user_id"),
        sqlite_autoincrement=True,
    )


def _create_citations() -> None:
    op.create_table(
        "passages",
        _key("hash"),
        *_required(sa.Text, "source doc_id digest title text url"),
        *_required(sa.JSON, "headings"),
        *_required(sa.Integer, "position"),
        sa.Index("ix_passages_document", "source", "doc_id"),
    )
    op.create_table(
        "citations",
        _question(primary_key=True),
        _key("n", sa.Integer),
        sa.Column(
            "passage_hash", sa.Text, sa.ForeignKey("passages.hash"), nullable=False, index=True
        ),
        *_required(sa.Text, "quote"),
    )


def _create_feedback() -> None:
    op.create_table(
        "votes",
        _question(primary_key=True),
        _key("user_id"),
        *_required(sa.Boolean, "helpful"),
        sa.Column("voted_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "handoffs",
        _question(primary_key=True),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "user_id"),
        *_required(sa.DateTime, "requested_at"),
        *_optional(sa.DateTime, "staff_replied_at"),
    )


def _create_coordination() -> None:
    op.create_table(
        "threads", _key("conversation"), *_optional(sa.DateTime, "invited_at others_at quiet_at")
    )
    op.create_table(
        "outbox",
        _key("id", ID),
        _question(index=True),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        *_required(sa.Boolean, "is_answer"),
        *_required(sa.Text, "platform channel"),
        *_required(sa.JSON, "place post"),
        *_lease(),
        sqlite_autoincrement=True,
    )
    op.create_table("jobs", _key("id"), *_lease())
    op.create_table(
        "marks",
        _key("key"),
        *_required(ID, "count"),
        sa.Column("expires_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table("bookmarks", _key("name"), *_required(ID, "position"))
    op.create_table("pauses", _key("channel"), *_required(sa.DateTime, "since"))
