"""Gaps as they are shown: ranked by how many people asked."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from bots.desk.door import OPERATOR, Audience
from bots.insights.gaps.collect import IS_GAP
from bots.insights.gaps.missed import PICKS, SIGNS, article_in, missed_article, sign_of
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
            *gap_questions.c["gap", "source", "doc_id", "title", "url", "closed_at"],
            *questions.c["id", "lacks"],
            *SIGNS,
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
    picks = {row.question_id: article_in(row._mapping) for row in db.execute(PICKS)}
    gaps = (_summarise(name, rows, picks, audience) for name, rows in members.items())
    return sorted(gaps, key=lambda gap: (gap.askers, gap.asked, gap.last_asked), reverse=True)


def _summarise(
    name: str, newest_first: Sequence[Row[Any]], picks: Mapping[int, Article], audience: Audience
) -> Gap:
    wordings = [_wording(row) for row in newest_first]
    counts = Counter(wording.casefold() for wording in wordings)
    articles = Counter(
        article_in(row._mapping)
        for row in newest_first
        if row.doc_id and audience.may_open(row.source, row.doc_id)
    )
    signs = (sign_of(row, picks.get(row.id)) for row in newest_first if not row.closed_at)
    shown = [one for one in signs if one and audience.may_open(one[1].source, one[1].doc_id)]
    nearest = articles.most_common(1)[0][0] if articles else None
    missed, article = missed_article(shown, len(newest_first)) or ("", nearest)
    return Gap(
        id=name,
        topic=max(reversed(wordings), key=lambda wording: counts[wording.casefold()]),
        askers=len({(row.platform, row.user_id) for row in newest_first}),
        asked=len(newest_first),
        questions=tuple(dict.fromkeys(wordings))[:SHOWN],
        links=tuple(row.link for row in newest_first if row.link)[:SHOWN],
        last_asked=max(row.asked_at for row in newest_first),
        article=article,
        missed=missed,
        staff_answers=sum(row.staff_answered for row in newest_first),
    )


def _wording(row: Row[Any]) -> str:
    texts = (row.lacks,) if row.lacks else (row.context, row.text)
    return " → ".join(shorten(text, LONGEST_WORDING) for text in texts if text)
