"""The approval form, what it stores, and `/citedesk approved`."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from bots.contract import (
    Approval,
    Basis,
    Button,
    Click,
    Command,
    FormDraft,
    FormRequest,
    Message,
    Place,
    Post,
)
from bots.desk.door import Audience
from bots.desk.masking import mask
from bots.insights import approved
from bots.insights.approved import Approved
from bots.insights.chat.cards import short_link
from bots.insights.chat.context import Context
from bots.insights.tables import approved_answers
from bots.ledger import pairs, records, tables
from bots.ledger.pairs import Pair, StaffAnswer
from bots.ledger.records import APPROVED_SOURCE, Record
from bots.ledger.tables import PairState
from rag.errors import UsageError
from rag.text.durations import parse_lifetime
from rag.text.markdown import escape, shorten
from rag.text.personal import NO_ADDRESS, impersonal
from rag.text.plurals import count_of
from rag.text.stopwords import content_terms

LISTED = 20
LONGEST_QUESTION = 1000
SUBSTANCE = 4
"""A message with fewer terms, beside a longer one, is "one moment" or "you're welcome"."""


async def form_draft(context: Context, request: FormRequest) -> FormDraft:
    def draft(db: Connection) -> FormDraft:
        if not request.message:
            pair = pairs.undecided(db, request.value)
            may_show = pair and audience.may_overhear(pair.internal_sources)
            return draft_of(pair) if pair and may_show else FormDraft()
        return _draft_of_message(db, request.message)[0]

    audience = context.host.audience(request.place)
    return await context.ledger.fetch(draft)


def draft_of(pair: Pair) -> FormDraft:
    """One person's words, so that `forget` finds them."""
    main = _main_answer(pair)
    own = (one for one in pair.answers if one.user_id == main.user_id)
    texts = [one.text for one in own if one is main or len(content_terms(one.text)) >= SUBSTANCE]
    answer = "\n\n".join(impersonal(text, [pair.asker_name]) for text in texts)
    return FormDraft(_as_question(pair.question), answer)


def _main_answer(pair: Pair) -> StaffAnswer:
    return max(pair.answers, key=lambda answer: len(answer.text))


def _as_question(text: str) -> str:
    return shorten(impersonal(text), LONGEST_QUESTION)


def _draft_of_message(db: Connection, message: Message) -> tuple[FormDraft, Record | None]:
    """With the question that it answers."""
    pair = pairs.holding(db, message)
    asked = (pair and records.by_key(db, pair.key)) or records.opening(db, message.place)
    text = impersonal(mask(message.text), [asked.user_name] if asked else [])
    return FormDraft(_as_question(asked.text if asked else ""), text), asked


async def on_approve(context: Context, approval: Approval) -> None:
    author = approval.message.author
    if author.id != approval.person.id and (author.is_bot or not context.host.is_staff(author)):
        await approval.respond(Post("Not approved. Only a reply that staff wrote can be approved."))
    else:
        await approval.respond(await _approve(context, partial(_store_message, context, approval)))


async def approve_pair(context: Context, pair: Pair, form: Click) -> Post:
    return await _approve(context, partial(_store_pair, context, pair, form))


async def _approve(context: Context, store: Callable[[Connection], Approved]) -> Post:
    try:
        answer = await context.ledger.change(store)
    except UsageError as error:
        return Post(f"Not approved. {error}")
    text = f"Approved as #{answer.id}. It is used from now on, {_terms(answer, context)}."
    if NO_ADDRESS in answer.text:
        text += (
            f"\n\n**Customers will read `{NO_ADDRESS}` where an address was taken out.** To mend "
            "that, approve staff's message again and edit its text."
        )
    return Post(text, buttons=(Button("remove_approved", str(answer.id), "Remove it"),))


def _store_message(context: Context, approval: Approval, db: Connection) -> Approved:
    message, place = approval.message, approval.message.place
    draft, asked = _draft_of_message(db, message)
    internal = sorted(context.host.audience(place).allowed or ())
    confined = (
        place.direct
        or place.external
        or place.channel_id in context.options.staff_channels
        or (approval.private and not internal)
    )
    if pair := pairs.holding(db, message):
        pairs.move(db, pair.key, PairState.APPROVED)
    return _store(
        db,
        context.now(),
        approval,
        draft,
        {"thread_question_id": asked and asked.id},
        message_key=records.key_of(place, message.id),
        user_id=message.author.id,
        link=message.link,
        internal_sources=internal,
        only_in=place.channel_id if confined else "",
    )


def _store_pair(context: Context, pair: Pair, form: Click, db: Connection) -> Approved:
    if not pairs.move(db, pair.key, PairState.APPROVED):
        raise UsageError("That is already decided.")
    main, (internal, only_in) = _main_answer(pair), _reach(context, pair)
    return _store(
        db,
        context.now(),
        form,
        draft_of(pair),
        {"thread_question_id": pair.question_id, "pair_key": pair.key},
        message_key=main.key,
        user_id=main.user_id,
        link="",  # Its thread may be private, and holds what was taken out.
        internal_sources=internal,
        only_in=only_in,
    )


def _store(
    db: Connection,
    now: datetime,
    form: Approval | Click,
    draft: FormDraft,
    asked: Mapping[str, object],
    **columns: object,
) -> Approved:
    """A question that staff left as it was is not copied: `asked` says where it is."""
    lifetime, typed = parse_lifetime(form.expires_in), shorten(form.question, LONGEST_QUESTION)
    is_askers = typed in ("", draft.question)
    number = approved.add(
        db,
        **columns,
        **(asked if is_askers else {}),
        question="" if is_askers else mask(typed),
        text=mask(form.text.strip()) or draft.text,
        approved_at=now,
        expires_at=now + lifetime if lifetime else None,
    )
    return next(answer for answer in approved.list_approved(db, now) if answer.id == number)


def _reach(context: Context, pair: Pair) -> tuple[list[str], str]:
    """The internal sources that its readers need, and the one channel that it is confined to."""
    place = pair.place
    internal = {*pair.internal_sources, *(context.host.audience(place).allowed or ())}
    return sorted(internal), place.channel_id * (place.channel_id in context.options.staff_channels)


def reach_of(context: Context, pair: Pair) -> str:
    return approved.reach(*_reach(context, pair))


def waiting(db: Connection, audience: Audience) -> list[Pair]:
    offered = pairs.find(db, tables.pairs.c.state == PairState.OFFERED)
    return [pair for pair in offered if audience.may_overhear(pair.internal_sources)]


def review_button(offered: Sequence[Pair], after: str = "0") -> tuple[Button, ...]:
    label = f"Review {count_of(len(offered), 'answer')}"
    return (Button("next_pair", after, label),) if offered else ()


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
    text = "\n".join(lines) if answers else "No answer is approved."
    review = review_button(await context.ledger.fetch(waiting, audience))
    await command.respond(Post(text, buttons=review, basis=basis))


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
