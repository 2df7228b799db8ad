"""A chat model behind any OpenAI-compatible server. Every request spends from a question's run."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rag.errors import CitedeskError
from rag.models.replies import strip_reasoning
from rag.run import Run

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

ChatMessage = dict[str, Any]
"""In OpenAI's form: {"role": "system" | "user" | "assistant" | "tool", "content": ...}."""

KEPT_BACK_SECONDS = 4.0
"""Left of the deadline for an excerpt, or a fifth of a deadline shorter than 20 s."""
LONGEST_RETRY_WAIT = 5.0
_ADVICE = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name and OPENAI_BASE_URL.",
    429: "Check the account's rate limit and credit.",
}


class ModelError(CitedeskError):
    """The model is down, too slow, or wrote nothing. The message holds no secret."""


class CallsSpentError(ModelError):
    """The question has used all its model calls."""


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


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, Any] | None
    """None when the model's arguments were not a JSON object."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    """Without reasoning; empty only beside tool calls."""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False

    @property
    def message(self) -> ChatMessage:
        """The assistant's turn, to send back before the tools' results."""
        calls = [
            {"id": call.id, "name": call.name, "args": dict(call.arguments or {})}
            for call in self.tool_calls
        ]
        return {"role": "assistant", "content": self.text, "tool_calls": calls}


class ChatModel:
    def __init__(self, options: ChatOptions) -> None:
        # Imported here: it costs most of a second, which a bot without a model never pays.
        import openai
        from langchain_openai import ChatOpenAI
        from pydantic import SecretStr

        self.name = options.model
        self._options = options
        self._temperature = options.temperature
        self._client = ChatOpenAI(
            model=options.model,
            api_key=SecretStr(options.api_key),
            base_url=options.base_url,
            timeout=options.timeout,
            max_retries=0,  # Retried in `complete`, so that each request counts.
            temperature=options.temperature,
            extra_body=options.extra_body,
            use_responses_api=False,
            # The default client is shared by the process, and so by unrelated event loops.
            http_async_client=openai.DefaultAsyncHttpxClient(),
        )

    async def complete(
        self,
        messages: Sequence[ChatMessage],
        run: Run,
        *,
        tools: Sequence[Mapping[str, Any]] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> Completion:
        """`tools` are OpenAI function definitions. `on_text` gets unverified text as it streams.

        Raises only ModelError. A request that timed out is not repeated.
        """
        import openai

        failures = 0
        while True:
            seconds = self._spend_call(run)
            sent_temperature = self._temperature is not None
            try:
                async with asyncio.timeout(seconds):
                    message = await self._request(messages, tools, on_text)
                return _read(message, run)
            except (TimeoutError, openai.APITimeoutError):
                raise ModelError(f"The model did not answer within {seconds:.0f} s.") from None
            except (openai.APIStatusError, openai.APIConnectionError) as error:
                if sent_temperature and self._drop_temperature(error):
                    continue
                failures += 1
                wait = _retry_wait(error, self._options.retry_wait * failures)
                spent = run.llm_calls >= run.max_llm_calls or failures > self._options.retries
                if wait is None or spent or wait >= _usable_seconds(run):
                    raise ModelError(_explain(error)) from None
                await asyncio.sleep(wait)
            except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError):
                raise ModelError("The model's server sent no chat completion.") from None

    def _spend_call(self, run: Run) -> float:
        if run.llm_calls >= run.max_llm_calls:
            raise CallsSpentError(f"All {run.max_llm_calls} model calls are used.")
        if (seconds := min(_usable_seconds(run), self._options.timeout)) <= 0:
            raise ModelError("No time is left for the model.")
        run.llm_calls += 1
        return seconds

    def _drop_temperature(self, error: Exception) -> bool:
        refused = getattr(error, "status_code", None) == 400 and "temperature" in str(error)
        if not refused:
            return False
        self._client.temperature = self._temperature = None
        return True

    async def _request(
        self,
        messages: Sequence[ChatMessage],
        tools: Sequence[Mapping[str, Any]],
        on_text: Callable[[str], None] | None,
    ) -> "AIMessage":
        extra: dict[str, Any] = {"tools": list(tools)} if tools else {}
        if on_text is None:
            return await self._client.ainvoke(list(messages), **extra)
        whole, shown = None, ""
        async for chunk in self._client.astream(list(messages), **extra):
            whole = chunk if whole is None else whole + chunk
            # An unfinished tag may turn out to open reasoning.
            text = strip_reasoning(whole.text)
            if text.startswith(shown) and text != shown and text.rfind("<") <= text.rfind(">"):
                on_text(text[len(shown) :])
                shown = text
        if whole is None:
            raise ModelError("The model wrote nothing.")
        if rest := strip_reasoning(whole.text).removeprefix(shown):
            on_text(rest)
        return whole


def _usable_seconds(run: Run) -> float:
    return run.remaining - min(KEPT_BACK_SECONDS, run.seconds / 5)


def _read(message: "AIMessage", run: Run) -> Completion:
    run.tokens += message.usage_metadata["total_tokens"] if message.usage_metadata else 0
    calls = [ToolCall(c["id"] or "", c["name"], c["args"]) for c in message.tool_calls]
    calls += [ToolCall(c["id"] or "", c["name"] or "", None) for c in message.invalid_tool_calls]
    text = strip_reasoning(message.text).encode(errors="replace").decode()
    if not text and not calls:
        raise ModelError("The model wrote nothing.")
    cut_short = message.response_metadata.get("finish_reason") == "length"
    return Completion(text, tuple(calls), cut_short)


def _retry_wait(error: Exception, usual: float) -> float | None:
    """None when another request would meet the same refusal."""
    response = getattr(error, "response", None)
    if response is None:
        return usual
    if response.status_code < 500 and response.status_code not in (408, 409, 429):
        return None
    try:
        wait = max(0.0, float(response.headers.get("retry-after", usual)))
    except ValueError:
        return usual
    return wait if wait <= LONGEST_RETRY_WAIT else None


def _explain(error: Exception) -> str:
    """The server's own words are left out: they may repeat the key or the question."""
    if (status := getattr(error, "status_code", None)) is None:
        return "Cannot reach the model's server. Check OPENAI_BASE_URL and the network."
    return f"The model's server answered {status}. {_ADVICE.get(status, '')}".strip()
