"""Retracting an answer, picking the right article in its place, and `/citedesk lessons`."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, delete

from bots.contract import Basis, Button, Click, Command, Post
from bots.desk.door import Audience
from bots.insights import lessons
from bots.insights.asking import as_first_asked
from bots.insights.chat.cards import short_link
from bots.insights.chat.context import Context
from bots.insights.docs import document_of
from bots.insights.lessons import StoredLesson
from bots.insights.queries import bookmark, set_bookmark
from bots.insights.tables import outdated_answers
from bots.ledger import pairs, records
from bots.ledger.database import lock
from bots.ledger.records import APPROVED_SOURCE, Record
from bots.ledger.tables import State
from rag.errors import UsageError
from rag.index.generation import DocumentKey
from rag.passage import Passage
from rag.text.catalogue import say

CANDIDATES = 4
LISTED = 20
UNDONE_AT_ONCE = 6
"""As many numbers as a button's value holds."""


def retract_button(record: Record) -> list[Button]:
    standing = record.state == State.POSTED and record.outcome == "answered" and record.answer
    return [Button("retract", record.key, "Retract this answer")] if standing else []


def staff_buttons(record: Record) -> list[Button]:
    is_from_docs = record.intent in ("document", "scope")
    choose = [Button("candidates", record.key, "Pick the right article")] * is_from_docs
    return [*retract_button(record), *choose]


async def on_retract(context: Context, click: Click) -> None:
    ledger, now = context.ledger, context.now()
    record = await ledger.fetch(records.by_key, click.value)
    if not record or not retract_button(record):
        await click.respond(Post("That answer is already gone."))
        return
    cited = (await ledger.fetch(records.citations_of, [record.id]))[record.id]
    wrong = [citation.passage for citation in cited if record.intent == "document"]
    preface = say("update_retracted", record.language, date=now.date())
    await context.host.edit_answer(record, None, preface)
    if not (taught := await ledger.change(_retracted, record, wrong, now)):
        await click.respond(Post("Retracted. It quoted no passage of the docs, so none is barred."))
        return
    text = (
        "Retracted. What it quoted is no longer given for this question or its paraphrases, "
        "until that passage changes."
    )
    undo = Button("undo_lesson", " ".join(map(str, taught[:UNDONE_AT_ONCE])), "Allow it again")
    await click.respond(await _choice(context, click, record, Post(text, buttons=(undo,)), wrong))


def _retracted(db: Connection, record: Record, wrong: list[Passage], now: datetime) -> list[int]:
    db.execute(delete(outdated_answers).filter_by(question_id=record.id))
    lock(db, "retractions")
    set_bookmark(db, "retractions", bookmark(db, "retractions") + 1)
    return lessons.teach(db, record, wrong, now, picked=False)


async def on_candidates(context: Context, click: Click) -> None:
    record = await context.ledger.fetch(records.by_key, click.value)
    await click.respond(
        await _choice(context, click, record, Post("")) if record else Post(say("gone", "en"))
    )


async def _choice(
    context: Context, click: Click, record: Record, head: Post, wrong: Sequence[Passage] = ()
) -> Post:
    """The head, followed by the nearest articles that may be named where the click was."""
    audience, articles = context.host.audience(click.place), dict[DocumentKey, Passage]()
    if asked := await context.ledger.fetch(pairs.asked_in, record):
        question = await context.ledger.fetch(as_first_asked, asked)
        found = await asyncio.to_thread(context.searcher.search, question, question.text)
        barred = {passage.digest for passage in wrong}
        for hit in found.hits:
            if hit.digest not in barred and audience.may_read(hit.source):
                articles.setdefault(document_of(hit), hit)
    listed = list(enumerate(articles.values(), 1))[:CANDIDATES]
    lines = [f"{n}. {short_link(hit.title or hit.doc_id, hit.url)}" for n, hit in listed]
    ask = "Does one of these answer it?" if listed else "No other article comes close."
    other = "You can also answer in the thread, and choose “Approve as answer” on your reply."
    picks = (
        Button("pick_article", f"{record.key}:{_name(document_of(hit))}", f"Pick {n}")
        for n, hit in listed
    )
    return Post(
        "\n\n".join(filter(None, [head.text, ask, "\n".join(lines), other])),
        buttons=(*picks, *head.buttons),
        basis=Basis(tuple((*document_of(hit), "") for _, hit in listed)),
        otherwise=replace(head, text=head.text or other),
    )


def _name(document: DocumentKey) -> str:
    """Short enough for a button."""
    return hashlib.sha256(ascii(document).encode()).hexdigest()[:24]


async def on_pick(context: Context, click: Click) -> None:
    key, _, name = click.value.partition(":")
    record = await context.ledger.fetch(records.by_key, key)
    view = (await context.review.docs()).view
    named = (document for document in view.documents() if _name(document) == name)
    opening = [passage for document in named for passage in view.document(*document)][:1]
    taught: list[int] = []
    if record:
        now = context.now()
        taught = await context.ledger.change(lessons.teach, record, opening, now, picked=True)
    if not taught:
        await click.respond(Post("That question or article is gone."))
        return
    article = short_link(opening[0].title or opening[0].doc_id, opening[0].url)
    done = Post(
        "From now on this question and its paraphrases get that article.",
        buttons=(Button("undo_lesson", str(taught[0]), "Undo"),),
    )
    basis = Basis(((*document_of(opening[0]), ""),))
    text = done.text.replace("that article", article)
    await click.respond(replace(done, text=text, basis=basis, otherwise=done))


async def on_command(context: Context, command: Command) -> None:
    verb, _, numbers = command.argument.strip().partition(" ")
    if verb.lower() in ("undo", "remove"):
        await command.respond(await _undo(context, numbers))
        return
    audience = context.host.audience(command.place)
    total, shown = await context.ledger.fetch(_listed, audience)
    lines = [
        f"- #{one.id} {short_link(one.question, one.link)} {one.verb} {_subject(one)}"
        for one in shown
    ]
    if others := total - len(shown):
        lines.append(f"- {others:,} more, which `citedesk lessons` lists")
    lines += ["", "Undo one with `/citedesk lessons undo NUMBER`."]
    none = "Nothing has been taught. Retract an answer under “Why this answer?”."
    basis = Basis.of_all(map(_basis, shown))
    await command.respond(Post("\n".join(lines) if total else none, basis=basis))


def _listed(db: Connection, audience: Audience) -> tuple[int, list[StoredLesson]]:
    """How many there are, and the newest that this audience may read."""
    every = lessons.list_lessons(db)
    visible = [
        one
        for one in reversed(every)
        if audience.may_overhear(one.internal_sources)
        and all(audience.may_open(*document) for document in _basis(one).documents)
    ]
    return len(every), visible[:LISTED]


def _subject(lesson: StoredLesson) -> str:
    if lesson.source == APPROVED_SOURCE:
        return f"approved answer #{lesson.doc_id.rpartition('/')[2]}"
    return short_link(lesson.title or lesson.doc_id, lesson.url)


def _basis(lesson: StoredLesson) -> Basis:
    named = [(lesson.source, lesson.doc_id, lesson.digest)] * (lesson.source != APPROVED_SOURCE)
    return Basis(tuple(named), tuple(lesson.internal_sources), (lesson.question_key,))


async def on_undo(context: Context, click: Click) -> None:
    await click.respond(await _undo(context, click.value))


async def _undo(context: Context, numbers: str) -> Post:
    try:
        await context.ledger.change(lessons.undo, numbers)
    except UsageError as error:
        return Post(str(error))
    return Post("Undone. That question is searched as any other.")
