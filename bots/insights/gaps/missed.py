"""Tells a gap in the docs from an article that the bot missed."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, exists, select, update

from bots.insights.docs import Docs
from bots.insights.queries import NET_VOTES
from bots.insights.shapes import EVIDENCE, Article
from bots.insights.tables import gap_questions, lessons
from bots.ledger.database import Ledger
from bots.ledger.tables import PairState, handoffs, pairs, questions, staff_answers
from rag.search.judge import THRESHOLDS
from rag.text.language import detect_language
from rag.text.links import addresses, page_key

CLOSE = THRESHOLDS["eager"]
"""From this confidence on, a less strict bot would have answered."""

_later = questions.alias()
_IS_SOLVED = (
    exists()
    .where(_later.c.conversation == questions.c.conversation, _later.c.id >= questions.c.id)
    .where(_later.c.closed_as == "solved", _later.c.user_id == questions.c.user_id)
    .correlate(questions)
)
_between = questions.alias()
_HAD_OTHER_HELP = (
    exists()
    .where(_between.c.conversation == questions.c.conversation, _between.c.id > questions.c.id)
    .where(_between.c.intent == "document", _between.c.outcome == "answered")
    .correlate(questions)
) | exists().where(handoffs.c.conversation == questions.c.conversation).correlate(questions)

STAFF_ANSWERED = (
    exists()
    .where(pairs.c.question_id == questions.c.id, staff_answers.c.pair_id == pairs.c.id)
    .where(pairs.c.state != PairState.DISMISSED)
    .correlate(questions)
)
SIGNS = (
    *questions.c["outcome", "related", "confidence", "llm_calls"],
    gap_questions.c.missed,
    NET_VOTES.label("net_votes"),
    (_IS_SOLVED & ~_HAD_OTHER_HELP).label("is_solved"),
    STAFF_ANSWERED.label("staff_answered"),
)
"""What `sign_of` reads of a gap's question, beside its text and its nearest article."""
PICKS = select(*lessons.c["question_id", "source", "doc_id", "title", "url"]).where(
    lessons.c.picked
)

Sign = tuple[str, Article]


def article_in(values: Any) -> Article:
    """From any mapping with an article's fields."""
    doc_id = values["doc_id"]
    return Article(values["source"], doc_id, values["title"] or doc_id, values["url"])


def sign_of(row: Row[Any], picked: Article | None) -> Sign | None:
    """The strongest evidence that an article covers this question."""
    if picked:
        return "picked", picked
    if row.missed:
        return row.missed, article_in(row._mapping)
    if row.outcome != "not_found" or not row.related:
        return None
    opened = [one for one in row.related if one.get("opened")]
    if row.net_votes is not None and row.net_votes <= 0:
        return None
    if opened and (row.net_votes or (row.is_solved and not row.staff_answered)):
        return "confirmed", article_in(opened[0])
    # A chat model that read the passages and declined knows better than the local judge.
    if row.confidence >= CLOSE and not row.llm_calls and _shares_language(row.text, row.related[0]):
        return "close", article_in(row.related[0])
    return None


def _shares_language(question: str, article: Any) -> bool:
    """Across languages, unrelated texts come out close."""
    asked_in = detect_language(question)
    return detect_language(article.get("excerpt") or article["title"]) == asked_in


def missed_article(signs: Sequence[Sign], asked: int) -> Sign | None:
    """One person's word is enough. Closeness counts only if half of the questions have it."""
    order, times = list(EVIDENCE), Counter(signs)
    best = min(times, key=lambda sign: (order.index(sign[0]), -times[sign]), default=None)
    return None if best and best[0] == "close" and 2 * len(signs) < asked else best


def note_links(ledger: Ledger, docs: Docs, since: datetime | None) -> None:
    """Blocks. Notes the article that staff's answer to an open question links to."""
    query = (
        select(pairs.c.question_id, pairs.c.internal_sources, staff_answers.c.text)
        .join_from(staff_answers, pairs)
        .join(gap_questions, gap_questions.c.question_id == pairs.c.question_id)
        .where(gap_questions.c.closed_at.is_(None), gap_questions.c.missed == "")
        .where(staff_answers.c.text.contains("://"))
    )
    with ledger.read() as db:
        rows = db.execute(query.where(staff_answers.c.said_at >= since) if since else query).all()
    if not rows:
        return
    pages = {page_key(one.url): one for one in docs.view.documents().values() if one.url}
    for question_id, searched, text in rows:
        linked = (pages.get(page_key(address)) for address in addresses(text, names=False))
        hidden = docs.internal - set(searched)
        if page := next((one for one in linked if one and one.source not in hidden), None):
            article = {
                "source": page.source,
                "doc_id": page.id,
                "title": page.title,
                "url": page.url,
            }
            with ledger.write() as db:
                one = update(gap_questions).filter_by(question_id=question_id, closed_at=None)
                db.execute(one.values(missed="linked", **article))
