"""What was read from a reply's log gets columns of its own."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # With defaults, so that a replica which is not upgraded yet can still store questions.
    columns: list[sa.Column[Any]] = [
        sa.Column("off_topic", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("checks", sa.JSON, nullable=False, server_default="[]"),
    ]
    for column in columns:
        op.add_column("questions", column)
    questions = sa.table("questions", sa.column("log"), sa.column("off_topic", sa.Boolean))
    off_topic = sa.cast(questions.c.log, sa.Text).like('%"route: scope%')
    op.execute(questions.update().where(off_topic).values(off_topic=True))
