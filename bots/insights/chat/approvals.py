"""The "Approve as answer" shortcut and `/citedesk approved`."""

from datetime import datetime

from sqlalchemy import Connection

from bots.contract import Approval, Basis, Button, Click, Command, Place, Post
from bots.desk.door import Audience
from bots.desk.durations import parse_lifetime
from bots.insights import approved
from bots.insights.approved import Approved
from bots.insights.chat.cards import short_link
from bots.insights.chat.context import Context
from bots.insights.tables import approved_answers
from bots.ledger import records
from bots.ledger.records import APPROVED_SOURCE
from rag.errors import UsageError
from rag.text.markdown import escape, shorten

LISTED = 20
LONGEST_QUESTION = 1000


async def on_approve(context: Context, approval: Approval) -> None:
    try:
        author = approval.message.author
        if author.id != approval.person.id and (author.is_bot or not context.host.is_staff(author)):
            raise UsageError("Only a reply that staff wrote can be approved.")
        answer = await context.ledger.change(_store, context, approval, context.now())
    except UsageError as error:
        await approval.respond(Post(f"Not approved. {error}"))
        return
    text = f"Approved as #{answer.id}. It is used from now on, {_terms(answer, context)}."
    undo = Button("remove_approved", str(answer.id), "Remove it")
    await approval.respond(Post(text, buttons=(undo,)))


def _store(db: Connection, context: Context, approval: Approval, now: datetime) -> Approved:
    message, place = approval.message, approval.message.place
    lifetime = parse_lifetime(approval.expires_in)
    typed = shorten(approval.question, LONGEST_QUESTION)
    opening = None if typed else records.opening(db, place)
    internal = sorted(context.host.audience(place).allowed or ())
    confined = (
        place.direct
        or place.external
        or place.channel_id in context.options.staff_channels
        or (approval.private and not internal)
    )
    number = approved.add(
        db,
        message_key=records.key_of(place, message.id),
        user_id=message.author.id,
        question=typed,
        thread_question_id=opening and opening.id,
        text=message.text.strip(),
        link=message.link,
        internal_sources=internal,
        only_in=place.channel_id if confined else "",
        approved_at=now,
        expires_at=now + lifetime if lifetime else None,
    )
    return next(answer for answer in approved.list_approved(db, now) if answer.id == number)


def _terms(answer: Approved, context: Context) -> str:
    return escape(answer.terms(context.options.zone))


async def on_command(context: Context, command: Command) -> None:
    verb, _, number = command.argument.strip().partition(" ")
    if verb.lower() == "remove":
        await command.respond(await _remove(context, number))
        return
    audience = context.host.audience(command.place)
    answers = await context.ledger.fetch(approved.list_approved, context.now())
    shown = _visible(answers, audience)[:LISTED]
    lines = [f"- #{a.id} {short_link(a.text, a.link)} ({_terms(a, context)})" for a in shown]
    if others := len(answers) - len(shown):
        lines.append(f"- {others:,} more, which `citedesk approved` lists")
    lines += ["", "Remove one with `/citedesk approved remove NUMBER`."]
    basis = Basis(tuple((APPROVED_SOURCE, answer.passage.doc_id, "") for answer in shown))
    await command.respond(
        Post("\n".join(lines) if answers else "No answer is approved.", basis=basis)
    )


def approved_for(context: Context, db: Connection, audience: Audience) -> set[str]:
    answers = approved.list_approved(db, context.now())
    return {answer.passage.doc_id for answer in _visible(answers, audience)}


def _visible(answers: list[Approved], audience: Audience) -> list[Approved]:
    allowed = audience.allowed or frozenset()
    return [answer for answer in answers if answer.is_visible(allowed, audience.channel_id)]


async def on_remove(context: Context, click: Click) -> None:
    await click.respond(await _remove(context, click.value))


async def _remove(context: Context, number: str) -> Post:
    try:
        await context.ledger.change(approved.remove_by_id, number)
    except UsageError as error:
        return Post(str(error))
    return Post("Removed. It is no longer used.")


async def on_deleted(context: Context, place: Place, message_id: str) -> None:
    key = records.key_of(place, message_id)
    await context.ledger.change(approved.remove, approved_answers.c.message_key == key)
