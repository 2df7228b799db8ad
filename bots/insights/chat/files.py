"""What staff can have sent to a channel as a file: the report, and a gap's draft article."""

import asyncio
from dataclasses import replace

from bots.contract import Command, File, Place, Post
from bots.insights.chat.cards import short_link
from bots.insights.chat.context import Context
from bots.insights.gaps.article import material_for, write_article
from bots.insights.gaps.listing import list_gaps
from bots.insights.gaps.recheck import OPEN
from bots.insights.queries import in_plain_sight
from bots.insights.report.gather import gather, list_syncs, start_of
from bots.insights.report.page import render_html
from bots.insights.review import QUICKLY
from bots.ledger.totals import count_model_calls
from rag.errors import UsageError
from rag.run import Run
from rag.text.markdown import escape
from rag.text.plurals import count_of

USUAL_DAYS = 30
LONGEST_PERIOD = 36_500
LISTED_GAPS = 20
_ONLY_HERE = "This is no staff channel, so it quotes only what was said openly here."


async def on_report(context: Context, command: Command) -> None:
    days = _days(command.argument.strip())
    await context.review.run(QUICKLY)
    place, now = command.place, context.now().replace(microsecond=0)
    audience, only_from = context.host.audience(place), _only_from(context, place)

    # In a thread of its own: the ledger's readers are for answering questions.
    def build() -> tuple[File, Post]:
        basis = audience.report_basis()
        with context.ledger.snapshot() as db:
            report = gather(db, now, days, audience, only_from)
        # A sync's note may name any source or document.
        syncs = list_syncs(context.sync_history(), start_of(now, days))
        page = render_html(replace(report, syncs=tuple(replace(one, note="") for one in syncs)))
        caption = f"The report of the last {count_of(days, 'day')}. Open it in a browser."
        post = Post(f"{caption} {_ONLY_HERE}" if only_from else caption, basis=basis)
        return File(f"citedesk-report-{now.date()}.html", page.encode()), post

    await context.host.send_file(place, *await asyncio.to_thread(build))
    await command.respond(Post("The report is in this channel."))


async def on_draft(context: Context, command: Command) -> None:
    await context.review.run(QUICKLY)
    place, gap = command.place, command.argument.strip()
    audience, only_from = context.host.audience(place), _only_from(context, place)
    quotable = [in_plain_sight(only_from)] if only_from else []
    if not gap:
        await command.respond(await asyncio.to_thread(_draftable, context, place))
        return
    material = await context.ledger.fetch(
        lambda db: material_for(db, gap, *quotable, audience=audience)
    )
    run = Run()
    draft = await write_article(material, await asyncio.to_thread(context.chat_model), run)
    await context.ledger.change(count_model_calls, context.now(), run.llm_calls)
    caption = Post("A draft article. Read it before you publish it.", basis=material.basis)
    await context.host.send_file(place, File(f"draft-{gap}.md", draft.markdown.encode()), caption)
    notes = "The draft is in this channel.", escape(draft.note), *[_ONLY_HERE] * bool(only_from)
    await command.respond(Post(" ".join(notes)))


def _draftable(context: Context, place: Place) -> Post:
    audience = context.host.audience(place)
    basis = audience.report_basis()
    with context.ledger.read() as db:
        gaps = [gap for gap in list_gaps(db, OPEN, audience=audience) if gap.staff_answers]
    if not gaps:
        return Post("Staff have not answered in any open gap's thread yet.")
    lines = (
        f"- `/citedesk draft {gap.short_id}`: {short_link(gap.topic)} "
        f"({count_of(gap.staff_answers, 'answer')})"
        for gap in gaps[:LISTED_GAPS]
    )
    return Post("\n".join(["**Gaps that staff have answered**", *lines]), basis=basis)


def _only_from(context: Context, place: Place) -> Place | None:
    """Everyone in the channel can open a file."""
    return None if context.host.audience(place).is_staff else place


def _days(argument: str) -> int:
    if not argument:
        return USUAL_DAYS
    if argument.isdecimal() and len(argument) < 10 and 1 <= int(argument) <= LONGEST_PERIOD:
        return int(argument)
    raise UsageError(f"Give a number of days from 1 to {LONGEST_PERIOD:,}, such as 7.")
