"""The Notion pages that are shared with an integration. Only a published one is public."""

from collections.abc import Collection, Iterator
from contextlib import closing
from urllib.parse import quote, urlencode

from ingestion.formats.notion import MAX_DEPTH, NotionPage, property_text
from ingestion.formats.visibility import holds_remarks, why_marked, why_not_public
from ingestion.sources.base import Failed, Incomplete, Private, Skipped, SourceError
from ingestion.sources.http import Reply
from ingestion.sources.services.api import Api, ApiError, Json, objects, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, text

VERSION = "2025-09-03"
_ADVICE = "Set NOTION_TOKEN to the secret of an integration that may read content."
_PAGES = {"filter": {"property": "object", "value": "page"}, "page_size": 100}


class NotionSource(HelpCenter):
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        if not self.login.token:
            raise SourceError(f"Notion needs a credential. {_ADVICE}")
        headers = {"Notion-Version": VERSION}
        with closing(Api("Notion", self.base, self.limits, _ADVICE, headers)) as api:
            api.client.authorize(f"Bearer {self.login.token}")
            workspace = _Workspace(api, self.spec.internal)
            if not workspace.search():
                yield Incomplete("Notion did not list every page.")
            if not (workspace.pages or known):
                raise SourceError(
                    "Notion shows no page. Add the integration to a page's connections."
                )
            # The search may miss a page, so a known one is asked for by itself.
            for key in dict.fromkeys([*workspace.pages, *known]):
                try:
                    yield from workspace.read(key)
                except ApiError as error:
                    if error.status == 401:
                        raise
                    yield Failed(key, str(error))


class _Workspace:
    def __init__(self, api: Api, is_internal: bool) -> None:
        self._api, self.is_internal = api, is_internal
        self.pages: dict[str, Json] = {}

    def search(self) -> bool:
        """Whether the listing is whole."""
        cursor: Json = {}
        for _ in range(self._api.client.limits.pages):
            reply = self._api.object("/v1/search", _PAGES | cursor)
            found = objects(reply.get("results"))
            self.pages |= {text(page.get("id")): page for page in found if "properties" in page}
            if not reply.get("has_more") or reply.get("next_cursor") == cursor.get("start_cursor"):
                is_cut = part(reply, "request_status").get("type") == "incomplete"
                return reply.get("has_more") is False and not is_cut
            cursor = {"start_cursor": reply.get("next_cursor")}
        return False

    def read(self, key: str) -> Iterator[Listed]:
        if reason := self._hidden_because(key):
            yield Private(key, reason)
            return
        page = NotionPage(self._page(key), self)
        article = Article(key, page.title, page.html(), self.address(key))
        yield from (Skipped(f"{key}, {what}", why) for what, why in page.left_out.items())
        yield article

    def address(self, key: str) -> str:
        if self._hidden_because(key):
            return ""
        return text(self._page(key).get("public_url") or self._page(key).get("url"))

    def children(self, block_id: str) -> Iterator[Json]:
        path = f"/v1/blocks/{quote(block_id)}/children?page_size=100"

        def next_page(page: Json, _: Reply) -> str:
            cursor = urlencode({"start_cursor": page.get("next_cursor")})
            return f"{path}&{cursor}" if page.get("has_more") else ""

        return self._api.listing(path, "results", next_page)

    def shows_original(self, block_id: str) -> bool:
        for _ in range(MAX_DEPTH):
            parent = part(self._api.optional(f"/v1/blocks/{quote(block_id)}", (403, 404)), "parent")
            if not (block_id := text(parent.get("block_id"))):
                return "page_id" in parent and bool(self.address(text(parent["page_id"])))
        return False

    def _page(self, key: str) -> Json:
        if key not in self.pages:
            self.pages[key] = self._api.optional(f"/v1/pages/{quote(key)}", (403, 404))
        return self.pages[key]

    def _hidden_because(self, key: str) -> str:
        page = self._page(key)
        if not page or any(page.get(mark) for mark in ("in_trash", "archived", "is_archived")):
            return "deleted, archived or no longer shared"
        if self.is_internal:
            return ""
        if not page.get("public_url"):
            return "not published to the web"
        fields = {name: property_text(value) for name, value in part(page, "properties").items()}
        marks = (
            why_marked(name, fields[name], holds_remarks(name))
            for name, value in part(page, "properties").items()
            if value.get("type") != "title"
        )
        return why_not_public(fields.items()) or next(filter(None, marks), "")
