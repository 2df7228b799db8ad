"""Tells the staff channel of closed gaps and outdated answers, or acts on them, if set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, Row, Table, select, update

from bots.contract import Button, Click, Post
from bots.desk.door import Audience
from bots.insights.chat.cards import resting_on, review_buttons
from bots.insights.chat.context import Context
from bots.insights.chat.corrections import correct_answers, outdated_cards
from bots.insights.chat.follow_ups import UNSENT, closed_gap_cards, send_answers
from bots.insights.queries import batches
from bots.insights.review import QUICKLY
from bots.insights.tables import gap_questions, outdated_answers
from bots.ledger import records
from bots.ledger.tables import questions
from rag.text.plurals import count_of

MOST_CARDS = 5
"""A redesign of the docs must not flood the channel; the rest are behind a button."""


@dataclass(frozen=True, slots=True)
class Kind:
    label: str
    table: Table
    group: Column[str]
    since: Column[datetime]
    cards: Callable[..., Mapping[str, Post]]
    review: Button


OUTDATED = Kind(
    "Outdated answers",
    outdated_answers,
    outdated_answers.c.edit,
    outdated_answers.c.found_at,
    outdated_cards,
    *review_buttons(outdated=1, closed_gaps=0),
)
CLOSED = Kind(
    "Questions that the docs now answer",
    gap_questions,
    gap_questions.c.gap,
    gap_questions.c.closed_at,
    closed_gap_cards,
    *review_buttons(outdated=0, closed_gaps=1),
)


async def announce(context: Context) -> None:
    if context.options.auto_correct:
        corrected, _ = await correct_answers(context)
        await _tell_done(context, corrected, f"Corrected {count_of(corrected, 'outdated answer')}.")
    if context.options.auto_follow_up:
        sent, _ = await send_answers(context)
        await _tell_done(
            context, sent, f"The docs now answer {count_of(sent, 'thread')}; told each."
        )
    for kind in (OUTDATED, CLOSED):
        await _announce(context, kind)


async def _tell_done(context: Context, done: int, text: str) -> None:
    if done:
        await context.host.tell_staff(Post(text, key=f"automatic:{context.now()}:{text}"))


async def _announce(context: Context, kind: Kind) -> None:
    ledger = context.ledger
    if not (rows := await ledger.fetch(_unannounced, kind)):
        return
    cards = await ledger.fetch(_cards, kind, context.host.staff_audience(), new=True)
    first = {row.name: row for row in reversed(rows)}
    shown = [name for name in cards if name in first][:MOST_CARDS]
    for name in shown:
        about = await ledger.fetch(records.by_id, first[name].question_id)
        if about:
            await context.host.tell_staff(replace(cards[name], key=_key(kind, first[name])), about)
    if rest := [row for row in rows if row.name not in shown and row.waits]:
        text = f"{kind.label} to review: {len(rest):,} more."
        await context.host.tell_staff(Post(text, key=_key(kind, rest[0]), buttons=(kind.review,)))
    for ids in batches(row.question_id for row in rows):
        done = update(kind.table).where(kind.table.c.question_id.in_(ids))
        await ledger.change(Connection.execute, done.values(unannounced=False))


def _cards(db: Connection, kind: Kind, audience: Audience, *, new: bool = False) -> dict[str, Post]:
    basis = audience.report_basis()
    return {
        name: resting_on(basis, card) for name, card in kind.cards(db, audience, new=new).items()
    }


def _unannounced(db: Connection, kind: Kind) -> list[Row[Any]]:
    table = kind.table.c
    waits = UNSENT if kind is CLOSED else ~table.dismissed
    query = select(table.question_id, kind.group.label("name"), kind.since.label("since"))
    query = query.add_columns(waits.label("waits"))
    query = query.join_from(kind.table, questions, questions.c.id == table.question_id)
    return list(db.execute(query.where(table.unannounced.is_(True)).order_by(table.question_id)))


def _key(kind: Kind, first: Row[Any]) -> str:
    """The same after a crash, so that the desk drops the repeat."""
    return f"{kind.table.name}:{first.name}:{first.question_id}:{first.since}"


async def on_next(context: Context, kind: Kind, click: Click) -> None:
    """Shows the waiting cards one by one, as far as they may be read where the click was."""
    await context.review.run(QUICKLY)
    cards = await context.ledger.fetch(_cards, kind, context.host.audience(click.place))
    if not (names := sorted(name for name in cards if name > click.value)):
        await click.respond(
            Post(
                "Nothing more to review here. What rests on an internal source shows only in a "
                "channel that lists it, and in `citedesk report`."
            )
        )
        return
    more = [Button(kind.review.action, names[0], f"Next ({len(names) - 1:,})")] * (len(names) > 1)
    await click.respond(replace(cards[names[0]], buttons=(*cards[names[0]].buttons, *more)))
