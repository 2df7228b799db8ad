"""A strict, scriptable stand-in for an OpenAI-compatible chat server, on loopback.

A scripted reply is a text, a dict (sent as JSON text), a `Call`, a `Status`, a `Raw`, `HANG`, or
a function from the request's body to one of these.
"""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rag.models.chat import ChatModel, ChatOptions

KEY = "sk-standin-0123456789"
MODEL = "standin-model"
HANG = object()
KNOWN_FIELDS = {
    *("model", "messages", "stream", "stream_options", "temperature", "tools", "tool_choice"),
    *("max_tokens", "max_completion_tokens", "response_format", "chat_template_kwargs"),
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


@dataclass
class Raw:
    """A 200 reply with this body."""

    body: str
    content_type: str = "application/json"


@dataclass
class CutShort:
    text: str


def prompt_of(request):
    return "\n".join(message.get("content") or "" for message in request["messages"])


class OpenAIStandIn:
    def __init__(self):
        self.requests = []
        self.violations = []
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

    def reply_to(self, path, authorization, request):
        if authorization != f"Bearer {KEY}":
            return Status(401, f"Incorrect API key provided: {authorization}")
        if path != "/v1/chat/completions":
            return Status(404, "Unknown path.")
        if problem := _problem(request):
            self.violations.append(problem)
            return Status(400, problem)
        self.requests.append(request)
        reply = self._replies.popleft() if self._replies else self.default
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            self._closed.wait()
        return reply


def _problem(request):
    if unknown := request.keys() - KNOWN_FIELDS:
        return f"Unrecognized request arguments: {sorted(unknown)}"
    if not request.get("model") or not request.get("messages") or request.get("tools") == []:
        return "model, messages and tools may not be empty."
    for tool in request.get("tools", ()):
        name = tool.get("function", {}).get("name", "")
        if tool.get("type") != "function" or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            return "Invalid tool definition."
    return _conversation_problem(request["messages"])


def _conversation_problem(messages):
    unanswered = set()
    for message in messages:
        if message.get("role") not in ("system", "developer", "user", "assistant", "tool"):
            return "Invalid role."
        if not isinstance(message.get("content"), str) and not message.get("tool_calls"):
            return "content must be a string."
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
        return {"role": "assistant", "content": reply.text}, "length"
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


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        standin = self.server.standin
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = standin.reply_to(self.path, self.headers["Authorization"], request)
        if isinstance(reply, Status):
            error = {"message": reply.message, "type": "error", "param": None, "code": None}
            self._send(json.dumps({"error": error}), reply.code, retry_after=reply.retry_after)
        elif isinstance(reply, Raw):
            self._send(reply.body, content_type=reply.content_type)
        elif reply is not HANG:
            self._complete(request, *_choice(reply, len(standin.requests)))

    def _complete(self, request, message, finish_reason):
        head = {"id": "chatcmpl-1", "created": 0, "model": request["model"]}
        if not request.get("stream"):
            choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
            usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
            body = {**head, "object": "chat.completion", "choices": choices, "usage": usage}
            return self._send(json.dumps(body))
        pieces = re.findall(r".{1,5}", message["content"] or "", re.DOTALL)
        deltas = [({"role": "assistant", "content": piece}, None) for piece in pieces]
        events = [
            {
                **head,
                "object": "chat.completion.chunk",
                "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
            }
            for delta, reason in [*deltas, ({}, finish_reason)]
        ]
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
        return self._send(body, content_type="text/event-stream")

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
