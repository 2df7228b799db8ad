"""Sends the answer to those whose question the docs have come to answer, once for each thread."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, select, update

from bots.contract import Click, Post
from bots.desk.door import Audience
from bots.insights.asking import from_docs_alone
from bots.insights.chat.cards import closed_gap_card
from bots.insights.chat.context import Context
from bots.insights.gaps.collect import IS_GAP
from bots.insights.gaps.listing import list_gaps
from bots.insights.gaps.recheck import MEMBERS, OPEN, new_answer, settle
from bots.insights.tables import gap_questions
from bots.ledger.records import Record, citations_of, conversation_of
from bots.ledger.tables import Kind, State, questions
from rag.text.catalogue import say
from rag.text.plurals import count_of

UNSENT = and_(
    ~OPEN,
    gap_questions.c.sent_at.is_(None),
    questions.c.state == State.POSTED,
    questions.c.kind != Kind.PRIVATE,
)


def closed_gap_cards(db: Connection, audience: Audience, *, new: bool = False) -> dict[str, Post]:
    """A card for each closed gap whose askers have not been told."""
    fresh = select(gap_questions.c.gap).where(gap_questions.c.unannounced.is_(True))
    conditions = [gap_questions.c.gap.in_(fresh.correlate(None))] * new
    gaps = list_gaps(db, UNSENT, *conditions, audience=audience)
    return {gap.id: closed_gap_card(gap) for gap in gaps}


async def on_send(context: Context, click: Click) -> None:
    sent, waiting = await send_answers(context, gap_questions.c.gap == click.value)
    text = (
        f"Sent the answer to {count_of(sent, 'thread')}." if sent else "Nothing was left to send."
    )
    if waiting:
        text += f" {count_of(waiting, 'thread')} must wait: the bot is paused or off there."
    await click.respond(Post(text))


async def send_answers(context: Context, *conditions: ColumnElement[bool]) -> tuple[int, int]:
    """How many threads were told, and how many cannot be posted in now."""
    sent = waiting = 0
    for record, gap in await context.ledger.fetch(_unsent, *conditions):
        if not await context.host.may_answer(record):
            waiting += 1
        elif await _send(context, record, gap):
            sent += 1
    return sent, waiting


async def _send(context: Context, record: Record, gap: str) -> bool:
    """Asks anew, so that the answer is today's and holds only what this place may see today."""
    ledger = context.ledger
    question = from_docs_alone(await context.host.question(record))
    reply = await context.review.answerer().answer(question)
    if not new_answer(reply, (await ledger.fetch(citations_of, [record.id]))[record.id]):
        await ledger.change(settle, {record.id: None}, context.now())
        return False
    key = f"gap:{gap}:{conversation_of(record.place)}"
    sent = await context.host.follow_up(
        record, reply, say("update_follow_up", record.language), key
    )
    if sent:
        await ledger.change(_mark_sent, record, gap, context.now())
    return sent


def _unsent(db: Connection, *conditions: ColumnElement[bool]) -> list[tuple[Record, str]]:
    """One question for each gap and thread."""
    query = select(questions, gap_questions.c.gap).select_from(MEMBERS)
    rows = db.execute(query.where(UNSENT, IS_GAP, *conditions).order_by(questions.c.id))
    return list({(row.gap, row.conversation): (Record.of(row), row.gap) for row in rows}.values())


def _mark_sent(db: Connection, record: Record, gap: str, now: datetime) -> None:
    in_thread = select(questions.c.id).where(
        questions.c.conversation == conversation_of(record.place)
    )
    told = ~OPEN, gap_questions.c.gap == gap, gap_questions.c.question_id.in_(in_thread)
    db.execute(update(gap_questions).where(*told).values(sent_at=now))
