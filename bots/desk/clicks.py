"""The buttons under an answer."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import Click, Message, Person, Post
from bots.desk import admission, handoff, outcomes, posts
from bots.desk.context import Context
from bots.desk.masking import mask
from bots.desk.plugin import Plugin
from bots.ledger import cases, feedback, records, threads
from bots.ledger.records import NO_MESSAGE, Record, channel_of
from bots.ledger.tables import Kind, State
from rag.exchange import Citation
from rag.notices import readable_checks
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import blockquote, escape, link, quote, shorten

QUOTE_CHARACTERS = 1200
LINE_CHARACTERS = 240
MAX_LINES = 15


class AnswerButtons:
    actions = frozenset({"helpful", "unhelpful", "why", "human", "excerpt"})

    def __init__(self, context: Context, plugin: Plugin) -> None:
        self._context = context
        self._plugin = plugin

    async def pressed(self, click: Click) -> None:
        context = self._context
        if click.action in ("why", "excerpt"):
            show = self._why if click.action == "why" else self._excerpt
            await click.respond(await show(click))
            return
        post, solved = await context.ledger.change(self._act, click)
        context.signals.questions.set()
        context.signals.posts.set()
        await click.respond(post)
        if solved:
            await outcomes.mark_solved(context, solved)

    def _find(self, db: Connection, click: Click) -> Record | None:
        """A button counts only where it was posted: in the thread, or in the staff channel."""
        record = records.by_key(db, click.value.partition("/")[0])
        places = [record.place, *self._context.staff_places()] if record else []
        return record if channel_of(click.place) in map(channel_of, places) else None

    def _act(self, db: Connection, click: Click) -> tuple[Post, Record | None]:
        """The private reply, and the question if this solved it."""
        context, record = self._context, self._find(db, click)
        if record is None:
            return Post(say("gone", "en")), None
        language = record.language or detect_language(record.text)
        if click.action == "human":
            told = handoff.call_person(db, context, record, click.person.id)
            return Post(told or say("calling_team", language), language=language), None
        helpful = click.action == "helpful"
        feedback.vote(db, record.id, click.person.id, helpful, context.clock())
        context.metrics.votes.labels(click.action).inc()
        is_askers = click.person.id == record.user_id and record.state == State.POSTED
        words = "voted_helpful" if helpful else "voted_unhelpful"
        is_openers = click.person.id == threads.opener(db, record.place) != record.called_by
        if (is_askers or is_openers) and not helpful and self._try_again(db, record, click.person):
            words = "voted_retry"
        case = cases.get(db, record.place) if is_askers and helpful else None
        solved = record if case and case.state == "resolved" else None
        return Post(say(words, language), language=language), solved

    def _try_again(self, db: Connection, record: Record, asker: Person) -> bool:
        """Once for an answer, and only while it is their last and no person has taken over."""
        context, place = self._context, record.place
        now = max(context.clock(), record.asked_at)
        own = threads.latest_of(db, place, asker.id)
        last = own or threads.latest_for(db, place, asker.id, now)
        is_last = last and last.id == record.id and record.state == State.POSTED
        if not is_last or threads.get(db, place).is_quiet(now):
            return False
        vote = Message(place, f"{NO_MESSAGE}vote:{record.key}", asker, "", now, link=record.link)
        turn = admission.check_limits(db, context, vote, Kind.FOLLOW_UP)
        return isinstance(turn, int) and bool(
            records.add(db, vote, Kind.FOLLOW_UP, turn=turn, act="pushes_back")
        )

    async def _excerpt(self, click: Click) -> Post:
        context = self._context
        record = await context.ledger.fetch(self._find, click)
        if record is None:
            return Post(say("gone", "en"))
        offered = {f"{record.key}/{n}": one for n, one in enumerate(record.related, 1)}
        article = offered.get(click.value, {})
        if not (record.answer and "excerpt" in article):
            return Post(say("retracted", record.language))
        post = posts.excerpt_post(record, article)
        audience = context.door.audience(click.place, record.place, person=click.person)
        if not await context.door.allows(post.basis, audience):
            return Post(say("hidden", record.language), language=record.language)
        if click.person.id == record.user_id:
            await context.ledger.change(records.mark_opened, record, article)
        return post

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
        checks = explanation(record, cited, readable_checks(record.checks, language))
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
