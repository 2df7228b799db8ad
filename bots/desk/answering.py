"""Takes questions from the queue, asks the graph, and stores each reply with its post."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row

from bots.desk import manners, model_budget, outcomes, posts, reading, recall
from bots.desk.cleaning import Note
from bots.desk.context import Context
from bots.desk.door import UNASKED
from bots.desk.lease_worker import Claim, LeaseWorker
from bots.desk.model_watch import watch_model
from bots.desk.reading import Said
from bots.ledger import leases, marks, queue, records, tables
from bots.ledger.database import LedgerError
from bots.ledger.records import Record
from bots.ledger.tables import Kind
from rag.exchange import Answerer, OnStep, Reply
from rag.routing.understanding import Understanding
from rag.search.repeats import Case
from rag.text.catalogue import say
from rag.text.language import detect_language

log = logging.getLogger(__name__)

SUSPECT_ATTEMPTS = 3
"""A question that was in hand in this many crashes runs apart from other such questions."""
MAX_ATTEMPTS = 6
LONG_JOBS_PER_WORKER = 1
EMPTY_HINTS: dict[str, str] = {Note.ATTACHMENT: "attachment", Note.WITHHELD: "role_mentioned"}
"""What an asker is told of a message without text, by the note on it."""


@dataclass(frozen=True, slots=True)
class Briefing:
    past: recall.Past
    paused: bool
    is_waiting: bool
    adds_to_handoff: bool
    follows_handoff: bool
    use_model: bool
    started: datetime


class Answering(LeaseWorker):
    table = tables.questions

    def __init__(self, context: Context, answerer: Answerer) -> None:
        super().__init__(context, context.signals.questions)
        self._answerer = answerer

    def room(self) -> int:
        workers = self.context.policy.limits.workers
        recent = asyncio.get_running_loop().time() - self.context.timings.long_job
        fresh = sum(claim.started > recent for claim in self.claims)
        return min(workers - fresh, workers * (1 + LONG_JOBS_PER_WORKER) - len(self.claims))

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
        understood = await self._understand(record, briefing)
        is_draft = record.kind == Kind.SHADOW and context.policy.channel(record.place).mode != "off"
        if not (is_draft or context.door.may_answer(record)):
            await self.settle(claim, outcomes.decline, context, row, record, None)
        elif free_at := self._rest_expected_by(record, understood, briefing):
            await self.settle(claim, outcomes.postpone, row, free_at)
        elif await self._is_for_staff(claim, record, understood):
            return
        elif manners.calls_person(understood, briefing.follows_handoff) and not is_draft:
            await self.settle(claim, outcomes.call_human, context, row, record)
        elif briefing.is_waiting and _is_nudge(record, understood):
            await self.settle(claim, outcomes.reassure, context, row, record)
        elif briefing.adds_to_handoff and understood.act not in manners.ENDINGS:
            await self.settle(claim, outcomes.acknowledge, context, row, record)
        elif briefing.paused:
            await self.settle(claim, outcomes.decline, context, row, record, "paused")
        else:
            await self._read_and_answer(claim, record, understood, briefing)

    def _brief(self, db: Connection, record: Record) -> Briefing:
        now, paused = self.context.clock(), marks.is_paused(db, record.place)
        past, is_waiting = recall.load_past(db, record), manners.is_waiting(db, record.place)
        ahead = queue.in_hand_before(db, record.id, now)
        use_model = model_budget.may_use_model(db, self.context, now, ahead)
        adds = manners.adds_to_handoff(db, record)
        follows = manners.follows_handoff(db, record.place, record.asked_at)
        return Briefing(past, paused, is_waiting, adds, follows, use_model, now)

    async def _understand(self, record: Record, briefing: Briefing) -> Understanding:
        last = briefing.past.own_last
        if record.act and not record.text:
            return Understanding(record.act)
        # In a quiz, "escalate to an agent" is an answer.
        if record.text and last and last.intent == "quiz" and last.memory.get("awaiting"):
            return Understanding()
        answered = last is not None or briefing.follows_handoff
        understood = await self.context.understand(record.text, answered=answered)
        was_offered = (
            last and last.user_id == record.user_id and Case.in_memory(last.memory).offered
        )
        return understood.after_an_offer() if was_offered else understood

    def _rest_expected_by(
        self, record: Record, understood: Understanding, briefing: Briefing
    ) -> datetime | None:
        """People often send a hello or half a thought first. A whole request waits for nothing."""
        is_opening = briefing.past.own_last is None and not record.text.endswith("?")
        is_start = understood.small_talk == "hello" or understood.act == "asks"
        is_unfinished = is_opening and is_start and not understood.seeks_help
        if records.is_from_command(record) or not (is_unfinished or record.kind in UNASKED):
            return None
        pause = timedelta(seconds=self.context.timings.pause)
        return record.asked_at + pause if abs(briefing.started - record.asked_at) < pause else None

    async def _is_for_staff(self, claim: Claim, record: Record, understood: Understanding) -> bool:
        if not record.place.direct or understood.act in manners.ENDINGS:
            return False
        return await self.context.persist(outcomes.pass_on, self.context, claim.row, record)

    async def _read_and_answer(
        self, claim: Claim, record: Record, understood: Understanding, briefing: Briefing
    ) -> None:
        context, row = self.context, claim.row
        thread = await reading.thread_before(context, record)
        has_own_file = record.files and not record.text and not record.pointed_at
        is_complete = has_own_file or not {Note.POINTED, *EMPTY_HINTS}.isdisjoint(record.notes)
        if understood.act == "points" and not is_complete:
            said = await reading.pointed_at(context, record, thread)
            if said is None or (said and Note.WITHHELD in said[0].notes):
                notice = "pointed_withheld" if said else "pointed_unread"
                await self.settle(claim, outcomes.decline, context, row, record, notice)
                return
            if said:
                adopted = await context.persist(reading.adopt, row, record, said)
                if adopted is None:
                    return
                record = replace(adopted, kind=record.kind)
                briefing = await context.persist(self._brief, record)
                thread = [one for one in thread or () if one.key not in reading.authors(said)]
        if record.text or record.files or understood.act == "pushes_back":
            around = [one for one in thread or () if one.state is None]
            await self._answer(claim, record, briefing, around)
        else:
            hint = next(filter(None, map(EMPTY_HINTS.get, record.notes)), "empty")
            await self.settle(claim, outcomes.decline, context, row, record, hint)

    async def _answer(
        self, claim: Claim, record: Record, briefing: Briefing, thread: Sequence[Said]
    ) -> None:
        context, past = self.context, briefing.past
        platform = context.platforms[record.place.platform]
        question = await recall.question_for(context, record, past, briefing.use_model, thread)
        async with self._indicator(record) as on_step:
            read = await context.attachments.read(platform, reading.files_for(record, thread))
            if question.text or question.act or read.files:
                in_thread = bool(record.place.thread_id) and not record.place.direct
                question = replace(question, files=read.files, in_thread=in_thread)
                reply = await self._answerer.answer(question, on_step)
            else:
                language = posts.language_of([t.text for t in question.history if t.role == "user"])
                reply = Reply("document", "clarify", "", language=language)
        reply = replace(reply, log=tuple(map(context.hide_secrets, reply.log)))
        notes = read.notes(reply.language)
        hint = await reading.withheld_hint(context, record, thread, reply)
        if reply.act == "closes" and record.kind != Kind.SHADOW:
            # First, because it can be repeated after a crash, but not made up for.
            await outcomes.mark_solved(context, record)

        def store(db: Connection) -> bool:
            if is_stored := outcomes.store(db, context, claim.row, record, reply, notes, hint):
                reading.note_context(db, record, thread)
            model_budget.spend(db, context, briefing.started, reply.llm_calls)
            watch_model(db, context, reply)
            return is_stored

        if await self.settle(claim, store):
            report(self.context, record, reply)

    async def _fail(self, claim: Claim, record: Record, cause: str) -> None:
        language = detect_language(record.text)
        text = say("error", language)
        reply = Reply("document", "error", text, log=(f"desk: {cause}",), language=language)
        if await self.settle(claim, outcomes.store, self.context, claim.row, record, reply):
            report(self.context, record, reply)

    def _indicator(self, record: Record) -> AbstractAsyncContextManager[OnStep | None]:
        if record.kind in (*UNASKED, Kind.PRIVATE):
            return nullcontext()
        return self.context.platforms[record.place.platform].working(record.place)


def report(context: Context, record: Record, reply: Reply) -> None:
    metrics = context.metrics
    metrics.questions.labels(record.place.platform, reply.outcome).inc()
    metrics.answer_seconds.observe(reply.ms / 1000)
    metrics.model_calls.inc(reply.llm_calls)
    metrics.tokens.inc(reply.tokens)
    fields = {name: getattr(reply, name) for name in ("intent", "outcome", "ms", "llm_calls")}
    level = logging.WARNING if reply.outcome == "error" else logging.INFO
    log.log(level, "Wrote a reply", extra={"question_id": record.key, **fields})


def _is_nudge(record: Record, understood: Understanding) -> bool:
    """Staff who point the bot at a waiting question want it answered."""
    if understood.act == "points":
        return record.kind == Kind.FOLLOW_UP
    return understood.nudges and record.kind != Kind.SHADOW
