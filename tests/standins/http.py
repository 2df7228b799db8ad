"""The base of the sources' stand-ins: a threaded loopback server that can be told to fail."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    status: int = 0
    """What it was answered with."""

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


@dataclass
class Response:
    status: int = 200
    body: bytes | str = b""
    headers: dict = field(default_factory=dict)


HANG = Response(0)
DROP = Response(-1)


@dataclass
class Drip:
    """Sends `start`, then a byte every few milliseconds for as long as anyone listens."""

    start: bytes
    status = 200


def as_json(value, status=200, headers=None):
    return Response(
        status, json.dumps(value), {"Content-Type": "application/json", **(headers or {})}
    )


def redirect(location, status=302):
    return Response(status, headers={"Location": location})


def rate_limit(seconds=0):
    return as_json({"error": "slow down"}, 429, {"Retry-After": str(seconds)})


class StandIn:
    """A context manager. Subclasses give `answer(request)`."""

    def __init__(self):
        self.requests = []
        self._faults = []
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, containing, response, times=float("inf")):
        """Answers with `response` whenever the path and query contain this text."""
        self._faults.append([containing, response, times])

    def recover(self):
        self._faults.clear()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def respond(self, request):
        self.requests.append(request)
        for fault in self._faults:
            if fault[0] in unquote(request.target) and fault[2] > 0:
                fault[2] -= 1
                if fault[1] is HANG:
                    self._closing.wait()
                return fault[1]
        return self.answer(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        response = self.server.stand_in.respond(request)
        request.status = response.status
        if isinstance(response, Drip):
            self.wfile.write(response.start)
            while not self.server.stand_in._closing.wait(0.005):
                self.wfile.write(b"a")
        if response.status <= 0 or isinstance(response, Drip):
            self.close_connection = True
            return
        data = response.body.encode() if isinstance(response.body, str) else response.body
        self.send_response(response.status)
        for name, value in {"Content-Length": len(data), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def handle(self):
        with suppress(ConnectionError):  # A client hangs up on a reply that is too large.
            super().handle()

    def log_message(self, *arguments):
        pass
