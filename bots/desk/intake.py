"""New, edited and deleted messages."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from cachetools import LRUCache
from sqlalchemy import Connection

from bots.contract import Message, Place
from bots.desk import admission, manners
from bots.desk.cleaning import Cleaned, Note, clean
from bots.desk.context import Context
from bots.ledger import erasure, marks, pairs, queue, records
from bots.ledger.database import LedgerError
from bots.ledger.tables import Kind, State

log = logging.getLogger(__name__)

ORDER_LOCKS = 64
MAX_DEFERRED = 10_000
T = TypeVar("T")


class Intake:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._order = [asyncio.Lock() for _ in range(ORDER_LOCKS)]
        self._turns = [asyncio.Lock() for _ in range(ORDER_LOCKS)]
        self._admitted: LRUCache[str, None] = LRUCache(5000)
        self._deferred: asyncio.Queue[Callable[[Connection], object]] = asyncio.Queue(MAX_DEFERRED)

    async def receive(self, message: Message) -> None:
        if self._is_ignored(message):
            return
        cleaned = clean(message)
        async with self._order_of(message.place), self._turn_of(message):
            if manners.is_addressed(message):
                await self._admit(cleaned)
            else:
                await self._overhear(cleaned)

    async def edited(self, message: Message) -> None:
        if not self._is_ignored(message):
            cleaned = clean(message)
            await self._store(message.place, lambda db: self._apply_edit(db, cleaned))

    async def deleted(self, place: Place, message_id: str) -> None:
        key = records.key_of(place, message_id)

        def erase(db: Connection) -> bool:
            admission.see(db, self._context, key)
            return erasure.erase_question(db, key)

        if await self._store(place, erase):
            log.info("Cancelled and erased: the question was deleted", extra={"question_id": key})
            self._context.signals.cancelled()
            await asyncio.to_thread(self._context.ledger.drop_deleted_text)

    async def has_had(self, place: Place, message_id: str) -> bool:
        with suppress(LedgerError):
            context = self._context
            return await context.ledger.fetch(admission.is_seen, context, place, message_id)
        return False

    async def run(self) -> None:
        """Stores what arrived while the ledger was down, in order, once it is back."""
        while True:
            change = await self._deferred.get()
            try:
                await self._context.persist(change)
            except Exception:
                log.exception("A message could not be stored")
            self._announce()

    async def _admit(self, cleaned: Cleaned) -> None:
        """Slack sends each mention twice; the second copy need not wait for a write of its own."""
        context, place = self._context, cleaned.message.place
        key = records.key_of(place, cleaned.message.id)
        kind = manners.kind_of_addressed(context.policy.channel(place).mode)

        def admit(db: Connection) -> tuple[bool, bool]:
            is_joined = admission.join(db, context, cleaned)
            return is_joined, not is_joined and admission.admit(db, context, cleaned, kind)

        if key not in self._admitted:
            is_joined, is_declined = await self._write_quietly(admit)
            context.signals.questions.set()
            if is_joined:
                context.signals.cancelled()
            if is_declined:
                context.signals.posts.set()
            self._admitted[key] = None

    async def _overhear(self, cleaned: Cleaned) -> None:
        context, message = self._context, cleaned.message
        is_reply = manners.is_reply(message)
        is_listening = is_reply or context.policy.channel(message.place).mode in manners.LISTENING
        if not (is_listening or await self._may_continue(message)):
            return
        understood = await context.understand(message.text, answered=is_reply)
        decide = manners.kind_of_reply if is_reply else manners.kind_of_overheard

        def hear(db: Connection) -> bool:
            # A copy of a question may lack its mention, and must not pass for talk between people.
            if admission.is_seen(db, context, message.place, message.id):
                return False
            if understood.act not in manners.STANDS_ALONE and admission.join(db, context, cleaned):
                return True
            if is_listening and (kind := decide(db, message, understood, context.policy)):
                admission.admit(db, context, cleaned, kind)
            return is_reply and context.policy.is_staff(message.author)

        if await self._write(hear):
            context.signals.cancelled()

    async def _may_continue(self, message: Message) -> bool:
        """Spares a channel's chatter a write."""
        with suppress(LedgerError):
            context = self._context
            return await context.ledger.fetch(admission.continued, context, message) is not None
        return False

    def _is_ignored(self, message: Message) -> bool:
        policy, place = self._context.policy, message.place
        if message.author.is_bot or policy.channel(place).mode == "off":
            return True
        if policy.is_unlisted_shared(place) and not message.mentions_bot:
            return True
        is_stale = self._context.clock() - message.sent_at > policy.limits.max_age
        if is_stale and manners.is_addressed(message):
            key = records.key_of(place, message.id)
            log.info("Ignored: older than CITEDESK_MAX_AGE_HOURS", extra={"question_id": key})
        return is_stale

    def _apply_edit(self, db: Connection, cleaned: Cleaned) -> None:
        """An edit that adds the mention asks the question, unless it already has a reply."""
        message = cleaned.message
        key = records.key_of(message.place, message.id)
        pairs.reword(db, message)
        record = records.by_key(db, key)
        mode = self._context.policy.channel(message.place).mode
        kind = manners.kind_of_addressed(mode) if message.mentions_bot else None
        is_overheard = record and record.kind == Kind.AUTO
        if kind and record and is_overheard and record.state in (State.QUEUED, State.SILENT):
            erasure.erase_question(db, key)
            marks.drop(db, admission.seen_key(key))
        elif record:
            if {Note.JOINED, Note.POINTED}.isdisjoint(record.notes):  # Else it is not that text.
                queue.reword(db, key, message.text, cleaned.notes)
            return
        if kind:
            admission.admit(db, self._context, cleaned, kind)

    async def _store(self, place: Place, change: Callable[[Connection], T]) -> T:
        async with self._order_of(place):
            return await self._write(change)

    def _order_of(self, place: Place) -> asyncio.Lock:
        return self._order[hash(records.conversation_of(place)) % ORDER_LOCKS]

    def _turn_of(self, message: Message) -> asyncio.Lock:
        """Outside threads, a person's quick messages are each a conversation of their own."""
        return self._turns[hash(message.author.id) % ORDER_LOCKS]

    async def _write(self, change: Callable[[Connection], T]) -> T:
        result = await self._write_quietly(change)
        self._announce()
        return result

    async def _write_quietly(self, change: Callable[[Connection], T]) -> T:
        """Wakes no worker, since each look at an empty queue is a transaction."""
        try:
            return await self._context.change(change)
        except LedgerError:
            with suppress(asyncio.QueueFull):
                self._deferred.put_nowait(change)
            raise

    def _announce(self) -> None:
        self._context.signals.questions.set()
        self._context.signals.posts.set()
