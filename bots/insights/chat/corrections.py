"""Edits posted answers with a dated correction when the docs have changed."""

import asyncio
import logging
from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cache, partial

from sqlalchemy import ColumnElement, Connection, delete, select, update

from bots.contract import Click, DeliveryError, Post
from bots.desk.door import Audience
from bots.insights.chat.cards import LONGEST_SIDE, outdated_card
from bots.insights.chat.context import Context
from bots.insights.docs import Docs, document_of
from bots.insights.facts.check import Change
from bots.insights.outdated import findings
from bots.insights.report.gather import list_outdated, withheld_edits
from bots.insights.shapes import Outdated
from bots.insights.tables import outdated_answers
from bots.ledger import records
from bots.ledger.records import Record
from bots.ledger.tables import State, questions
from rag.exchange import Citation, Reply
from rag.index.history import CLOCK_SKEW
from rag.quotation import quotation
from rag.text.catalogue import say
from rag.text.facts.statements import Statement, split_statements
from rag.text.markdown import escape, shorten
from rag.text.plurals import count_of

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=5)
NAMED_CHANGES = 3
FLAGGED = outdated_answers.c


def outdated_cards(db: Connection, audience: Audience, *, new: bool = False) -> dict[str, Post]:
    """A card for each edit of the docs that made answers wrong."""
    by_edit: dict[str, list[Outdated]] = defaultdict(list)
    for answer in list_outdated(db, *[FLAGGED.unannounced.is_(True)] * new, audience=audience):
        by_edit[answer.edit].append(answer)
    hidden = withheld_edits(db, audience)
    return {
        edit: outdated_card(edit, answers, may_quote=edit not in hidden)
        for edit, answers in by_edit.items()
    }


async def on_correct(context: Context, click: Click) -> None:
    corrected, failed = await correct_answers(context, click.value)
    text = f"Corrected {count_of(corrected, 'answer')}." if corrected else "Nothing was corrected."
    if failed:
        text += f" {count_of(failed, 'message')} could not be edited; the log says why."
    await click.respond(Post(text))


async def on_still_right(context: Context, click: Click) -> None:
    dismiss = update(outdated_answers).where(FLAGGED.edit == click.value).values(dismissed=True)
    dismissed = await context.ledger.change(lambda db: db.execute(dismiss).rowcount)
    await click.respond(Post(f"Left {count_of(dismissed, 'answer')} as posted, and off the list."))


async def correct_answers(context: Context, edit: str | None = None) -> tuple[int, int]:
    """How many were corrected, and how many could not be. Without an `edit` that staff chose, all
    that are due, except where the bot is paused."""
    automatic = edit is None
    wanted = _is_past(FLAGGED.free_at, context.now()) if automatic else FLAGGED.edit == edit
    query = select(questions).join(outdated_answers).where(~FLAGGED.dismissed, wanted)
    query = query.where(questions.c.state == State.POSTED).order_by(questions.c.id)
    flagged = await context.ledger.fetch(lambda db: [Record.of(row) for row in db.execute(query)])
    results = [
        await _correct(context, record)
        for record in flagged
        if not automatic or await context.host.may_answer(record)
    ]
    return results.count(True), results.count(False)


async def _correct(context: Context, record: Record) -> bool | None:
    """None if there was nothing to do, or if another click or replica is doing it."""
    ledger, now = context.ledger, context.now()
    if not await ledger.change(_claim, record, now):
        return None
    docs = await context.review.docs()
    audience = context.host.audience(record.place)
    cited = (await ledger.fetch(records.citations_of, [record.id]))[record.id]
    correction = await asyncio.to_thread(_correction, record, cited, docs, audience, now.date())
    try:
        if correction:
            await context.host.edit_answer(record, *correction)
    except DeliveryError as error:
        log.warning("Could not correct the answer to %s: %s", record.key, error)
        if error.kind != "gone":
            await ledger.change(_release, record, retry=error.kind == "retry", now=now)
            return False
    await ledger.change(_unflag, record)
    return True if correction else None


def _correction(
    record: Record, cited: list[Citation], docs: Docs, audience: Audience, today: date
) -> tuple[Reply | None, str] | None:
    """The sections as they read now, with a preface; no reply if they are gone."""
    hidden = docs.internal - (audience.allowed or frozenset())
    revision_of = cache(partial(docs.revision_of, hidden=hidden))
    if not (found := findings(record.answer, cited, revision_of)):
        return None
    changed = {citation for citation, _ in found}
    homes = [change.passage or revision_of(one.passage).successor for one, change in found]
    parts = [(home, home.text) for home in dict.fromkeys(homes) if home]
    if not parts:
        return None, say("update_withdrawn", record.language, date=today)
    parts += [
        (one.passage, one.quote)
        for one in cited
        if one not in changed
        and one.passage.source not in hidden
        and not any(_upholds(one.quote, change, docs) for _, change in found)
    ]
    text, quoted = quotation(parts)
    reply = Reply("document", "answered", text, tuple(quoted), language=record.language)
    # What an article no longer says is not repeated once the article itself is hidden.
    named = [
        change
        for one, change in found
        if change.new or audience.may_open(*document_of(one.passage), one.passage.digest)
    ]
    notes = list(dict.fromkeys(_note(change, record.language) for change in named))
    lines = say("update_corrected", record.language, date=today), *notes[:NAMED_CHANGES]
    return reply, "\n".join(lines)


def _upholds(quote: str, change: Change, docs: Docs) -> bool:
    """Whether another article's quote still says what was corrected."""
    old = Statement(change.old)
    lost = old.figures.keys() - Statement(change.new).figures.keys()
    return any(
        lost & said.figures.keys() if lost else docs.are_alike(old.text, said.text)
        for said in split_statements(quote)
    )


def _note(change: Change, language: str) -> str:
    text = escape(shorten(change.new or change.old, LONGEST_SIDE))
    return say("update_now" if change.new else "update_no_longer", language, text=text)


def _is_past(end: ColumnElement[datetime], now: datetime) -> ColumnElement[bool]:
    """Or further off than any wait, because a wrong clock set it."""
    return (end <= now) | (end > now + RETRY_AFTER + CLOCK_SKEW)


def _claim(db: Connection, record: Record, now: datetime) -> bool:
    free = FLAGGED.busy_until.is_(None) | _is_past(FLAGGED.busy_until, now)
    claim = update(outdated_answers).where(FLAGGED.question_id == record.id, free)
    return db.execute(claim.values(busy_until=now + RETRY_AFTER)).rowcount == 1


def _release(db: Connection, record: Record, *, retry: bool, now: datetime) -> None:
    release = update(outdated_answers).where(FLAGGED.question_id == record.id)
    db.execute(release.values(busy_until=None, free_at=now + RETRY_AFTER if retry else None))


def _unflag(db: Connection, record: Record) -> None:
    db.execute(delete(outdated_answers).where(FLAGGED.question_id == record.id))
