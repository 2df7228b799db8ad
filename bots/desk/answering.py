"""Takes questions from the queue, asks the graph, and stores each reply with its post."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from bots.desk import model_budget, outcomes, recall
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.human_requests import asks_for_human
from bots.desk.lease_worker import Claim, LeaseWorker
from bots.desk.model_watch import watch_model
from bots.ledger import leases, marks, queue, tables
from bots.ledger.database import LedgerError
from bots.ledger.records import Record
from bots.ledger.tables import Kind
from rag.exchange import Answerer, OnStep, Reply
from rag.text.catalogue import say
from rag.text.language import detect_language

log = logging.getLogger(__name__)

SUSPECT_ATTEMPTS = 3
"""A question that was in hand in this many crashes runs apart from other such questions."""
MAX_ATTEMPTS = 6
LONG_JOBS_PER_WORKER = 1
EMPTY_HINTS = {"ATTACHMENT": "attachment", "WITHHELD": "role_mentioned"}
"""What an asker is told of a message without text, by the note on it."""


@dataclass(frozen=True, slots=True)
class Briefing:
    past: recall.Past
    paused: bool
    use_model: bool
    started: datetime


class Answering(LeaseWorker):
    table = tables.questions

    def __init__(self, context: Context, answerer: Answerer) -> None:
        super().__init__(context, context.signals.questions)
        self._answerer = answerer

    def has_room(self) -> bool:
        workers = self.context.policy.limits.workers
        recent = asyncio.get_running_loop().time() - self.context.timings.long_job
        fresh = sum(claim.started > recent for claim in self.claims)
        return fresh < workers and len(self.claims) < workers * (1 + LONG_JOBS_PER_WORKER)

    def claim(
        self, db: Connection, platforms: Sequence[str], running: Sequence[Row[Any]]
    ) -> Row[Any] | None:
        has_suspect = any(row.attempts > SUSPECT_ATTEMPTS for row in running)
        return queue.claim(
            db,
            self.term(),
            platforms,
            skip=[row.id for row in running],
            below_attempts=SUSPECT_ATTEMPTS if has_suspect else None,
        )

    def hand_back(self, db: Connection, row: Row[Any]) -> None:
        leases.release(db, self.table, row, attempts=row.attempts - 1)

    async def work(self, claim: Claim) -> None:
        record = Record.of(claim.row)
        if self.context.policy.channel(record.place).mode == "shadow":
            record = replace(record, kind=Kind.SHADOW)
        if record.attempts > MAX_ATTEMPTS:
            await self._fail(claim, record, f"was taken up {MAX_ATTEMPTS} times without a reply")
            return
        try:
            await self._handle(claim, record)
        except LedgerError:
            raise
        except Exception as error:
            log.exception("Answering failed", extra={"question_id": record.key})
            await self._fail(claim, record, f"raised {type(error).__name__}")
        finally:
            self.context.signals.posts.set()

    async def _handle(self, claim: Claim, record: Record) -> None:
        context, row = self.context, claim.row
        briefing = await context.persist(self._brief, record)
        is_draft = record.kind == Kind.SHADOW and context.policy.channel(record.place).mode != "off"
        if not (is_draft or context.door.may_answer(record)):
            await self.settle(claim, outcomes.decline, row, record, None)
        elif _wants_human(record, briefing.past):
            await self.settle(claim, outcomes.call_human, context, row, record)
        elif briefing.paused:
            await self.settle(claim, outcomes.decline, row, record, "paused")
        elif not record.text:
            hint = next(
                (EMPTY_HINTS[note] for note in record.notes if note in EMPTY_HINTS), "empty"
            )
            await self.settle(claim, outcomes.decline, row, record, hint)
        else:
            await self._answer(claim, record, briefing)

    def _brief(self, db: Connection, record: Record) -> Briefing:
        now, paused = self.context.clock(), marks.is_paused(db, record.place)
        past = recall.load_past(db, record)
        return Briefing(
            past, paused, model_budget.may_use_model(db, self.context, record, now), now
        )

    async def _answer(self, claim: Claim, record: Record, briefing: Briefing) -> None:
        context = self.context
        question = await recall.question_for(context, record, briefing.past, briefing.use_model)
        async with self._indicator(record) as on_step:
            reply = await self._answerer.answer(question, on_step)
        reply = replace(reply, log=tuple(map(context.hide_secrets, reply.log)))

        def store(db: Connection) -> bool:
            is_stored = outcomes.store(db, context, claim.row, record, reply)
            model_budget.spend(db, context, briefing.started, reply.llm_calls)
            watch_model(db, context, reply)
            return is_stored

        if await self.settle(claim, store):
            self._report(record, reply)

    async def _fail(self, claim: Claim, record: Record, cause: str) -> None:
        language = detect_language(record.text)
        text = say("error", language)
        reply = Reply("document", "error", text, log=(f"desk: {cause}",), language=language)
        if await self.settle(claim, outcomes.store, self.context, claim.row, record, reply):
            self._report(record, reply)

    def _indicator(self, record: Record) -> AbstractAsyncContextManager[OnStep | None]:
        if record.kind in (*UNASKED, Kind.PRIVATE):
            return nullcontext()
        return self.context.platforms[record.place.platform].working(record.place)

    def _report(self, record: Record, reply: Reply) -> None:
        metrics = self.context.metrics
        metrics.questions.labels(record.place.platform, reply.outcome).inc()
        metrics.answer_seconds.observe(reply.ms / 1000)
        metrics.model_calls.inc(reply.llm_calls)
        metrics.tokens.inc(reply.tokens)
        fields = {name: getattr(reply, name) for name in ("intent", "outcome", "ms", "llm_calls")}
        level = logging.WARNING if reply.outcome == "error" else logging.INFO
        log.log(level, "Wrote a reply", extra={"question_id": record.key, **fields})


def _wants_human(record: Record, past: recall.Past) -> bool:
    """In a quiz, "escalate to an agent" is an answer."""
    last = past.own_last
    in_quiz = last and last.intent == "quiz" and last.memory.get("awaiting")
    return record.kind != Kind.SHADOW and not in_quiz and asks_for_human(record.text)
