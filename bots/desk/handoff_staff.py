"""What staff do with hand-offs: a card's buttons, and `/citedesk waiting`."""

import secrets
from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import REPLY_ACTION, Basis, Button, Click, Command, Message, Post
from bots.desk import handoff_cards as cards
from bots.desk import outcomes, posts
from bots.desk.cleaning import clean
from bots.desk.context import Context
from bots.ledger import cases, outbox, pairs, records
from bots.ledger.cases import Handoff
from bots.ledger.records import Record
from bots.ledger.tables import Errand
from rag.text.catalogue import say
from rag.text.markdown import escape, literal, shorten
from rag.text.plurals import count_of

LISTED = 10
LISTED_CHARACTERS = 100


class StaffDesk:
    actions = frozenset({cards.CLAIM, cards.RESOLVE, REPLY_ACTION})

    def __init__(self, context: Context) -> None:
        self._context = context

    async def pressed(self, click: Click) -> None:
        text = await self._context.ledger.change(self._act, click)
        self._context.signals.posts.set()
        await click.respond(Post(text))
        if click.action == cards.RESOLVE and (
            record := await self._context.ledger.fetch(self._handled, click)
        ):
            await outcomes.mark_solved(self._context, record, by_staff=True)

    async def waiting(self, command: Command) -> None:
        context = self._context
        total, listed = await context.ledger.fetch(self._open)
        audience = context.door.audience(command.place, person=command.person)
        lines, bases, buttons = [], [], []
        for number, (handoff, summary) in enumerate(listed, 1):
            line = f"{number}. {self._entry(handoff)}"
            if await context.door.allows(summary.words_basis, audience):
                line += f"\n   {literal(shorten(summary.thread[0].text, LISTED_CHARACTERS))}"
                bases.append(summary.words_basis)
            lines.append(line)
            buttons.append(Button(cards.RESOLVE, handoff.record.key, f"Resolve {number}"))
        head = f"**{count_of(total, 'hand-off')} not resolved**" if total else "Nobody is waiting."
        more = f"…and {total - LISTED:,} more." * (total > LISTED)
        text = "\n\n".join(filter(None, [head, "\n".join(lines), more]))
        post = Post(
            text, buttons=tuple(buttons), basis=Basis.of_all([Basis(staff_only=True), *bases])
        )
        await command.respond(post)

    def _open(self, db: Connection) -> tuple[int, list[tuple[Handoff, cards.Summary]]]:
        """The unclaimed come first."""
        found = sorted(cases.find_handoffs(db, cases.IS_OPEN), key=lambda h: h.state != "waiting")
        policy = self._context.policy
        return len(found), [
            (one, cards.summarise(db, policy, one.record)) for one in found[:LISTED]
        ]

    def _handled(self, db: Connection, click: Click) -> Record | None:
        """An old card's Resolve says nothing of a later call."""
        record = records.by_key(db, click.value)
        latest = cases.latest_handoff(db, record.place) if record else None
        return record if latest and latest.closed_as == "handled" else None

    def _entry(self, handoff: Handoff) -> str:
        minutes = max(0, int((self._context.clock() - handoff.requested_at).total_seconds() // 60))
        days, hours = divmod(minutes // 60, 24)
        age = f"{days} d" if days else f"{hours} h" if hours else f"{minutes} min"
        state = cards.state_of(handoff, "en") if handoff.state == "claimed" else "Unclaimed"
        return f"**{state}** · {age} ago · {cards.where(handoff.record, 'en', named=True)}"

    def _act(self, db: Connection, click: Click) -> str:
        record = records.by_key(db, click.value)
        handoff = cases.handoff_at(db, record, locked=True) if record else None
        if handoff is None:
            return say("gone", "en")
        now = self._context.clock()
        language = cards.summarise(db, self._context.policy, handoff.record).language
        if click.action == REPLY_ACTION:
            return say(self._reply(db, handoff, click, language), language)
        if click.action == cards.CLAIM and handoff.state == "waiting":
            cases.claim(db, handoff, click.person, now)
            return say("claimed_by_you", language)
        if click.action == cards.RESOLVE and not handoff.closed_at:
            cases.close(db, handoff, "handled", now)
            return say("card_handled", language)
        return cards.state_of(handoff, language)

    def _reply(self, db: Connection, handoff: Handoff, click: Click, language: str) -> str:
        record = handoff.record
        if not click.text.strip():
            return "staff_reply_empty"
        if handoff.state == "waiting":
            cases.claim(db, handoff, click.person, self._context.clock())
        text = f"**{say('from_team', language)}**\n\n{escape(click.text.strip())}"
        key = f"{record.key}:reply:{secrets.token_hex(6)}"
        post = replace(posts.in_thread(record, text, language), key=key)
        outbox.add(db, record.place, post, record.id, errand=Errand.REPLY)
        said = Message(record.place, key, click.person, click.text, self._context.clock())
        pairs.note_answer(db, clean(said).message, record.internal_sources)
        return "staff_reply_sending"
