"""Posts that were stored before posts said what they rest on."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from bots.contract import Basis, Post
from bots.desk import posts
from bots.desk.door import Audience
from bots.desk.handoff_cards import SUMMARY_QUESTIONS
from bots.ledger import outbox, records
from bots.ledger.records import Record


def add_basis(db: Connection, row: Row[Any], record: Record, audience: Audience) -> None:
    """Takes it from the stored question, and puts the post back in line."""
    place, post = outbox.contents(row)
    in_thread = place == record.place
    quoted = [record] if in_thread else [*records.before(db, record, SUMMARY_QUESTIONS - 1), record]
    cited = records.citations_of(db, [one.id for one in quoted])
    basis = Basis.of_all(posts.stored_basis(one, cited[one.id]) for one in quoted)
    is_follow_up = in_thread and bool(post.sources) and not row.is_answer
    if is_follow_up:
        basis = replace(basis, documents=tuple(map(audience.document_behind, post.sources)))
    brief = Post(f"Please look at {posts.where(record)}. {posts.WITHHELD}")
    post = replace(post, basis=basis, otherwise=None if in_thread else brief)
    outbox.rewrite(db, row, post, is_answer=row.is_answer or is_follow_up)
