"""Intercom Articles, with their translations."""

from collections.abc import Collection, Iterator
from contextlib import closing
from urllib.parse import urlencode

from ingestion.sources.base import Incomplete, SourceError, SourceSpec
from ingestion.sources.http import Reply
from ingestion.sources.limits import Limits
from ingestion.sources.services.api import Api, Json, link, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, text

VERSION = "2.16"
"""The first whose listing says who may see an article."""
_ADVICE = "Set INTERCOM_TOKEN to an access token that may list articles, for this region's address."


class IntercomSource(HelpCenter):
    def __init__(self, spec: SourceSpec, limits: Limits, token: str) -> None:
        super().__init__(spec, limits)
        self._token = token

    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        if not self._token:
            raise SourceError(f"Intercom needs a credential. {_ADVICE}")
        seen: set[str] = set()
        totals: list[int] = []

        def next_page(page: Json, reply: Reply) -> str:
            if isinstance(page.get("total_count"), int):
                totals.append(page["total_count"])
            return _next_page(part(page, "pages"), reply)

        headers = {"Intercom-Version": VERSION}
        with closing(Api("Intercom", self.base, self.limits, _ADVICE, headers)) as api:
            api.client.authorize(f"Bearer {self._token}")
            for item in api.listing("/articles", "data", next_page):
                seen.add(str(item["id"]))
                yield from _translations(item)
        # The newest edit comes first, so one made meanwhile moves to a page already read.
        if len(seen) < max(totals, default=0) or len(set(totals)) > 1:
            yield Incomplete("Intercom's articles changed while they were being listed.")


def _next_page(pages: Json, reply: Reply) -> str:
    following, first = pages.get("next"), reply.url.partition("?")[0]
    if isinstance(following, dict):
        return f"{first}?{urlencode({name: value for name, value in following.items() if value})}"
    number, count = pages.get("page"), pages.get("total_pages")
    if not following and isinstance(number, int) and isinstance(count, int) and number < count:
        return f"{first}?page={number + 1}"
    return link(reply, following)


def _translations(item: Json) -> Iterator[Article]:
    audience = item.get("help_center_audience")
    restriction = f"its audience is {audience or 'unknown'}" if audience != "everyone" else ""
    versions = {**part(item, "translated_content"), text(item.get("default_locale")) or "en": item}
    for locale, version in versions.items():
        if isinstance(version, dict):
            yield Article(
                id=f"{item['id']}/{locale}",
                title=text(version.get("title")),
                html=text(version.get("body")),
                url=text(version.get("url")),
                is_draft=not (item.get("state") == version.get("state") == "published"),
                restriction=restriction,
            )
