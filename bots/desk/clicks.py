"""The buttons under an answer."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import Click, Post
from bots.desk import posts
from bots.desk.context import Context
from bots.desk.handoff import hand_off
from bots.desk.masking import mask
from bots.desk.plugin import Plugin
from bots.ledger import feedback, records
from bots.ledger.records import Record, channel_of
from rag.exchange import Citation
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import blockquote, escape, link, quote, shorten

QUOTE_CHARACTERS = 1200
LINE_CHARACTERS = 240
MAX_LINES = 15


class AnswerButtons:
    actions = frozenset({"helpful", "unhelpful", "why", "human"})

    def __init__(self, context: Context, plugin: Plugin) -> None:
        self._context = context
        self._plugin = plugin

    async def pressed(self, click: Click) -> None:
        ledger = self._context.ledger
        if click.action == "why":
            post = await self._why(click)
        else:
            post = await ledger.change(self._act, click)
            self._context.signals.posts.set()
        await click.respond(post)

    def _find(self, db: Connection, click: Click) -> Record | None:
        """A button counts only where it was posted: in the thread, or in the staff channel."""
        record = records.by_key(db, click.value)
        places = [record.place, *self._context.staff_places()] if record else []
        return record if channel_of(click.place) in map(channel_of, places) else None

    def _act(self, db: Connection, click: Click) -> Post:
        context, record = self._context, self._find(db, click)
        if record is None:
            return Post(say("gone", "en"))
        if click.action == "human":
            words = hand_off(db, context, record, click.person.id)
        else:
            helpful = click.action == "helpful"
            feedback.vote(db, record.id, click.person.id, helpful, context.clock())
            context.metrics.votes.labels(click.action).inc()
            words = "voted_helpful" if helpful else "voted_unhelpful"
        language = record.language or detect_language(record.text)
        return Post(say(words, language), language=language)

    async def _why(self, click: Click) -> Post:
        context = self._context
        record = await context.ledger.fetch(self._find, click)
        if record is None:
            return Post(say("gone", "en"))
        if not record.answer:
            return Post(say("retracted", record.language))
        cited = (await context.ledger.fetch(records.citations_of, [record.id]))[record.id]
        language, basis = record.language, posts.stored_basis(record, cited)
        is_staff = context.policy.is_staff(click.person)
        buttons = tuple(self._plugin.staff_buttons(record)) if is_staff else ()
        hidden = Post(say("hidden", language), buttons=buttons, language=language)
        checks = explanation(record, cited, record.checks)
        for_askers = replace(hidden, text=checks, basis=basis, otherwise=hidden)
        for_staff = replace(
            hidden,
            text=explanation(record, cited, record.log),
            basis=replace(basis, staff_only=True),
            otherwise=for_askers,
        )
        # Only one of the two places may know that its channel is shared.
        audience = context.door.audience(click.place, record.place, person=click.person)
        return await context.door.clear(for_staff, audience)


def explanation(record: Record, cited: Sequence[Citation], verdicts: Sequence[str]) -> str:
    language = record.language
    blocks = [f"**{say('quotes', language)}**" if cited else say("no_quotes", language)]
    for citation in cited:
        passage = citation.passage
        source = link(shorten(passage.heading_path or passage.doc_id, LINE_CHARACTERS), passage.url)
        words = _quotation(citation.quote, is_from_docs=record.intent in ("document", "quiz"))
        blocks.append(f"\\[{citation.n}\\] {source}\n{words}")
    for heading, lines in (("queries", record.tried_queries), ("verdicts", verdicts)):
        items = [f"- {escape(shorten(mask(line), LINE_CHARACTERS))}" for line in lines[-MAX_LINES:]]
        if items:
            blocks.append("\n".join([f"**{say(heading, language)}**", *items]))
    return "\n\n".join(blocks)


def _quotation(text: str, *, is_from_docs: bool) -> str:
    """The docs' Markdown is shown as in an answer. What a tool or the web said stays plain."""
    if not is_from_docs:
        return quote(shorten(text, QUOTE_CHARACTERS))
    if len(text) > QUOTE_CHARACTERS:
        text = text[:QUOTE_CHARACTERS].rsplit(maxsplit=1)[0] + " …"
    return blockquote(text)
