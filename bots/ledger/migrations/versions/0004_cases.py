"""A thread is a case: what was read for it, how it ended, and how far its hand-off has come."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _add(table: str, kind: Any, names: str, default: Any = None) -> None:
    """With defaults, so that a replica which is not upgraded yet can still store rows."""
    for name in names.split():
        op.add_column(
            table, sa.Column(name, kind, nullable=default is None, server_default=default)
        )


def upgrade() -> None:
    _add("questions", sa.Text, "act called_by user_name closed_as", "")
    _add("questions", sa.JSON, "files", "[]")
    _add("questions", sa.JSON, "pointed_at", "{}")
    _add("questions", sa.DateTime, "closed_at")
    _add("outbox", sa.Text, "errand", "")
    _add("handoffs", sa.Boolean, "escalated", sa.false())
    _add("handoffs", sa.DateTime, "told_at late_at remind_at claimed_at closed_at")
    _add("handoffs", sa.Text, "claimed_by claimed_by_name closed_as", "")
    _add("handoffs", sa.JSON, "cards", "[]")
    op.create_index("ix_handoffs_closed_at", "handoffs", ["closed_at"])
    op.execute("UPDATE handoffs SET told_at = requested_at")
    # Until now, a reply from staff was the end of a hand-off.
    op.execute(
        "UPDATE handoffs SET claimed_at = staff_replied_at, closed_at = staff_replied_at, "
        "closed_as = 'handled' WHERE staff_replied_at IS NOT NULL"
    )
    owner = sa.ForeignKey("questions.id", ondelete="CASCADE")
    op.create_table(
        "readings",
        sa.Column("question_id", ID, owner, primary_key=True),
        sa.Column("message_key", sa.Text, primary_key=True, index=True),
        sa.Column("user_id", sa.Text, nullable=False, index=True),
        sa.Column("is_question", sa.Boolean, nullable=False),
    )
