"""What staff teach and set from chat: their answers, lessons, channels' modes and incidents."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _texts(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names.split()]


def _link(name: str, table: str, on_delete: str, **options: Any) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.id", ondelete=on_delete)
    return sa.Column(name, ID, owner, index=True, **options)


def upgrade() -> None:
    # With defaults, so that a replica which is not upgraded yet can still store rows.
    added = ("questions", "lacks"), ("gap_questions", "missed"), ("approved_answers", "pair_key")
    for table, name in added:
        op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.create_table(
        "overrides",
        sa.Column("name", sa.Text, primary_key=True),
        *_texts("value"),
        sa.Column("expires_at", sa.DateTime),
    )
    op.create_table(
        "pairs",
        sa.Column("id", ID, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        _link("question_id", "questions", "CASCADE"),
        sa.Column("place", sa.JSON, nullable=False),
        *_texts("user_id text link"),
        sa.Column("internal_sources", sa.JSON, nullable=False),
        sa.Column("asked_at", sa.DateTime, nullable=False),
        sa.Column("state", sa.Text, nullable=False, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "staff_answers",
        sa.Column("id", ID, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        _link("pair_id", "pairs", "CASCADE", nullable=False),
        *_texts("user_id text link"),
        sa.Column("said_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lessons",
        sa.Column("id", ID, primary_key=True),
        _link("question_id", "questions", "CASCADE", nullable=False),
        _link("context_id", "questions", "SET NULL"),
        sa.Column("picked", sa.Boolean, nullable=False),
        *_texts("source doc_id digest title url"),
        sa.Column("taught_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
