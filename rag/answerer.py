"""Runs the graph for one question, with fresh state and a budget of its own."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from rag.exchange import OnStep, Outage, Question, Reply
from rag.graph import MOST_STEPS, build_graph
from rag.index.live import one_look
from rag.nodes.follow import conclude, was_in_vain
from rag.run import Run
from rag.state import Parts, State
from rag.text.catalogue import say
from rag.text.decoding import normalize
from rag.text.language import detect_language

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Budget:
    seconds: float = 45.0
    llm_calls: int = 10
    clock: Callable[[], float] = time.monotonic


class GraphAnswerer:
    def __init__(self, parts: Parts, budget: Budget | None = None) -> None:
        self.parts = parts
        self.graph = build_graph(parts)
        self._budget = budget or Budget()

    @property
    def outage(self) -> Outage | None:
        writer = self.parts.writer
        return (writer.model.outage or (writer.judge or writer.model).outage) if writer else None

    async def warm(self) -> None:
        """Loads the index and the encoders now, outside any deadline. Raises CitedeskError."""
        await asyncio.to_thread(self.parts.searcher.warm)
        await asyncio.to_thread(self.parts.understander.warm)
        if self.parts.writer:
            typical = await asyncio.to_thread(self.parts.introduction.suggestions)
            await asyncio.to_thread(self.parts.writer.warm, detect_language(" ".join(typical)))
        self.parts.has_searched = True

    async def answer(self, question: Question, on_step: OnStep | None = None) -> Reply:
        with self.parts.wording.in_use(), one_look():
            return await self._answer(_well_formed(question), on_step)

    async def _answer(self, question: Question, on_step: OnStep | None) -> Reply:
        budget = self._budget
        run = Run(budget.seconds, budget.llm_calls, _language(question), on_step, budget.clock)
        state: State = {"question": question, "run": run, "retries": 0}
        try:
            state = await self._run(state)
        except Exception:
            logger.exception("The graph failed")
            state["reply"] = Reply("document", "error", say("error", run.language))
        reply, asked = conclude(state, state["reply"]), state["question"]
        act = state["understanding"].act if "understanding" in state else "asks"
        try:
            await self._keep(state)
        except Exception:
            logger.exception("The reply was not kept for repeats")
        carried = {key: value for key, value in question.memory.items() if key != "awaiting"}
        return replace(
            reply,
            act="points" if "pointed" in state else act,
            question=asked.text if asked is not question else "",
            escalates=state.get("escalates", False),
            llm_calls=run.llm_calls,
            tokens=run.tokens,
            model_answered=run.model_answered,
            outage=self.outage,
            ms=round(run.elapsed * 1000),
            language=reply.language if reply.language != "en" else run.language,
            log=tuple(state.get("log", ())),
            checks=tuple(dict.fromkeys([*state.get("checks", ()), *reply.checks])),
            tried_queries=tuple(state.get("tried_queries", ())) or reply.tried_queries,
            memory=reply.memory if "answered_by" in state else {**carried, **reply.memory},
        )

    async def _run(self, start: State) -> State:
        """A message that gets nothing new as a question is taken as a call for another attempt."""
        state = cast(State, await self.graph.ainvoke(start, {"recursion_limit": MOST_STEPS}))
        if not was_in_vain(start["question"], state):
            return state
        again: State = {**start, "in_vain": True, "log": [*state["log"], "follow: nothing new"]}
        again |= {"understanding": state["understanding"], "escalates": state["escalates"]}
        return cast(State, await self.graph.ainvoke(again, {"recursion_limit": MOST_STEPS}))

    async def _keep(self, state: State) -> None:
        if not (cache_key := state.get("cache_key")):
            return
        revision, key, steps_before = cache_key
        # A reply made across a change of revision belongs to neither.
        if revision == await asyncio.to_thread(self.parts.searcher.revision):
            tried, log = tuple(state["tried_queries"]), tuple(state["log"][steps_before:])
            checks = tuple(state["checks"])
            reply = replace(state["reply"], tried_queries=tried, log=log, checks=checks)
            self.parts.cache.put(revision, key, reply)


def _well_formed(question: Question) -> Question:
    """Composed Hangul, and no lone surrogate or NUL for a tokenizer or a server to choke on."""
    turns, pointed = question.history, question.pointed_at
    # The message that this one replies to is the last thing said before it.
    if pointed and (pointed.role == "user" or not turns):
        turns = (*(turn for turn in turns if turn.text != pointed.text), pointed)
    history = tuple(replace(turn, text=normalize(turn.text)) for turn in turns)
    return replace(question, text=normalize(question.text), history=history)


def _language(question: Question) -> str:
    """A follow-up of a word or two, such as "Pro?" or a number, keeps the thread's language."""
    said = [turn.text for turn in question.history if turn.role == "user" and turn.text]
    earlier = detect_language(said[-1]) if said else "en"
    if question.text.isascii() and len(question.text.split()) <= 2 and earlier != "en":
        return earlier
    return detect_language(question.text, earlier)
