"""Strict stand-ins for Tavily, SearXNG and Nominatim, on loopback."""

import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TAVILY_KEY = "tvly-standin-0123456789"


@dataclass
class Fault:
    status: int = 200
    body: str = '{"detail": {"error": "Refused."}}'
    retry_after: int | None = None
    hang: bool = False


class _Lookup:
    method = "GET"

    def __init__(self):
        self.queries = []
        self.violations = []
        self.faults = deque()
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()
        assert self.violations == []

    def refuse(self, problem):
        self.violations.append(problem)
        return Fault(400, json.dumps({"error": problem}))


class _WebSearch(_Lookup):
    def __init__(self):
        super().__init__()
        self.results = []

    def add(self, url, title, content):
        self.results.append({"url": url, "title": title, "content": content, "score": 0.5})


class TavilyStandIn(_WebSearch):
    method = "POST"

    @property
    def environment(self):
        return {"TAVILY_API_KEY": TAVILY_KEY, "TAVILY_API_URL": self.url}

    def answer(self, fields, headers):
        if headers["Authorization"] != f"Bearer {TAVILY_KEY}":
            return Fault(401)
        known = {"query", "max_results", "search_depth", "include_domains", "exclude_domains"}
        if fields.keys() - known or not 0 < len(fields.get("query", "")) <= 400:
            return self.refuse("An unknown field, or a query that is empty or too long.")
        results = self.results[: fields.get("max_results", 5)]
        return {"query": fields["query"], "answer": None, "results": results, "response_time": 0.1}


class SearxngStandIn(_WebSearch):
    def __init__(self):
        super().__init__()
        self.json_enabled = True
        self.unresponsive = []

    @property
    def environment(self):
        return {"SEARXNG_URL": self.url}

    def answer(self, fields, headers):
        if fields.get("format") != "json" or not fields.get("q"):
            return self.refuse("q and format=json are needed.")
        if not self.json_enabled:
            return Fault(403, "<h1>Forbidden</h1>")
        return {"results": self.results, "answers": [], "unresponsive_engines": self.unresponsive}


class NominatimStandIn(_Lookup):
    def __init__(self):
        super().__init__()
        self.places = {}

    def answer(self, fields, headers):
        if headers["User-Agent"].startswith("python-") or fields.get("format") != "jsonv2":
            return self.refuse("Name the application, and ask for jsonv2.")
        if not (point := self.places.get(fields["q"])):
            return []
        return [{"lat": str(point[0]), "lon": str(point[1]), "display_name": fields["q"]}]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._handle(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._handle(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _handle(self, fields):
        standin = self.server.standin
        standin.queries.append(fields)
        if (self.command, urlsplit(self.path).path) != (standin.method, "/search"):
            reply = standin.refuse(f"No such endpoint: {self.command} {self.path}")
        else:
            reply = standin.faults.popleft() if standin.faults else None
            reply = reply or standin.answer(fields, self.headers)
        if not isinstance(reply, Fault):
            reply = Fault(body=json.dumps(reply))
        if reply.hang:
            standin.closed.wait()
            return
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(reply.body.encode())))
        if reply.retry_after is not None:
            self.send_header("Retry-After", str(reply.retry_after))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass
