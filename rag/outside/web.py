"""Web search through Tavily or SearXNG."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from pydantic import BaseModel

from rag.passage import Passage
from rag.remote import Remote, RemoteError
from rag.text.markdown import shorten
from rag.urls import web_url

SOURCE = "web"
RESULTS = 3
MAX_QUERY = 380
"""Tavily refuses more than 400 characters."""
MAX_CONTENT = 3000


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Results(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []


class Tavily:
    def __init__(self, url: str, key: str, domains: Sequence[str] = ()) -> None:
        over_limit = "The account's usage limit is reached."
        fixes = {401: "Check TAVILY_API_KEY.", 432: over_limit, 433: over_limit}
        base_url = url.rstrip("/").removesuffix("/search")
        self._remote = Remote("Tavily", base_url, {"Authorization": f"Bearer {key}"}, fixes)
        self._domains = domains

    async def search(self, query: str) -> list[Passage]:
        body: dict[str, object] = {"query": query[:MAX_QUERY], "max_results": RESULTS}
        if self._domains:
            body["include_domains"] = list(self._domains)
        reply = await self._remote.fetch("/search", _Results, body=body)
        return _passages(reply.results, self._domains)


class Searxng:
    def __init__(self, url: str, domains: Sequence[str] = ()) -> None:
        fixes = {403: "Add json to search.formats in its settings.yml."}
        self._remote = Remote("SearXNG", url.rstrip("/").removesuffix("/search"), fixes=fixes)
        self._domains = domains

    async def search(self, query: str) -> list[Passage]:
        # SearXNG reads a word that starts with one of these as a command: !!g redirects.
        words = re.sub(r"(?<!\S)[!:<]+", "", query[:MAX_QUERY])
        sites = " OR ".join(f"site:{domain}" for domain in self._domains)
        reply = await self._remote.fetch(
            "/search", _Results, params={"q": f"{words} {sites}".strip(), "format": "json"}
        )
        if not reply.results and reply.unresponsive_engines:
            raise RemoteError("SearXNG found nothing, and some of its engines did not answer.")
        return _passages(reply.results, self._domains)


WebSearch = Tavily | Searxng
"""Each raises RemoteError."""


def _passages(results: Sequence[_Result], domains: Sequence[str]) -> list[Passage]:
    passages: dict[str, Passage] = {}
    for result in results:
        url = quote((result.url or "").strip(), safe="%/:=&?~#+!$,;@*", errors="replace")
        text = (result.content or "").strip()[:MAX_CONTENT]
        host = address.raw_host if (address := web_url(url)) else None
        if text and host and _is_listed(host, domains):
            title = shorten(result.title or "", 200) or host
            passages.setdefault(url, Passage(SOURCE, url, title, text, url=url))
    return list(passages.values())[:RESULTS]


def _is_listed(host: str, domains: Sequence[str]) -> bool:
    """Checked here as well, because not every engine honours the list."""
    return not domains or any(f".{host}".endswith(f".{domain}") for domain in domains)
