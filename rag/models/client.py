"""langchain-openai's client, and what a server's refusal means. Slow to import."""

import re
from math import inf
from typing import Any

import openai
from langchain_core.messages import AIMessage
from langchain_core.messages.tool import tool_call
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI

_NAME = re.compile(r"[A-Za-z_][\w.\[\]]{0,63}", re.ASCII)
_ADVICE: dict[object, str] = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name and OPENAI_BASE_URL.",
    429: "Check the account's rate limit and credit.",
    "insufficient_quota": "The account has no credit left.",
    "max_tokens": "Write max_completion_tokens in CITEDESK_MODEL_EXTRA_BODY.",
    "reasoning_effort": "Check CITEDESK_MODEL_REASONING_EFFORT.",
    "reasoning.effort": "Check CITEDESK_MODEL_REASONING_EFFORT.",
}


class Client(ChatOpenAI):
    """ChatOpenAI drops a tool call's `extra_content`, where Gemini's thought signature is."""

    def _create_chat_result(self, response: Any, generation_info: Any = None) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        calls = response.choices[0].message.tool_calls or ()
        extras = {call.id: getattr(call, "extra_content", None) for call in calls}
        result.generations[0].message.additional_kwargs["extra_content"] = extras
        return result

    def _get_request_payload(self, input_: Any, **kwargs: Any) -> dict[str, Any]:
        if self._use_responses_api({**self._default_params, **kwargs}):
            # By default this API keeps each conversation at the vendor's.
            kwargs |= {"store": False, "include": ["reasoning.encrypted_content"]}
        payload: dict[str, Any] = super()._get_request_payload(input_, **kwargs)
        for own, sent in zip(input_, payload.get("messages", ()), strict=False):
            for call in sent.get("tool_calls", ()):
                if extra := own.additional_kwargs.get("extra_content", {}).get(call["id"]):
                    call["extra_content"] = extra
        return payload

    def adapted_to(self, error: openai.APIStatusError, *, has_tools: bool) -> "Client | None":
        """A client that avoids this refusal. Each change is made at most once."""
        change: dict[str, Any]
        status = error.status_code
        if status == 400 and self.temperature is not None and "temperature" in str(error):
            change = {"temperature": None}
        # langchain-openai goes by the model's name, which may be too new or a deployment's.
        elif error.param == "reasoning_effort" and has_tools and self.use_responses_api is None:
            change = {"use_responses_api": True}
        elif error.request.url.path.endswith("/responses") and (
            (status in (404, 405) and error.code != "model_not_found")
            or str(error.param) in (self.extra_body or {})
        ):
            change = {"use_responses_api": False}
        else:
            return None
        return self.model_copy(update=change)

    def explain(self, error: openai.APIStatusError) -> str:
        """Only the server's names for the error: its prose may repeat the key or the question."""
        key = self.root_async_client.api_key
        code: object = error.code if _NAME.fullmatch(str(error.code or "")) else error.type
        match error.body:
            case [{"error": {"status": status}}]:  # Gemini's form.
                code = status
        found = {"code": code, "param": error.param}
        names = {k: str(v) for k, v in found.items() if v and _NAME.fullmatch(str(v)) and v != key}
        named = ", ".join(f"{label} {name}" for label, name in names.items())
        advice = next(
            (_ADVICE[k] for k in (*names.values(), error.status_code) if k in _ADVICE), ""
        )
        answer = f"{error.status_code} ({named})" if named else error.status_code
        return f"The model's server answered {answer}. {advice}".strip()


def retry_after(error: openai.APIStatusError) -> float:
    """The least wait; infinite when another request would meet the same refusal."""
    may_pass = error.status_code >= 500 or error.status_code in (408, 409, 429)
    if not may_pass or error.code == "insufficient_quota":
        return inf
    try:
        return float(error.response.headers.get("retry-after", 0))
    except ValueError:
        return 0.0


def to_send_back(message: AIMessage) -> AIMessage:
    """The model's own message, but for unreadable arguments, which vLLM and Ollama refuse."""
    emptied = [
        tool_call(id=c["id"], name=c["name"] or "", args={}) for c in message.invalid_tool_calls
    ]
    calls = [*message.tool_calls, *emptied]
    return message.model_copy(update={"tool_calls": calls, "invalid_tool_calls": []})
