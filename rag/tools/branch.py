"""The tool subgraph: the model calls tools and words their results; rules stand in for it."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rag.claims.check import check_claims
from rag.drafts.writer import Writer
from rag.exchange import Outcome, Question, Reply
from rag.models.chat import ChatMessage, Completion, ModelError
from rag.passage import Passage
from rag.run import Run
from rag.subgraph import Done, Subgraph
from rag.text.catalogue import say
from rag.text.links import foreign_links
from rag.text.marks import without_marks
from rag.tools import prompt
from rag.tools.caller import Mistake, Stop, run_call
from rag.tools.display import plainly
from rag.tools.memory import Call, recall, remember
from rag.tools.places import finder
from rag.tools.places.dialogue import PlaceQuery, PlacesDialogue, open_request
from rag.tools.places.display import footnote
from rag.tools.tool import Tool

MAX_ROUNDS = 3
MAX_CALLS_PER_ROUND = 4
MAX_DRAFTS = 2
MAX_ASK_BACK = 200

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Exchange:
    question: Question
    run: Run
    tools: Mapping[str, Tool]
    place_query: PlaceQuery | None
    """What the rules make of the message."""
    messages: list[ChatMessage] = field(default_factory=list)
    completion: Completion = field(default_factory=lambda: Completion(""))
    calls: list[Call] = field(default_factory=list)
    mistake: Mistake | None = None
    rounds: int = 0
    drafts: int = 0
    log: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    reply: Reply | None = None

    @property
    def earlier(self) -> list[Call]:
        return recall(self.question.memory, self.tools)

    def finish(self, text: str, outcome: Outcome = "answered") -> Done:
        memory = remember(self.question.memory, self.calls, awaiting=outcome == "clarify")
        log, checks = tuple(self.log), tuple(self.checks)
        self.reply = Reply("tool", outcome, text, log=log, checks=checks, memory=memory)
        return "done"


class ToolsBranch:
    def __init__(
        self,
        tools: Mapping[str, Tool],
        default: frozenset[str],
        places: PlacesDialogue | None,
        writer: Writer | None,
        seconds: float,
    ) -> None:
        self._tools, self._default, self._places = tools, default, places
        self._writer, self._seconds = writer, seconds
        self._graph = Subgraph(self._think, self._call, self._check, self._fallback)

    def wants(self, question: Question) -> bool:
        usable = self._writer and question.use_model and self._allowed(question)
        return bool(usable or self._place_query(question))

    async def reply(self, question: Question, run: Run) -> Reply | None:
        exchange = Exchange(question, run, self._allowed(question), self._place_query(question))
        exchange.messages = prompt.opening_messages(question, exchange.earlier, run.language)
        await self._graph.run(exchange)
        return exchange.reply

    def _allowed(self, question: Question) -> dict[str, Tool]:
        names = self._default if question.tools is None else question.tools
        return {name: tool for name, tool in self._tools.items() if name in names}

    def _place_query(self, question: Question) -> PlaceQuery | None:
        allowed = finder.NAME in self._allowed(question)
        return self._places.read(question) if self._places and allowed else None

    async def _think(self, turn: Exchange) -> Literal["call", "check", "fallback", "done"]:
        # Asking for a location, and taking it, leave a model nothing to do but invent one.
        query = turn.place_query
        by_rules = query and (not query.location or open_request(turn.question))
        if by_rules or not (self._writer and turn.question.use_model):
            return "fallback"
        if not turn.rounds:
            turn.run.step(say("tool_choosing", turn.run.language))
        model, schemas = self._writer.model, [tool.schema for tool in turn.tools.values()]
        try:
            turn.completion = await model.complete(turn.messages, turn.run, tools=schemas)
        except ModelError as error:
            logger.warning("%s", error)
            turn.log.append("tool: no reply from the model")
            return "fallback"
        text = turn.completion.text
        if turn.completion.tool_calls:
            return "call" if turn.rounds < MAX_ROUNDS else "fallback"
        if prompt.NO_TOOL in text:
            turn.mistake = None
            return "fallback"
        if not turn.completion.cut_short and (asked := _question_back(text, turn.question)):
            return turn.finish(asked, "clarify")
        return "check" if turn.calls or (turn.earlier and not turn.mistake) else "fallback"

    async def _call(self, turn: Exchange) -> Literal["think", "fallback", "done"]:
        turn.rounds += 1
        requests = turn.completion.tool_calls
        turn.messages.append(turn.completion.message)
        for request in requests[:MAX_CALLS_PER_ROUND]:
            # A model that repeats itself must not repeat a tool's effects.
            same = (
                c for c in turn.calls if (c.name, c.arguments) == (request.name, request.arguments)
            )
            result = next(same, None) or await run_call(
                request, turn.tools, turn.question.asker, turn.run, self._seconds
            )
            if isinstance(result, Stop):
                turn.log.append(f"tool: {request.name} {result.cause}")
                done = [plainly(call, turn.run.language) for call in turn.calls]
                return turn.finish("\n\n".join([*done, result.notice]), result.outcome)
            if isinstance(result, Mistake):
                turn.mistake, content = result, result.feedback
                turn.log.append(f"tool: {content[:200]}")
            else:
                turn.calls += [] if result in turn.calls else [result]
                content = result.result_text
                turn.log.append(f"tool: {result.name}")
            turn.messages.append(request.answered(content))
        turn.messages += [r.answered(prompt.NOT_RUN) for r in requests[MAX_CALLS_PER_ROUND:]]
        return "fallback" if _needs_location(turn) else "think"

    async def _check(self, turn: Exchange) -> Literal["think", "fallback", "done"]:
        turn.run.step(say("tool_checking", turn.run.language))
        turn.drafts += 1
        text = without_marks(turn.completion.text)
        results = "\n\n".join(call.evidence for call in [*turn.earlier, *turn.calls])
        evidence = Passage("tool", "results", "Tool results", results)
        assert self._writer
        verdict = await self._writer.verify(turn.question, f"{text} [1]", [evidence], turn.run)
        turn.log.append(f"verify: {verdict.grade}")
        turn.checks.append(verdict.check(turn.run.language))
        if verdict.grade == "pass" and not turn.completion.cut_short:
            located = (call.result for call in turn.calls if call.name == finder.NAME)
            notes = {footnote(result, turn.run.language) for result in located}
            return turn.finish("\n\n".join([text, *sorted(notes)]).strip())
        if verdict.grade != "retry" or turn.drafts >= MAX_DRAFTS or not turn.calls:
            return "fallback"
        turn.messages += [
            {"role": "assistant", "content": text},
            {"role": "user", "content": prompt.REDRAFT.format(reason=verdict.reason)},
        ]
        return "think"

    async def _fallback(self, turn: Exchange) -> Done:
        """Without a reply here, the question goes back to the main graph."""
        language = turn.run.language
        if self._places and turn.place_query and not turn.calls:
            turn.run.step(say("tool_finding", language))
            turn.calls.append(await self._places.look_up(turn.place_query))
            turn.log.append(f"tool: {finder.NAME} by rules")
        if turn.calls:
            text = "\n\n".join(plainly(call, language) for call in turn.calls)
            return turn.finish(text, "clarify" if _needs_location(turn) else "answered")
        return turn.finish(turn.mistake.notice, "error") if turn.mistake else "done"


def _needs_location(turn: Exchange) -> bool:
    return any(call.name == finder.NAME and "ask" in call.result for call in turn.calls)


def _question_back(text: str, question: Question) -> str:
    """The model's question for a missing detail. It has no source, so it may state no fact."""
    asked = text.removeprefix(prompt.ASK).strip()
    if not text.startswith(prompt.ASK) or len(asked) > MAX_ASK_BACK or foreign_links(asked, ()):
        return ""
    return "" if check_claims(asked, [question.text], marks=False).missing else asked
