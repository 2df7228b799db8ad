"""Strict stand-ins for Tavily, SearXNG and Nominatim."""

import json

from tests.standins.http import Response, StandIn, as_json

TAVILY_KEY = "tvly-standin-0123456789"


class _Lookup(StandIn):
    method = "GET"

    def __exit__(self, *exception):
        super().__exit__()
        assert [request.target for request in self.requests if request.status == 400] == []

    @property
    def queries(self):
        return [_fields(request) for request in self.requests]

    def answer(self, request):
        if (request.method, request.path) != (self.method, "/search"):
            return as_json({"error": "No such endpoint."}, 400)
        return self.search(_fields(request), request.headers)


def _fields(request):
    return json.loads(request.body) if request.body else request.query


class _WebSearch(_Lookup):
    def __init__(self):
        super().__init__()
        self.results = []

    def add(self, url, title, content):
        self.results.append({"url": url, "title": title, "content": content, "score": 0.5})


class Tavily(_WebSearch):
    method = "POST"

    @property
    def environment(self):
        return {"TAVILY_API_KEY": TAVILY_KEY, "TAVILY_API_URL": self.url}

    def search(self, fields, headers):
        if headers["Authorization"] != f"Bearer {TAVILY_KEY}":
            return as_json({"detail": {"error": "Unauthorized."}}, 401)
        known = {"query", "max_results", "search_depth", "include_domains", "exclude_domains"}
        if fields.keys() - known or not 0 < len(fields.get("query", "")) <= 400:
            return as_json({"detail": {"error": "An unknown field or a bad query."}}, 400)
        results = self.results[: fields.get("max_results", 5)]
        return as_json({"query": fields["query"], "answer": None, "results": results})


class Searxng(_WebSearch):
    def __init__(self):
        super().__init__()
        self.json_enabled = True
        self.unresponsive = []

    @property
    def environment(self):
        return {"SEARXNG_URL": self.url}

    def search(self, fields, headers):
        if fields.get("format") != "json" or not fields.get("q"):
            return as_json({"error": "No query"}, 400)
        if not self.json_enabled:
            return Response(403, "<h1>Forbidden</h1>")
        return as_json({"results": self.results, "unresponsive_engines": self.unresponsive})


class Nominatim(_Lookup):
    def __init__(self):
        super().__init__()
        self.places = {}

    def search(self, fields, headers):
        if headers["User-Agent"].startswith("python-") or fields.get("format") != "jsonv2":
            return as_json({"error": "Name the application, and ask for jsonv2."}, 400)
        if not (point := self.places.get(fields["q"])):
            return as_json([])
        return as_json([{"lat": str(point[0]), "lon": str(point[1]), "display_name": fields["q"]}])
