"""Offers staff their own answers for approval: from resolved cases, and from past threads."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection, exists, select

from bots.contract import APPROVE_ACTION, Button, Click, Command, DeliveryError, Message, Post
from bots.desk.cleaning import clean
from bots.insights.approved import LONGEST_ANSWER
from bots.insights.chat import approvals
from bots.insights.chat.announcements import MOST_CARDS
from bots.insights.chat.context import Context
from bots.ledger import cases, marks, pairs, records, tables
from bots.ledger.pairs import Pair
from bots.ledger.tables import PairState, handoffs, questions, votes
from rag.text.markdown import escape, link, quote
from rag.text.plurals import count_of

RESOLVED_WITHIN = timedelta(days=30)
THREADS, MOST_THREADS = 100, 500
READING_LASTS = timedelta(minutes=30)
"""Until then, a reading that a crash cut short keeps another of its channel from starting."""
_PAIRS = tables.pairs.c


async def offer_resolved(context: Context) -> None:
    for pair in await context.ledger.fetch(_resolved, context.now()):
        if not await _offer_unless_talk(context, pair):
            await context.ledger.change(pairs.move, pair.key, PairState.DISMISSED)
    # Thanks for "one moment" dismiss nothing: the answer is still to come.
    for pair in await context.ledger.fetch(_thanked):
        await _offer_unless_talk(context, pair)
        await context.ledger.change(marks.drop, pairs.THANKED + pair.key)


async def _offer_unless_talk(context: Context, pair: Pair) -> bool:
    if (await context.host.understand(approvals.draft_of(pair).text)).is_social:
        return False
    await _offer(context, pair)
    return True


def _thanked(db: Connection) -> list[Pair]:
    is_thanked = exists().where(tables.marks.c.key == pairs.THANKED + _PAIRS.key)
    return pairs.find(db, _PAIRS.state == PairState.OPEN, is_thanked)


def _resolved(db: Connection, now: datetime) -> list[Pair]:
    other = questions.alias("other")
    case = (
        select(other.c.id)
        .select_from(other)
        .where(other.c.conversation == questions.c.conversation)
    )
    has_ended = (
        exists(case.where(other.c.closed_at.is_not(None)))
        | exists(case.join(handoffs, handoffs.c.question_id == other.c.id).where(~cases.IS_OPEN))
        | exists(case.join(votes, votes.c.question_id == other.c.id).where(votes.c.helpful))
    )
    is_recent = _PAIRS.asked_at > now - RESOLVED_WITHIN
    ended = pairs.find(db, _PAIRS.state == PairState.OPEN, is_recent, has_ended)
    return [pair for pair in ended if (it := cases.get(db, pair.place)) and it.state == "resolved"]


async def _offer(context: Context, pair: Pair) -> None:
    """Posted before it is marked: after a crash, the desk drops the repeat by its key."""
    about = await context.ledger.fetch(records.by_key, pair.key)
    await context.host.tell_staff(replace(_card(context, pair), key=f"offer:{pair.key}"), about)
    await context.ledger.change(pairs.move, pair.key, PairState.OFFERED)


def _card(context: Context, pair: Pair) -> Post:
    draft, place = approvals.draft_of(pair), pair.place
    if place.direct:
        origin, warning = "a direct message", "**This was private.** "
    else:
        origin = link("a thread", pair.link)
        warning = "**This channel is shared with another organisation.** " * place.external
    where = escape(approvals.reach_of(context, pair))
    text = (
        f"**Staff answered this in {origin}. Should the bot give the same answer?**",
        f"**Question**\n{quote(draft.question)}",
        f"**Answer**\n{quote(draft.text[:LONGEST_ANSWER])}",
        f"{warning}Once approved, it is given to anyone who asks {where}, even if it was written "
        "in a private channel. Take out what is meant for one customer.",
    )
    buttons = (
        Button("approve_pair", f"{pair.key}:{_version(pair)}", "Approve"),
        Button(APPROVE_ACTION, pair.key, "Edit"),
        Button("dismiss_pair", pair.key, "Dismiss"),
    )
    hidden = Post(
        "An answer of staff's may be waiting for approval, but cannot be shown here. Use "
        "`/citedesk approved` in the channel where it was written."
    )
    return Post("\n\n".join(text), buttons=buttons, basis=pair.basis, otherwise=hidden)


def _version(pair: Pair) -> str:
    return hashlib.sha256(ascii(approvals.draft_of(pair)).encode()).hexdigest()[:12]


async def on_approve(context: Context, click: Click) -> None:
    """From the card as it is, or from the form."""
    key, _, version = click.value.partition(":")
    if not (pair := await context.ledger.fetch(pairs.undecided, key)):
        await click.respond(Post("That is already approved, dismissed or deleted."))
    elif version and version != _version(pair):
        card = _card(context, pair)
        await click.respond(replace(card, text=f"Not approved: it has changed.\n\n{card.text}"))
    else:
        await _go_on(context, click, key, await approvals.approve_pair(context, pair, click))


async def on_dismiss(context: Context, click: Click) -> None:
    is_done = await context.ledger.change(pairs.move, click.value, PairState.DISMISSED)
    text = "Dismissed. It is not offered again." if is_done else "That is already decided."
    await _go_on(context, click, click.value, Post(text))


async def _go_on(context: Context, click: Click, key: str, done: Post) -> None:
    waiting = await context.ledger.fetch(approvals.waiting, context.host.audience(click.place))
    more = approvals.review_button([pair for pair in waiting if pair.key != key], after=key)
    await click.respond(replace(done, buttons=(*done.buttons, *more)))


async def on_next(context: Context, click: Click) -> None:
    """Shows the undecided one by one, as far as they may be read where the click was."""
    audience = context.host.audience(click.place)
    waiting = await context.ledger.fetch(approvals.waiting, audience)
    if not waiting:
        await click.respond(Post("Nothing more waits for approval here."))
        return
    pair, *rest = sorted(waiting, key=lambda one: (one.key <= click.value, one.key))
    card = _card(context, pair)
    more = approvals.review_button(rest, after=pair.key)
    await click.respond(replace(card, buttons=(*card.buttons, *more)))


async def on_learn(context: Context, command: Command) -> None:
    place, typed = command.place, command.argument.strip() or str(THREADS)
    reading = f"learning:{records.channel_of(place)}"
    if not (typed.isdecimal() and len(typed) < 9 and 0 < int(typed) <= MOST_THREADS):
        await command.respond(Post(f"Give the number of threads to read, 1 to {MOST_THREADS}."))
    elif place.direct:
        await command.respond(Post("Use this in the channel whose threads I should read."))
    elif not await context.ledger.change(marks.first, reading, context.now(), READING_LASTS):
        await command.respond(Post("This channel is being read already."))
    else:
        try:
            await command.respond(Post(f"Reading up to {count_of(int(typed), 'past thread')}…"))
            summary = await _learn(context, command, int(typed))
        finally:
            await context.ledger.change(marks.drop, reading)
        # The private reply may have expired by now.
        if not await context.host.tell_staff(summary):
            await command.respond(summary)


async def _learn(context: Context, command: Command, most: int) -> Post:
    place, read, keys, trouble = command.place, 0, list[str](), ""
    sources = context.host.audience(place).allowed or frozenset()
    retention = context.options.retention
    try:
        async for thread in context.host.past_threads(place, most):
            if retention and thread[0].sent_at < context.now() - retention:
                break
            read += 1
            if not (answers := await _answers_in(context, thread)):
                continue
            asked = clean(thread[0]).message
            if await context.ledger.change(pairs.add_past, asked, answers, sources):
                keys.append(records.key_of(asked.place, asked.id))
    except DeliveryError as error:
        trouble = f" Reading stopped early: {escape(str(error))}"
    found = await context.ledger.fetch(pairs.find, _PAIRS.key.in_(keys))
    for pair in found[:MOST_CARDS]:
        await _offer(context, pair)
    text = (
        f"Read {count_of(read, 'past thread')}, and found {count_of(len(found), 'new answer')} "
        f"of staff's. None is used until it is approved.{trouble}"
    )
    return Post(text, buttons=approvals.review_button(found), names_channel=place.channel_id)


async def _answers_in(context: Context, thread: Sequence[Message]) -> list[Message]:
    """What staff answered, if a customer opened the thread with a question."""
    host, (opening, *replies) = context.host, thread
    if opening.author.is_bot or opening.own or host.is_staff(opening.author):
        return []
    written = (one for one in replies if one.text and not one.author.is_bot)
    answers = [clean(one).message for one in written if host.is_staff(one.author)]
    if not (answers and (await host.understand(opening.text)).seeks_help):
        return []
    return [one for one in answers if not (await host.understand(one.text)).is_social]
