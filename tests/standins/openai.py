"""A strict, scriptable stand-in for an OpenAI-compatible chat server, on loopback.

A scripted reply is a text, a dict (sent as JSON text), a `Call`, a `Status`, a `Raw`, `HANG`,
`DRIP`, or a function from the request's body to one of these.

It speaks Chat Completions and Responses, also at Azure's dated addresses. A model named gpt-5 or
later keeps the rules of OpenAI's reasoning models, and one named gemini signs its tool calls.
"""

import json
import re
import threading
from base64 import b64decode
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rag.models.chat import ChatModel, ChatOptions

KEY = "sk-standin-0123456789"
MODEL = "standin-model"
HANG = object()
DRIP = object()
"""Headers that never end."""
AZURE_PATH = "/openai/deployments/help/chat/completions?api-version=2024-10-21"
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
MAGIC = {"jpeg": b"\xff\xd8\xff", "png": b"\x89PNG", "gif": b"GIF8", "webp": b"RIFF"}
KNOWN_FIELDS = {
    *("model", "messages", "stream", "stream_options", "temperature", "tools", "tool_choice"),
    *("max_tokens", "max_completion_tokens", "response_format", "chat_template_kwargs"),
    "reasoning_effort",
}
RESPONSES_FIELDS = {
    *("model", "input", "stream", "temperature", "tools", "tool_choice", "max_output_tokens"),
    *("reasoning", "store", "include", "text"),
}


@dataclass
class Call:
    """A tool call. Arguments given as a string are sent as they are."""

    name: str
    arguments: dict | str = field(default_factory=dict)


@dataclass
class Status:
    code: int
    message: str = "The request failed."
    retry_after: float | None = None
    error_code: str | None = None
    param: str | None = None


@dataclass
class Raw:
    """A reply with this body."""

    body: str
    content_type: str = "application/json"
    status: int = 200


@dataclass
class CutShort:
    text: str
    filtered: bool = False


def prompt_of(request):
    return "\n".join(part.get("text", "") for part in _parts(request["messages"]))


def images_of(request):
    """The bytes of each image, in either API's form."""
    parts = _parts(request.get("messages") or request["input"])
    urls = [part["image_url"] for part in parts if "image_url" in part]
    return [_image(url["url"] if isinstance(url, dict) else url) for url in urls]


def _parts(messages):
    for message in messages:
        content = message.get("content") or ""
        yield from content if isinstance(content, list) else [{"text": content}]


def _image(url):
    """None unless the URL holds an image of the type that it names."""
    found = isinstance(url, str) and re.fullmatch(r"data:image/(\w+);base64,([\w+/]+=*)", url)
    data = b64decode(found[2]) if found else b""
    return data if found and found[1] in MAGIC and data.startswith(MAGIC[found[1]]) else None


def _content_problem(message, text_type, image_type):
    """Chat Completions wraps an image's URL in an object, and Responses does not."""
    for part in message["content"] if isinstance(message.get("content"), list) else ():
        if part.get("type") == image_type:
            url = part.get("image_url")
            if image_type == "image_url":
                url = url.get("url") if isinstance(url, dict) else None
            if message["role"] != "user":
                return "Images are only allowed in messages with the role user."
            if not _image(url):
                return "You uploaded an unsupported image."
        elif part.get("type") not in (text_type, "output_text") or "text" not in part:
            return "Invalid content part."
    return None


