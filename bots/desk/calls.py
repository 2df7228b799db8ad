"""Questions from other programs. The caller waits, so nothing is queued or ever posted."""

import asyncio
import logging
import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection

from bots.contract import Basis, Message, Person, Place
from bots.desk import answering, incident, model_budget, outcomes, posts
from bots.desk.admission import MINUTE
from bots.desk.cleaning import Cleaned, clean
from bots.desk.context import Context
from bots.desk.model_watch import watch_model
from bots.desk.policy import Channel
from bots.desk.recall import TURN_CHARACTERS
from bots.ledger import marks, records
from bots.ledger.database import LedgerError
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.errors import CitedeskError, UsageError
from rag.exchange import Answerer, Asker, Question, Reply, Turn
from rag.passage import Passage
from rag.text.catalogue import say
from rag.text.decoding import normalize
from rag.text.language import detect_language

log = logging.getLogger(__name__)

API = "api"
"""The platform of these questions in the ledger, and their table under [channels]."""
MOST_TURNS = 20
MOST_PASSAGES = 5
Way = Literal["http", "mcp"]
Why = Literal["too_fast", "paused", "busy", "hidden", "error"]


class RefusedError(CitedeskError):
    """Not now. Its message is fit for whoever asked."""

    def __init__(self, why: Why, language: str, retry_seconds: int = 60) -> None:
        super().__init__(say(why, language))
        self.why, self.retry_seconds = why, retry_seconds


@dataclass(frozen=True, slots=True)
class Hits:
    passages: Sequence[Passage]
    notice: str
    """The incident notice, if there is one."""


class Calls:
    """`ask` and `search` raise UsageError for an empty question, and RefusedError."""

    def __init__(
        self,
        context: Context,
        answerer: Answerer,
        find: Callable[[Question], Sequence[Passage]],
        way: Way,
        *,
        per_minute: int,
        patience_seconds: float,
    ) -> None:
        self._context, self._answerer, self._find = context, answerer, find
        self._place = Place(API, way)
        self._per_minute, self._patience_seconds = per_minute, patience_seconds
        self._workers = asyncio.Semaphore(context.policy.limits.workers)
        self._in_hand = 0

    async def ask(self, text: str, history: Sequence[Turn] = ()) -> Reply:
        with self._context.wording.in_use():
            return (await self._take(text, history, docs_alone=False))[1]

    async def search(self, query: str) -> Hits:
        """It is also asked, without a model, so that the ledger knows whether the docs answer."""
        context = self._context
        with context.wording.in_use():
            question, reply = await self._take(query, (), docs_alone=True)
            try:
                found = await asyncio.to_thread(self._find, question)
                audience, shown = context.door.audience(self._place), []
                for one in found[:MOST_PASSAGES]:
                    if await context.door.allows(Basis(((*one.article, one.digest),)), audience):
                        shown.append(one)
                notice = await context.ledger.fetch(incident.notice, context, reply.language)
            except CitedeskError as error:
                log.error("A search failed: %s", error)
                raise RefusedError("error", reply.language) from error
            return Hits(shown, notice)

    async def count(self, counter: str, language: str = "en") -> None:
        """Raises RefusedError above the limit, which all replicas share."""
        key, now = f"calls:{self._place.channel_id}:{counter}", self._context.clock()

        def seconds_to_wait(db: Connection) -> int:
            if marks.count(db, key, now, MINUTE) <= self._per_minute:
                return 0
            until = marks.moments(db, key, now, MINUTE).get("", now)
            return max(math.ceil((until - now).total_seconds()), 1)

        if seconds := await self._context.change(seconds_to_wait):
            self._context.metrics.declined.labels("too_fast").inc()
            raise RefusedError("too_fast", language, seconds)

    async def _take(
        self, text: str, history: Sequence[Turn], *, docs_alone: bool
    ) -> tuple[Question, Reply]:
        cleaned = await asyncio.to_thread(self._cleaned, text)
        if not cleaned.message.text:
            raise UsageError("The question is empty.")
        language = detect_language(cleaned.message.text)
        try:
            await self.count("asked", language)
            if await self._context.ledger.fetch(marks.is_paused, self._place):
                raise RefusedError("paused", language)
            question = await asyncio.to_thread(self._question, cleaned.message, history, docs_alone)
            return question, await self._answer(cleaned, question)
        except TimeoutError:
            self._context.metrics.declined.labels("busy").inc()
            raise RefusedError("busy", language) from None
        except LedgerError as error:
            raise RefusedError("error", language) from error

    def _cleaned(self, text: str) -> Cleaned:
        """Nothing says who is behind a call, so each is a thread and an asker of its own."""
        name = secrets.token_hex(12)
        place = replace(self._place, thread_id=name)
        return clean(Message(place, name, Person(name), normalize(text), self._context.clock()))

    def _question(self, message: Message, history: Sequence[Turn], docs_alone: bool) -> Question:
        listed = None if docs_alone else self._context.policy.channels.get(API)
        channel = listed or Channel()
        turns = (
            Turn(turn.role, self._cleaned(turn.text).message.text[:TURN_CHARACTERS])
            for turn in history[-MOST_TURNS:]
        )
        return Question(
            message.text,
            tuple(turns),
            Asker(API, "", self._place.channel_id),
            tools=channel.tools or frozenset(),
            outside=channel.outside or frozenset(),
            use_model=not docs_alone,
            reaches_staff=False,
        )

    async def _answer(self, cleaned: Cleaned, question: Question) -> Reply:
        context = self._context
        async with asyncio.timeout(self._patience_seconds), self._workers:
            started, ahead = context.clock(), self._in_hand
            self._in_hand += 1
            try:
                may_use_model = model_budget.may_use_model
                if not await context.ledger.fetch(may_use_model, context, started, ahead):
                    question = replace(question, use_model=False)
                reply = await self._answerer.answer(question)
            finally:
                self._in_hand -= 1
        if reply.escalates and not reply.offers_person:
            reply = replace(reply, text=f"{reply.text}\n\n{say('no_person_here', reply.language)}")
        record, notice = await context.change(self._store, cleaned, reply, started)
        answering.report(context, record, reply)
        post = posts.answer_post(record, reply, notice)
        if not await context.door.allows(post.basis, context.door.audience(self._place)):
            raise RefusedError("hidden", reply.language, 1)
        # Causes of failures and rejected drafts are for staff, who have them in the ledger.
        return replace(reply, text=post.text, log=(), fault="", outage=None)

    def _store(
        self, db: Connection, cleaned: Cleaned, reply: Reply, started: datetime
    ) -> tuple[Record, str]:
        context = self._context
        record = records.add(
            db, cleaned.message, Kind.PRIVATE, state=State.SILENT, notes=cleaned.notes
        )
        assert record
        hidden = replace(reply, log=tuple(map(context.hide_secrets, reply.log)))
        records.store_reply(db, record.id, hidden, context.clock())
        model_budget.spend(db, context, started, reply.llm_calls)
        if context.staff_places():  # Or this process would use up the one alert of an outage.
            watch_model(db, context, reply)
        if reply.fault:
            outcomes.report_fault(db, context, record, context.hide_secrets(reply.fault))
        return record, incident.above(db, context, reply)
