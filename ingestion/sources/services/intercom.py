"""Intercom Articles, with their translations."""

import html
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode

from ingestion.sources.base import Failed, Incomplete, Private, SourceError
from ingestion.sources.http import Client, FetchError, LeavesOrigin, Reply
from ingestion.sources.services.api import Api, Json, link, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, text
from rag.urls import web_url

VERSION = "2.16"
"""The first whose listing says who may see an article."""
_ADVICE = "Set INTERCOM_TOKEN to an access token that may list articles, for this region's address."


class IntercomSource(HelpCenter):
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        if not self.login.token:
            raise SourceError(f"Intercom needs a credential. {_ADVICE}")
        seen: set[str] = set()
        totals: list[int] = []

        def next_page(page: Json, reply: Reply) -> str:
            if isinstance(page.get("total_count"), int):
                totals.append(page["total_count"])
            return _next_page(part(page, "pages"), reply)

        headers = {"Intercom-Version": VERSION}
        with closing(Api("Intercom", self.base, self.limits, _ADVICE, headers)) as api:
            api.client.authorize(f"Bearer {self.login.token}")
            for item in api.listing("/articles", "data", next_page):
                seen.add(str(item["id"]))
                yield from self._translations(item)
        # The newest edit comes first, so one made meanwhile moves to a page already read.
        if len(seen) < max(totals, default=0) or len(set(totals)) > 1:
            yield Incomplete("Intercom's articles changed while they were being listed.")

    def _translations(self, item: Json) -> Iterator[Listed]:
        audience = item.get("help_center_audience", "unknown")
        default_locale = text(item.get("default_locale")) or "en"
        for locale, version in {**part(item, "translated_content"), default_locale: item}.items():
            if not isinstance(version, dict):
                continue
            article = Article(
                id=f"{item['id']}/{locale}",
                title=text(version.get("title")),
                html=text(version.get("body")),
                url=text(version.get("url")),
                is_draft=not (item.get("state") == version.get("state") == "published"),
                restriction="" if audience == "everyone" else f"its audience is {audience}",
            )
            if (item | version).get("ai_chatbot_availability") is False:
                yield Private(article.id, "not available to AI chatbots")
            elif audience is None and not (article.is_draft or self.spec.internal):
                yield self._as_a_visitor_finds(article)
            else:
                yield article

    def _as_a_visitor_finds(self, article: Article) -> Listed:
        """Intercom does not say what a null audience means, so the article's page decides."""
        hidden = Private(article.id, "it has no audience, and a visitor does not see it")
        if not (article.title and web_url(article.url)):
            return hidden
        try:
            with closing(Client(article.url, self.limits)) as visitor:
                reply = visitor.follow(article.url)
        except LeavesOrigin:
            return hidden
        except FetchError as error:
            return Failed(article.id, f"it has no audience, and its page: {error}")
        if reply.is_temporary_failure:
            return Failed(article.id, f"it has no audience, and its page: {reply.problem}")
        is_shown = reply.status == 200 and article.title in html.unescape(reply.text)
        return replace(article, restriction="") if is_shown else hidden


def _next_page(pages: Json, reply: Reply) -> str:
    following, first = pages.get("next"), reply.url.partition("?")[0]
    if isinstance(following, dict):
        return f"{first}?{urlencode({name: value for name, value in following.items() if value})}"
    number, count = pages.get("page"), pages.get("total_pages")
    if not following and isinstance(number, int) and isinstance(count, int) and number < count:
        return f"{first}?page={number + 1}"
    return link(reply, following)
