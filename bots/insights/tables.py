"""Tables beside the ledger's own. None holds a user's words: they are joined from `questions`."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Table, Text

from bots.ledger.columns import AnyText, Id, Moment
from bots.ledger.tables import metadata, question_id


def _other_question(name: str) -> Column[int]:
    return Column(name, Id, ForeignKey("questions.id", ondelete="SET NULL"), index=True)


gap_questions = Table(
    "gap_questions",
    metadata,
    question_id(primary_key=True),
    # The question before it, when it is a follow-up that makes no sense alone.
    _other_question("context_id"),
    Column("gap", Text, nullable=False, index=True),
    Column("model", Text, nullable=False),
    Column("meaning", Text, nullable=False),
    # The nearest article, or the one that answers it once it is closed.
    Column("source", AnyText, nullable=False),
    Column("doc_id", AnyText, nullable=False),
    Column("title", AnyText, nullable=False),
    Column("url", AnyText, nullable=False),
    Column("due", Boolean, nullable=False, index=True),
    Column("closed_at", Moment),
    Column("unannounced", Boolean, nullable=False, default=False, index=True),
    Column("sent_at", Moment),
    Column("missed", Text, nullable=False, default=""),
)

outdated_answers = Table(
    "outdated_answers",
    metadata,
    question_id(primary_key=True),
    # Shared by the answers that the same edit made wrong.
    Column("edit", Text, nullable=False, index=True),
    Column("source", AnyText, nullable=False),
    Column("doc_id", AnyText, nullable=False),
    Column("old", AnyText, nullable=False),
    Column("new", AnyText, nullable=False),
    Column("sources", JSON, nullable=False),
    Column("found_at", Moment, nullable=False),
    Column("unannounced", Boolean, nullable=False, index=True),
    Column("dismissed", Boolean, nullable=False),
    # When it may next be corrected automatically; null once the platform has refused for good.
    Column("free_at", Moment, index=True),
    Column("busy_until", Moment),
)

reviewed_documents = Table(
    "reviewed_documents",
    metadata,
    Column("source", AnyText, primary_key=True),
    Column("doc_id", AnyText, primary_key=True),
    Column("digest", Text, nullable=False),
    # When this version was first seen to be live.
    Column("changed_at", Moment, nullable=False),
)

changed_passages = Table(
    "changed_passages",
    metadata,
    Column("hash", Text, ForeignKey("passages.hash", ondelete="CASCADE"), primary_key=True),
    # A digest of what no longer holds; empty if all of it does.
    Column("verdict", Text, nullable=False),
    # Part of it is in another document now, or nowhere, so any sync may change the verdict.
    Column("astray", Boolean, nullable=False, index=True),
)

approved_answers = Table(
    "approved_answers",
    metadata,
    Column("id", Id, primary_key=True),
    Column("message_key", Text, nullable=False, unique=True),
    # Its author, whom `forget` finds by this name.
    Column("user_id", AnyText, nullable=False),
    Column("question", AnyText, nullable=False),
    _other_question("thread_question_id"),
    Column("text", AnyText, nullable=False),
    Column("link", AnyText, nullable=False),
    Column("internal_sources", JSON, nullable=False),
    Column("only_in", AnyText, nullable=False),
    Column("approved_at", Moment, nullable=False),
    Column("expires_at", Moment),
    # The pair whose question it answers, where that is a past thread's.
    Column("pair_key", Text, nullable=False, default=""),
    sqlite_autoincrement=True,
)

lessons = Table(
    "lessons",
    metadata,
    Column("id", Id, primary_key=True),
    question_id(nullable=False, index=True),
    # The question before it, on which it may lean.
    _other_question("context_id"),
    # The article is the right one for the question. Else the passage is barred for it.
    Column("picked", Boolean, nullable=False),
    Column("source", AnyText, nullable=False),
    Column("doc_id", AnyText, nullable=False),
    Column("digest", Text, nullable=False),
    Column("title", AnyText, nullable=False),
    Column("url", AnyText, nullable=False),
    Column("taught_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)
