"""A chat model behind any OpenAI-compatible server. Every request spends from a question's run."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from rag.errors import CitedeskError
from rag.exchange import Outage
from rag.models.replies import strip_reasoning
from rag.run import Run
from rag.text.decoding import encodable

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

    from rag.models.client import Client

ChatMessage: TypeAlias = "dict[str, Any] | AIMessage"
"""In OpenAI's form, {"role": ..., "content": ...}, or a completion's `message`."""
Tools = Sequence[Mapping[str, Any]]
"""OpenAI function definitions."""

KEPT_BACK_SECONDS = 4.0
"""Left of the deadline for an excerpt, or a fifth of a deadline shorter than 20 s."""
LONGEST_RETRY_WAIT = 5.0
FAILURES_OF_AN_OUTAGE = 3
PROBE_SECONDS = 10.0
_SET_UP_CODES = ("unknown_parameter", "unsupported_parameter", "unsupported_value")
_TRIAL_TOOL = {
    "name": "opening_hours",
    "description": "Gives the shop's opening hours.",
    "parameters": {"type": "object", "properties": {"day": {"type": "string"}}},
}

logger = logging.getLogger(__name__)


class ModelError(CitedeskError):
    """The model gave nothing usable. The message holds no secret."""


class CallsSpentError(ModelError):
    """The question has used all its model calls."""


class ServerError(ModelError):
    """Any other question would have failed too."""

    def __init__(self, message: str, retry_after: float = inf) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class ChatOptions:
    model: str
    api_key: str = field(default="none", repr=False)
    base_url: str = "https://api.openai.com/v1"
    timeout: float = 30.0
    retries: int = 2
    retry_wait: float = 0.5
    temperature: float | None = None
    """Dropped if the server refuses it."""
    extra_body: Mapping[str, Any] | None = None
    reasoning_effort: str | None = None
    between_probes: Callable[[float], Awaitable[object]] = asyncio.sleep


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, Any] | None
    """None when the model's arguments were not a JSON object."""

    def answered(self, result: str) -> ChatMessage:
        return {"role": "tool", "tool_call_id": self.id, "content": result}


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    """Without reasoning; empty only beside tool calls."""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False
    message: ChatMessage = field(default_factory=dict)
    """The model's own turn, with its sealed reasoning. Send it back before each call's result."""


