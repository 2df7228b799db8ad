"""The desk's services to a plug-in."""

import secrets
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from bots.contract import DeliveryError, File, Message, Person, Place, Post, ReadsPastThreads
from bots.desk import posts, recall
from bots.desk.context import Context
from bots.desk.door import Audience
from bots.ledger import marks, outbox, queue, records
from bots.ledger.records import Record
from bots.ledger.tables import Kind, questions
from rag.exchange import Question, Reply
from rag.routing.understanding import Understanding


class DeskHost:
    def __init__(self, context: Context) -> None:
        self._context = context

    def is_staff(self, person: Person) -> bool:
        return self._context.policy.is_staff(person)

    def audience(self, place: Place) -> Audience:
        return self._context.door.audience(place)

    def staff_audience(self) -> Audience:
        return self._context.door.audience(*self._context.staff_places())

    async def may_answer(self, record: Record) -> bool:
        context = self._context
        is_paused = await context.ledger.fetch(marks.is_paused, record.place)
        return context.door.may_answer(record) and not is_paused

    async def question(self, record: Record) -> Question:
        past = await self._context.ledger.fetch(recall.load_past, record)
        question = await recall.question_for(self._context, record, past, use_model=False)
        return replace(question, tools=frozenset(), outside=frozenset(), memory={})

    async def tell_staff(self, post: Post, about: Record | None = None) -> bool:
        places = self._context.staff_places(about.place.platform if about else "")
        for place in places[:1] if about else places:
            await self._send(place, post, about)
        return bool(places)

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        await self._context.door.send_file(place, file, post)

    def past_threads(self, place: Place, most: int) -> AsyncIterator[Sequence[Message]]:
        platform = self._context.platforms[place.platform]
        if not isinstance(platform, ReadsPastThreads):
            raise DeliveryError(f"{place.platform.title()} cannot read past threads.", "final")
        return platform.past_threads(place, most)

    async def understand(self, text: str) -> Understanding:
        return await self._context.understand(text)

    async def follow_up(self, record: Record, reply: Reply, preface: str, key: str) -> bool:
        if record.kind == Kind.PRIVATE or not await self.may_answer(record):
            return False
        searched = sorted(self.audience(record.place).allowed or ())
        post = posts.answer_post(
            replace(record, notes=(), internal_sources=searched), reply, preface
        )
        # Votes and "why" belong to the stored reply, which this is not.
        buttons = tuple(button for button in post.buttons if button.action == "human")
        return await self._send(
            record.place, replace(post, key=key, buttons=buttons), record, is_answer=True
        )

    async def edit_answer(self, record: Record, reply: Reply | None, preface: str) -> None:
        context, references = self._context, record.posted
        if references:
            if record.place.platform not in context.usable:
                raise DeliveryError(f"{record.place.platform.title()} is not connected.", "retry")
            withdrawn = Reply("document", "error", "", language=record.language)
            # An edit quotes passages, and rests on no search.
            unsearched = replace(record, notes=(), internal_sources=())
            post = posts.answer_post(unsearched, reply or withdrawn, preface)
            references = await context.door.edit(record.place, references, post)
        await context.persist(_replace_answer, replace(record, posted=references), reply)
        context.signals.cancelled()

    async def _send(
        self, place: Place, post: Post, about: Record | None, *, is_answer: bool = False
    ) -> bool:
        key = post.key or secrets.token_hex(8)
        keyed = replace(post, key=f"{about.key}:{key}" if about else key)

        def send(db: Connection) -> bool:
            stored = records.by_key(db, about.key) if about else None
            if about and not stored:
                return False
            outbox.add_once(
                db,
                place,
                keyed,
                self._context.clock(),
                stored.id if stored else None,
                is_answer=is_answer,
            )
            return True

        is_sent = await self._context.persist(send)
        self._context.signals.posts.set()
        return is_sent


def _replace_answer(db: Connection, record: Record, reply: Reply | None) -> None:
    if records.by_id(db, record.id) is None:
        return
    queue.cancel(db, questions.c.id == record.id)
    text = reply.text if reply else ""
    records.set_columns(db, record.id, answer=text, lacks="", posted=list(record.posted))
    records.replace_citations(db, record.id, reply.citations if reply else ())
