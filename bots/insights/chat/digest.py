"""The report in chat: on `/citedesk gaps`, and once a week."""

import asyncio
from dataclasses import replace
from datetime import datetime, time, timedelta

from bots.contract import Command, Post
from bots.desk.door import Audience
from bots.insights.chat.cards import (
    LISTED,
    article_link,
    bullets,
    resting_on,
    review_buttons,
    short_link,
    thread_links,
)
from bots.insights.chat.context import Context
from bots.insights.chat.follow_ups import closed_gap_cards
from bots.insights.queries import bookmark, set_bookmark
from bots.insights.report.gather import gather, list_syncs, start_of
from bots.insights.review import QUICKLY
from bots.insights.shapes import ENDINGS, EVIDENCE, Cases, Gap, Report
from rag.text.markdown import literal
from rag.text.plurals import count_of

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


def report_card(report: Report, title: str, unsent: int) -> Post:
    totals, usage = report.totals, report.usage
    statuses = [sync.status for sync in report.syncs]
    lines = [
        f"**{title}:** {count_of(totals.cases, 'case')}: {_endings(totals)}. "
        + f"Resolved: {totals.who_resolved}. " * bool(totals.resolved_by_staff)
        + f"Time to a person: {report.time_to_person.in_words}.",
        f"{count_of(totals.questions, 'question')}: {totals.answered:,} answered "
        f"({totals.helpful:,} confirmed helpful, {totals.unhelpful:,} unhelpful, "
        f"{totals.no_feedback:,} without feedback), {totals.retracted:,} retracted, "
        f"{totals.not_found:,} with no answer found, {count_of(totals.error, 'error')}.",
        f"Median answer {usage.median_ms:,} ms; {count_of(usage.llm_calls, 'model call')}, "
        f"{count_of(usage.tokens, 'token')}. Syncs: "
        + (", ".join(f"{statuses.count(s)} {s}" for s in dict.fromkeys(statuses)) or "none")
        + ".",
    ]
    channels = report.channels if len(report.channels) > 1 else ()
    sections = {
        "By channel": [f"{literal(one.name)}: {_endings(one.totals)}" for one in channels],
        "Top topics": [
            f"{short_link(one.title, one.url)}: {count_of(one.totals.cases, 'case')}"
            for one in report.topics[:LISTED]
        ],
        "Doc gaps": [_gap_line(gap) for gap in report.lacking],
        "Articles that the bot missed": [_gap_line(gap) for gap in report.missed],
        "Cases that were not resolved": [
            f"{one.label}: {short_link(one.exchanges[0].question or 'a file', one.link)}"
            for one in report.conversations
            if one.ending == "unresolved"
        ][:LISTED],
        "Outdated answers": [short_link(one.question, one.link) for one in report.outdated],
        "Articles that draw down-votes": [
            f"{article_link(one.article)}: {one.unhelpful} unhelpful" for one in report.downvoted
        ],
        "Hand-offs still waiting": [short_link(one.question, one.link) for one in report.handoffs],
    }
    for heading, items in sections.items():
        if items or heading == "Doc gaps":
            lines += ["", f"**{heading}**" + ("" if items else ": none"), *bullets(items)]
    return Post("\n".join(lines), buttons=review_buttons(len(report.outdated), unsent))


def _endings(cases: Cases) -> str:
    return ", ".join(f"{getattr(cases, one):,} {label.lower()}" for one, label in ENDINGS.items())


def _gap_line(gap: Gap) -> str:
    about = [count_of(gap.askers, "asker")]
    if gap.missed:
        about.append(f"{article_link(gap.article)}: {EVIDENCE[gap.missed]}")
    elif gap.article:
        about.append(f"nearest: {article_link(gap.article)}")
    if gap.staff_answers:
        about.append(f"staff answered: `/citedesk draft {gap.short_id}`")
    return f"{short_link(gap.topic)} ({'; '.join(about)}) {thread_links(gap.links)}".strip()