class ChatModel:
    def __init__(self, options: ChatOptions) -> None:
        self.name = options.model
        self.outage: Outage | None = None
        self._options = options
        self._client = _connect(options)
        self._failures = 0
        self._prober: asyncio.Task[None] | None = None

    async def complete(
        self, messages: Sequence[ChatMessage], run: Run, *, tools: Tools = ()
    ) -> Completion:
        """Raises only ModelError, and during an outage at once."""
        # A prober ends with its event loop; this request then stands in for it.
        if self.outage and self._is_probing:
            raise ModelError(self.outage.cause)
        try:
            completion = await self._ask(messages, run, tools)
        except ServerError as error:
            self._remember(error)
            raise
        # A probe leaves the count, since a model may manage that and no real question.
        self._failures, run.model_answered = 0, True
        return completion

    async def try_out(self, seconds: float, *, tools: bool = False) -> None:
        """A real request, even in an outage; with `tools`, both rounds. Raises ModelError."""
        run = Run(seconds)
        if not tools:
            await self._ask([{"role": "user", "content": "Reply with the word OK."}], run, ())
            return
        offered = [{"type": "function", "function": _TRIAL_TOOL}]
        request = {"role": "user", "content": "When do you open on Monday? Use the tool."}
        first = await self._ask([request], run, offered)
        if not first.tool_calls:
            raise ModelError("The model called no tool. Choose a model and a server that can.")
        results = [call.answered("9:00 to 17:00") for call in first.tool_calls]
        await self._ask([request, first.message, *results], run, offered)

    @property
    def _is_probing(self) -> bool:
        return bool(self._prober and not self._prober.done())

    def _remember(self, error: ServerError) -> None:
        self._failures += 1
        if self._failures >= FAILURES_OF_AN_OUTAGE and not self.outage:
            self.outage = Outage(f"{self.name}: {error}", datetime.now(UTC))
            logger.warning("The model is down, and no longer waited for. %s", self.outage.cause)
        if self.outage and not self._is_probing:
            # Outside the context of the question's graph, which it outlives.
            self._prober = asyncio.create_task(self._probe(), context=contextvars.Context())

    async def _probe(self) -> None:
        while self.outage:
            await self._options.between_probes(PROBE_SECONDS)
            with suppress(ModelError):
                await self.try_out(self._options.timeout + KEPT_BACK_SECONDS)

    async def _ask(self, messages: Sequence[ChatMessage], run: Run, tools: Tools) -> Completion:
        def wait(state: RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "retry_after", 0.0)
            return max(self._options.retry_wait * state.attempt_number, asked)

        def stop(state: RetryCallState) -> bool:
            return (
                state.attempt_number > self._options.retries
                or run.llm_calls >= run.max_llm_calls
                or state.upcoming_sleep > min(LONGEST_RETRY_WAIT, _usable_seconds(run))
            )

        failed = retry_if_exception_type(ServerError)
        retrying = AsyncRetrying(retry=failed, wait=wait, stop=stop, reraise=True)
        message: AIMessage = await retrying(self._request, messages, run, tools)
        if self.outage:
            logger.info("The model %s answers again.", self.name)
        self.outage = None
        return _read(message, run)

    async def _request(
        self, messages: Sequence[ChatMessage], run: Run, tools: Tools
    ) -> "AIMessage":
        import openai

        from rag.models.client import retry_after

        client, seconds = self._client, self._spend_call(run)
        offered: dict[str, Any] = {"tools": list(tools)} if tools else {}
        try:
            async with asyncio.timeout(seconds):
                return await client.ainvoke(list(messages), **offered)
        except (TimeoutError, openai.APITimeoutError):
            # The last seconds of a slow question say nothing about the server.
            had_time = seconds >= min(self._options.timeout, run.seconds) / 2
            problem = f"The model did not answer within {seconds:.0f} s."
            raise (ServerError if had_time else ModelError)(problem) from None
        except openai.APIConnectionError:
            problem = "Cannot reach the model's server. Check OPENAI_BASE_URL and the network."
            raise ServerError(problem, 0) from None
        except openai.APIStatusError as error:
            if adapted := client.adapted_to(error, has_tools=bool(tools)):
                self._client = adapted
                return await self._request(messages, run, tools)
            # An asker must not be able to switch the model off with what a filter refuses.
            if error.status_code in (400, 413, 422) and error.code not in _SET_UP_CODES:
                raise ModelError(client.explain(error)) from None
            raise ServerError(client.explain(error), retry_after(error)) from None
        except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
            raise ServerError("The model's server sent no chat completion.") from None

    def _spend_call(self, run: Run) -> float:
        if run.llm_calls >= run.max_llm_calls:
            raise CallsSpentError(f"All {run.max_llm_calls} model calls are used.")
        if (seconds := min(_usable_seconds(run), self._options.timeout)) <= 0:
            raise ModelError("No time is left for the model.")
        run.llm_calls += 1
        return seconds


def _connect(options: ChatOptions) -> "Client":
    # Imported here: it costs most of a second, which a bot without a model never pays.
    import openai
    from pydantic import SecretStr
    from yarl import URL

    from rag.models.client import Client
    from rag.remote import UNPROXIED

    # Azure shows a deployment's address with the endpoint and a version.
    url, body = URL(options.base_url), dict(options.extra_body or {})
    base = str(url.with_query(None)).rstrip("/")
    return Client(
        model=options.model,
        api_key=SecretStr(options.api_key),
        base_url=base.removesuffix("/chat/completions").removesuffix("/responses"),
        default_query=dict(url.query),
        default_headers={"api-key": options.api_key} if "api-version" in url.query else None,
        timeout=options.timeout,
        max_retries=0,  # Retried in `_ask`, so that each request counts.
        temperature=options.temperature,
        # The two APIs name these differently, and the client translates only its own fields.
        reasoning_effort=body.pop("reasoning_effort", options.reasoning_effort),
        max_completion_tokens=body.pop("max_completion_tokens", None),
        extra_body=body or None,
        # The default client is shared by the process, and so by unrelated event loops.
        http_async_client=openai.DefaultAsyncHttpxClient(mounts=UNPROXIED),
    )


def _usable_seconds(run: Run) -> float:
    return run.remaining - min(KEPT_BACK_SECONDS, run.seconds / 5)


def _read(message: "AIMessage", run: Run) -> Completion:
    from rag.models.client import to_send_back

    run.tokens += message.usage_metadata["total_tokens"] if message.usage_metadata else 0
    calls = [ToolCall(c["id"] or "", c["name"], c["args"]) for c in message.tool_calls]
    calls += [ToolCall(c["id"] or "", c["name"] or "", None) for c in message.invalid_tool_calls]
    about = message.response_metadata
    cut = (
        about.get("finish_reason") in ("length", "content_filter") or "incomplete_details" in about
    )
    text = encodable(strip_reasoning(message.text))
    if not text and not calls:
        why = ": a filter or its token limit cut it off" if cut else ""
        raise ModelError(f"The model wrote nothing{why}.")
    return Completion(text, tuple(calls), cut, to_send_back(message))
