"""Gaps as they are shown: ranked by how many people asked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from bots.desk.door import OPERATOR, Audience
from bots.insights.gaps.collect import IS_GAP
from bots.insights.shapes import Article, Gap
from bots.insights.tables import gap_questions
from bots.ledger.tables import questions
from rag.text.markdown import shorten

SHOWN = 10
LONGEST_WORDING = 300


def list_gaps(
    db: Connection, *conditions: ColumnElement[bool], audience: Audience = OPERATOR
) -> list[Gap]:
    context = questions.alias()
    query = (
        select(
            *questions.c["platform", "user_id", "text", "link", "asked_at", "internal_sources"],
            *gap_questions.c["gap", "source", "doc_id", "title", "url"],
            context.c.text.label("context"),
        )
        .join_from(gap_questions, questions, questions.c.id == gap_questions.c.question_id)
        .outerjoin(context, context.c.id == gap_questions.c.context_id)
        .where(IS_GAP, *conditions)
        .order_by(gap_questions.c.question_id.desc())
    )
    members: dict[str, list[Any]] = defaultdict(list)
    for row in db.execute(query):
        if audience.may_overhear(row.internal_sources):
            members[row.gap].append(row)
    gaps = (_summarise(name, rows, audience) for name, rows in members.items())
    return sorted(gaps, key=lambda gap: (gap.askers, gap.asked, gap.last_asked), reverse=True)


def _summarise(name: str, newest_first: Sequence[Row[Any]], audience: Audience) -> Gap:
    wordings = [_wording(row) for row in newest_first]
    counts = Counter(wording.casefold() for wording in wordings)
    articles = Counter(
        Article(row.source, row.doc_id, row.title or row.doc_id, row.url)
        for row in newest_first
        if row.doc_id and audience.may_open(row.source, row.doc_id)
    )
    return Gap(
        id=name,
        topic=max(reversed(wordings), key=lambda wording: counts[wording.casefold()]),
        askers=len({(row.platform, row.user_id) for row in newest_first}),
        asked=len(newest_first),
        questions=tuple(dict.fromkeys(wordings))[:SHOWN],
        links=tuple(row.link for row in newest_first if row.link)[:SHOWN],
        last_asked=max(row.asked_at for row in newest_first),
        article=articles.most_common(1)[0][0] if articles else None,
    )


def _wording(row: Row[Any]) -> str:
    return " → ".join(shorten(text, LONGEST_WORDING) for text in (row.context, row.text) if text)
