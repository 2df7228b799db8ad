"""The report in chat: on `/citedesk gaps`, and once a week."""

import asyncio
from dataclasses import replace
from datetime import datetime, time, timedelta

from bots.contract import Command, Post
from bots.desk.door import Audience
from bots.insights.chat.cards import report_card, resting_on
from bots.insights.chat.context import Context
from bots.insights.chat.follow_ups import closed_gap_cards
from bots.insights.queries import bookmark, set_bookmark
from bots.insights.report.gather import gather, list_syncs, start_of
from bots.insights.review import QUICKLY

DAYS = 7
DIGEST_TIME = time(9)


async def on_gaps(context: Context, command: Command) -> None:
    await context.review.run(QUICKLY)
    title = f"The last {DAYS} days"
    card = await _card(context, context.host.staff_audience(), title)
    told = await context.host.tell_staff(replace(card, key=f"gaps:{command.id}"))
    if told and command.place.channel_id in context.options.staff_channels:
        await command.respond(Post("The report follows in this channel."))
    else:
        await command.respond(await _card(context, context.host.audience(command.place), title))


async def send_digest(context: Context) -> None:
    """One that was missed is sent late; the very first waits for its day."""
    if (weekday := context.options.digest_weekday) is None:
        return
    now = context.now()
    due = datetime.combine(
        now.date() - timedelta((now.weekday() - weekday) % 7), DIGEST_TIME, now.tzinfo
    )
    day = (due if due <= now else due - timedelta(7)).date()
    last = await context.ledger.fetch(bookmark, "digest")
    # A bookmark beyond the coming digest was written by a wrong clock.
    if 0 <= last - day.toordinal() <= 7:
        return
    if last or day == now.date():
        card = await _card(context, context.host.staff_audience(), "Weekly digest")
        await context.host.tell_staff(replace(card, key=f"digest:{day}"))
    await context.ledger.change(set_bookmark, "digest", day.toordinal())


async def _card(context: Context, audience: Audience, title: str) -> Post:
    now = context.now()

    # In a thread of its own: the ledger's readers are for answering questions.
    def build() -> Post:
        basis = audience.report_basis()
        with context.ledger.read() as db:
            report, unsent = gather(db, now, DAYS, audience), closed_gap_cards(db, audience)
        syncs = list_syncs(context.sync_history(), start_of(now, DAYS))
        return resting_on(basis, report_card(replace(report, syncs=syncs), title, len(unsent)))

    return await asyncio.to_thread(build)
