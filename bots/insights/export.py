"""Real questions as a question file for `citedesk eval`."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, or_, select

from bots.insights.asking import as_first_asked
from bots.insights.queries import NET_VOTES, batches
from bots.insights.tables import gap_questions, outdated_answers
from bots.ledger.records import APPROVED_SOURCE, Record, citations_of
from bots.ledger.tables import questions


def exported_questions(db: Connection, since: datetime, limit: int) -> Iterator[dict[str, Any]]:
    """The latest distinct questions, labelled by what happened to them.

    Left out are those whose right answer is unknown (voted unhelpful, partial, retracted or
    outdated), and those that rested on what `eval` cannot see (internal and approved texts).
    """
    seen = set()
    for ids in batches(db.scalars(_candidates(since)).all()):
        cited = citations_of(db, ids)
        closed_by = {row.question_id: row.doc_id for row in db.execute(_closing_articles(ids))}
        query = select(questions, NET_VOTES.label("votes")).where(questions.c.id.in_(ids))
        for row in db.execute(query.order_by(questions.c.id.desc())).all():
            sources = {citation.passage.source for citation in cited[row.id]}
            if row.internal_sources or APPROVED_SOURCE in sources:
                continue
            question = as_first_asked(db, Record.of(row))
            if (wording := (question.text.casefold(), question.history)) in seen:
                continue
            seen.add(wording)
            gold = [citation.passage.doc_id for citation in cited[row.id]]
            gold += [closed_by[row.id]] if row.id in closed_by else []
            yield {
                "id": row.key,
                "question": row.text,
                "history": [asdict(turn) for turn in question.history],
                "answerable": bool(gold),
                "gold_docs": list(dict.fromkeys(gold)),
                **({"answer": row.answer} if row.votes and sources else {}),
            }
            if len(seen) == limit:
                return


def _candidates(since: datetime) -> Any:
    outdated = select(outdated_answers.c.question_id).where(~outdated_answers.c.dismissed)
    sound = (
        (questions.c.answer != "") & (questions.c.lacks == "") & (func.coalesce(NET_VOTES, 1) > 0)
    )
    return (
        select(questions.c.id)
        .where(questions.c.asked_at >= since, questions.c.intent.in_(("document", "scope")))
        .where(
            or_(
                questions.c.outcome.in_(("not_found", "out_of_scope")),
                (questions.c.outcome == "answered") & sound & questions.c.id.not_in(outdated),
            )
        )
        .order_by(questions.c.id.desc())
    )


def _closing_articles(ids: list[int]) -> Any:
    query = select(gap_questions.c.question_id, gap_questions.c.doc_id)
    return query.where(gap_questions.c.question_id.in_(ids), gap_questions.c.closed_at.is_not(None))
