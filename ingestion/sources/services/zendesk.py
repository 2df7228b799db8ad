"""Zendesk Help Center, in all its locales."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from urllib.parse import quote

from ingestion.sources.base import Incomplete, Private
from ingestion.sources.http import Reply
from ingestion.sources.services.api import REFUSED, Api, ApiError, Json, link, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, carrying_on, text

ARTICLE_ID = re.compile(r"\d+/[\w-]+")
_ROOT = "/api/v2/help_center"
_ADVICE = (
    "A private help center needs ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET, "
    "or a ZENDESK_OAUTH_TOKEN that has not expired."
)


class ZendeskSource(HelpCenter):
    def answers(self) -> bool:
        """Whether the address is a Zendesk help center. Raises ApiError when it cannot be told."""
        with closing(self._api()) as api:
            try:
                return bool(_locales(api)) or "articles" in api.object(_articles_path(""))
            except ApiError as error:
                if error.is_passing:
                    raise
                return False

    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        with closing(self._api()) as api:
            sees_more = self._sign_in(api) and not self.spec.internal
            restriction = self._site_restriction() if sees_more else ""
            # Without the list of locales, the default one and those seen before are read.
            seen_before = sorted({key.partition("/")[2] for key in known} - {""})
            locales = _locales(api) or ["", *seen_before]
            missing, is_complete = set(known), True
            for locale in locales:
                items = api.listing(_articles_path(locale), "articles", _next_page)
                for item in carrying_on(_article(each, restriction) for each in items):
                    is_complete = is_complete and not isinstance(item, Incomplete)
                    missing.discard(getattr(item, "id", ""))
                    yield item
            if is_complete and len(missing) < len(known):
                yield from _turned_private(api, sorted(missing), restriction)

    def _api(self) -> Api:
        return Api("Zendesk", self.base, self.limits, _ADVICE)

    def _site_restriction(self) -> str:
        """Articles marked for everyone are not, when the whole help center is behind a login."""
        with closing(self._api()) as visitor:
            try:
                visitor.object(_articles_path(""))
            except ApiError as error:
                if error.status == 401:
                    return "the help center requires a login; mark the source internal to read it"
                if error.status != 404:
                    raise
        return ""

    def _sign_in(self, api: Api) -> bool:
        token = self.login.token
        if self.login.user and self.login.secret:
            api.client.require_privacy()
            grant = {
                "grant_type": "client_credentials",
                "client_id": self.login.user,
                "client_secret": self.login.secret,
                "scope": "read",
            }
            token = text(api.object("/oauth/tokens", post=grant).get("access_token"))
            if not token:
                raise ApiError(f"Zendesk granted no token. {_ADVICE}")
        if token:
            api.client.authorize(f"Bearer {token}")
        return bool(token)


def _locales(api: Api) -> list[str]:
    locales = api.optional(f"{_ROOT}/locales").get("locales")
    return [text(locale) for locale in locales] if isinstance(locales, list) else []


def _articles_path(locale: str) -> str:
    return f"{_ROOT}{locale and '/' + quote(locale, safe='')}/articles?page[size]=100"


def _next_page(page: Json, reply: Reply) -> str:
    has_more = part(page, "meta").get("has_more")
    if has_more is None:
        return link(reply, page.get("next_page"))
    # The cursor, not `links.next`: on a custom domain that link names the zendesk.com host.
    if has_more and (cursor := text(part(page, "meta").get("after_cursor"))):
        return f"{reply.url.partition('?')[0]}?page[size]=100&page[after]={quote(cursor, safe='')}"
    following = link(reply, part(page, "links").get("next"))
    if has_more and not following:
        raise ApiError("Zendesk has more articles but did not say where.")
    return following if has_more else ""


def _article(item: Json, restriction: str) -> Article:
    if item.get("user_segment_id") is not None or item.get("user_segment_ids"):
        restriction = "restricted to a user segment"
    elif item.get("draft") is not False or not {"user_segment_id", "user_segment_ids"} & set(item):
        restriction = "its visibility is unknown"
    return Article(
        id=f"{item['id']}/{text(item.get('locale'))}",
        title=text(item.get("title")),
        html=text(item.get("body")),
        url=text(item.get("html_url")),
        is_draft=item.get("draft") is True,
        restriction=restriction,
    )


def _turned_private(api: Api, missing: list[str], restriction: str) -> Iterator[Listed]:
    """A restricted article just drops out of the listing; only its own address says why."""
    for key in filter(ARTICLE_ID.fullmatch, missing):
        number, _, locale = key.partition("/")
        try:
            item = part(api.object(f"{_ROOT}/{locale}/articles/{number}"), "article")
            if item.get("id"):
                yield _article(item, restriction)
        except ApiError as error:
            if error.status in REFUSED:
                yield Private(key, "no longer open to this reader")
            elif error.is_passing:
                return