class OpenAIStandIn:
    def __init__(self):
        self.requests = []
        self.violations = []
        self.has_responses = True
        self.default = Status(500, "No reply was scripted.")
        self._replies = deque()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        """The next replies, in order; `default` follows them."""
        self._replies.extend(replies)

    @property
    def environment(self):
        return {"CITEDESK_MODEL": MODEL, "OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    def chat_model(self, **options):
        defaults = {"model": MODEL, "api_key": KEY, "base_url": self.url, "retry_wait": 0.0}
        return ChatModel(ChatOptions(**{**defaults, **options}))

    def reply_to(self, path, headers, request):
        key = f"Bearer {headers['api-key']}" if path == AZURE_PATH else headers["Authorization"]
        if key != f"Bearer {KEY}":
            return Status(401, f"Incorrect API key provided: {key}", error_code="invalid_api_key")
        if path == "/v1/responses" and self.has_responses:
            if unknown := sorted(request.keys() - RESPONSES_FIELDS):
                return Status(400, error_code="unknown_parameter", param=unknown[0])
            problem = _responses_problem(request)
        elif path in ("/v1/chat/completions", AZURE_PATH):
            if refusal := _reasoning_refusal(request):
                return refusal
            problem = _problem(request)
        else:
            return Status(404, "Unknown path.")
        if problem:
            self.violations.append(problem)
            return Status(400, problem)
        self.requests.append(request)
        reply = self._replies.popleft() if self._replies else self.default
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            self._closed.wait()
        return reply


def _reasoning_refusal(request):
    if not re.match(r"gpt-[5-9]", request.get("model", "")):
        return None
    if "max_tokens" in request:
        return Status(400, error_code="unsupported_parameter", param="max_tokens")
    if request.get("tools") and request.get("reasoning_effort") != "none":
        return Status(400, "To use function tools, use /v1/responses.", param="reasoning_effort")
    return None


def _responses_problem(request):
    if any("name" not in tool or "parameters" not in tool for tool in request.get("tools", ())):
        return "A tool is flat here, with its name and parameters."
    unanswered, reasoned = set(), False
    for item in request["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            if request.get("store") is False and item.get("encrypted_content") != "sealed":
                return "Items are not persisted when store is false."
            reasoned = True
        elif kind == "function_call":
            if not reasoned:
                return "A function_call was provided without its reasoning item."
            unanswered.add(item["call_id"])
        elif kind == "function_call_output":
            if item["call_id"] not in unanswered:
                return "No tool call found for this output."
            unanswered.remove(item["call_id"])
            reasoned = False
        elif kind != "message" or item["role"] not in ("system", "developer", "user", "assistant"):
            return "Invalid input item."
        elif problem := _content_problem(item, "input_text", "input_image"):
            return problem
    return "No tool output found for a function call." if unanswered else None


def _problem(request):
    if unknown := request.keys() - KNOWN_FIELDS:
        return f"Unrecognized request arguments: {sorted(unknown)}"
    if not request.get("model") or not request.get("messages") or request.get("tools") == []:
        return "model, messages and tools may not be empty."
    for tool in request.get("tools", ()):
        name = tool.get("function", {}).get("name", "")
        if tool.get("type") != "function" or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            return "Invalid tool definition."
    for calls in filter(None, (message.get("tool_calls") for message in request["messages"])):
        signature = SIGNATURE if request["model"].startswith("gemini") else None
        if calls[0].get("extra_content") != signature:
            return "A function call must come back with its thought_signature, if it had one."
        try:
            [json.loads(call["function"]["arguments"]) for call in calls]
        except ValueError:
            return "vLLM and Ollama parse the arguments of earlier calls."
    return _conversation_problem(request["messages"])


def _conversation_problem(messages):
    unanswered = set()
    for message in messages:
        if message.get("role") not in ("system", "developer", "user", "assistant", "tool"):
            return "Invalid role."
        if not isinstance(message.get("content"), str | list) and not message.get("tool_calls"):
            return "content must be a string or a list of parts."
        if problem := _content_problem(message, "text", "image_url"):
            return problem
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                return "A tool message must answer a preceding tool call."
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or ()}
    return "Each tool call must be followed by a tool message." if unanswered else None


def _choice(reply, number):
    if isinstance(reply, CutShort):
        return {
            "role": "assistant",
            "content": reply.text,
        }, "content_filter" if reply.filtered else "length"
    if isinstance(reply, str | dict):
        content = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        return {"role": "assistant", "content": content}, "stop"
    calls = [
        {
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": call.arguments
                if isinstance(call.arguments, str)
                else json.dumps(call.arguments),
            },
        }
        for index, call in enumerate(reply if isinstance(reply, list) else [reply])
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"


def _completion(request, message, finish_reason):
    if request["model"].startswith("gemini") and "tool_calls" in message:
        message["tool_calls"][0]["extra_content"] = SIGNATURE
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def _response(request, message, finish_reason):
    sealed = "reasoning.encrypted_content" in request.get("include", ())
    output = [{**REASONING, "encrypted_content": "sealed" if sealed else None}]
    for call in message.get("tool_calls", ()):
        ids = {"id": f"fc_{call['id']}", "call_id": call["id"]}
        output.append({"type": "function_call", **ids, **call["function"]})
    if message["content"] is not None:
        content = [{"type": "output_text", "text": message["content"], "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    cut = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(finish_reason)
    return {
        "object": "response",
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": cut} if cut else None,
        "output": output,
        "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        standin = self.server.standin
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = standin.reply_to(self.path, self.headers, request)
        if isinstance(reply, Status):
            error = {"message": reply.message, "param": reply.param, "code": reply.error_code}
            self._send(json.dumps({"error": error}), reply.code, retry_after=reply.retry_after)
        elif isinstance(reply, Raw):
            self._send(reply.body, reply.status, reply.content_type)
        elif reply is DRIP:
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not standin._closed.wait(0.02):
                    self.wfile.write(b"a")
        elif reply is not HANG:
            form = _response if "input" in request else _completion
            body = form(request, *_choice(reply, len(standin.requests)))
            self._send(json.dumps({"id": "reply-1", "model": request["model"], **body}))

    def _send(self, body, status=200, content_type="application/json", retry_after=None):
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
