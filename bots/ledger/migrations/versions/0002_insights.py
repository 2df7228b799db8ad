"""Doc gaps, outdated answers and approved answers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _texts(names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False, **options) for name in names.split()]


def _flags(names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Boolean, nullable=False, **options) for name in names.split()]


def _question(name: str, ondelete: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, ID, sa.ForeignKey("questions.id", ondelete=ondelete), **options)


def upgrade() -> None:
    op.create_table(
        "gap_questions",
        _question("question_id", "CASCADE", primary_key=True),
        _question("context_id", "SET NULL", index=True),
        *_texts("gap", index=True),
        *_texts("model meaning source doc_id title url"),
        *_flags("due unannounced", index=True),
        sa.Column("closed_at", sa.DateTime),
        sa.Column("sent_at", sa.DateTime),
    )
    op.create_table(
        "outdated_answers",
        _question("question_id", "CASCADE", primary_key=True),
        *_texts("edit", index=True),
        *_texts("source doc_id old new"),
        *_flags("unannounced", index=True),
        *_flags("dismissed"),
        sa.Column("sources", sa.JSON, nullable=False),
        sa.Column("found_at", sa.DateTime, nullable=False),
        sa.Column("free_at", sa.DateTime, index=True),
        sa.Column("busy_until", sa.DateTime),
    )
    op.create_table(
        "reviewed_documents",
        *_texts("source doc_id", primary_key=True),
        *_texts("digest"),
        sa.Column("changed_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "changed_passages",
        sa.Column(
            "hash", sa.Text, sa.ForeignKey("passages.hash", ondelete="CASCADE"), primary_key=True
        ),
        *_texts("verdict"),
        *_flags("astray", index=True),
    )
    op.create_table(
        "approved_answers",
        sa.Column("id", ID, primary_key=True),
        *_texts("message_key", unique=True),
        *_texts("user_id question text link only_in"),
        _question("thread_question_id", "SET NULL", index=True),
        sa.Column("internal_sources", sa.JSON, nullable=False),
        sa.Column("approved_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sqlite_autoincrement=True,
    )
