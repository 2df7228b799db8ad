"""Confluence Cloud.

No field says that a page is public: an unrestricted page may still be in a staff-only space. So
unless the source is internal, pages are listed anonymously, and Confluence itself decides.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import quote, urlencode

from ingestion.formats.confluence import storage_to_html
from ingestion.sources.base import Failed, Incomplete, Private, SourceError
from ingestion.sources.http import Reply
from ingestion.sources.services.api import Api, ApiError, Json, basic, link, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, carrying_on, text
from rag.urls import web_url

_ROOT = "/wiki/api/v2"
_GATEWAY = "/ex/confluence/"
_CHECK_LOGIN = (
    "Check CONFLUENCE_EMAIL and CONFLUENCE_API_TOKEN. A token with scopes, which is all that a "
    "service account has, needs read:space:confluence, read:page:confluence and "
    "read:content-details:confluence, and works only at "
    f"confluence:https://api.atlassian.com{_GATEWAY}CLOUD_ID; your site's /_edge/tenant_info "
    "shows that id."
)
_ONLY_PUBLIC = (
    "Only spaces open to anonymous visitors are read, unless the source is marked internal "
    "and CONFLUENCE_EMAIL and CONFLUENCE_API_TOKEN are set."
)


class ConfluenceSource(HelpCenter):
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        has_login = bool(self.login.user and self.login.secret)
        with ExitStack() as apis:
            account = Api("Confluence", self.base, self.limits, _CHECK_LOGIN)
            apis.callback(account.close)
            if has_login:
                account.client.authorize(basic(self.login.user, self.login.secret))
            site = _site_behind(account) if _GATEWAY in self.base else self.base
            visitor = Api("Confluence", site, self.limits, _ONLY_PUBLIC)
            apis.callback(visitor.close)
            missing, failure = set(known), None
            try:
                for item in self._spaces(account if self.spec.internal else visitor, account, site):
                    missing.discard(getattr(item, "id", ""))
                    yield item
            except SourceError as error:
                failure = error
            if has_login and not self.spec.internal:
                yield from _turned_private(visitor, account, sorted(missing))
            if failure:
                raise failure

    def _spaces(self, api: Api, account: Api, site: str) -> Iterator[Listed]:
        keys = self.spec.spaces
        query = urlencode({"keys": ",".join(keys)} if keys else {"status": "current"})
        spaces = list(api.listing(f"{_ROOT}/spaces?{query}", "results", _next_page))
        advice = _CHECK_LOGIN if self.spec.internal else _ONLY_PUBLIC
        if not spaces:
            raise SourceError(
                f"Confluence shows no space {' or '.join(keys) or 'at all'}. {advice}"
            )
        for key in sorted(set(keys) - {space.get("key") for space in spaces}):
            yield Incomplete(f"Confluence shows no space {key}. {advice}")
        restrictions = None if self.spec.internal else _Restrictions(account)
        for space in spaces:
            if keys or space.get("type") != "personal":
                yield from carrying_on(self._pages(api, site, str(space["id"]), restrictions))

    def _pages(
        self, api: Api, site: str, space: str, restrictions: "_Restrictions | None"
    ) -> Iterator[Listed]:
        path = f"{_ROOT}/spaces/{quote(space)}/pages?status=current&body-format=storage&limit=100"
        for page in api.listing(path, "results", _next_page):
            article = Article(
                id=str(page["id"]),
                title=text(page.get("title")),
                html=storage_to_html(text(part(page, "body", "storage").get("value"))),
                url=f"{site}/wiki{text(part(page, '_links').get('webui'))}",
                is_draft=page.get("status") != "current",
            )
            try:
                yield replace(article, restriction=restrictions.of(page) if restrictions else "")
            except ApiError as error:
                if error.status == 401:
                    raise
                yield Failed(article.id, f"its restrictions cannot be read: {error}")


class _Restrictions:
    """A second check beside the anonymous listing. Pages inherit their ancestors' restrictions.

    An ancestor that is a folder, a draft or in the trash may not answer. It is passed over: had it
    a restriction that shuts the account out, the page itself would not answer either.
    """

    def __init__(self, api: Api) -> None:
        self._api = api
        self._parents: dict[str, str] = {}
        self._is_restricted: dict[str, bool | None] = {}

    def of(self, page: Json) -> str:
        self._parents[str(page["id"])] = str(page.get("parentId") or "")
        at, visited = str(page["id"]), set()
        while at and at not in visited:
            visited.add(at)
            if at not in self._is_restricted:
                self._is_restricted[at] = self._fetch(at)
            if self._is_restricted[at]:
                return "restricted to some users or groups"
            at = self._parents.get(at, "")
        return "its visibility is unknown" if self._is_restricted[str(page["id"])] is None else ""

    def _fetch(self, page_id: str) -> bool | None:
        path = f"/wiki/rest/api/content/{quote(page_id)}/restriction/byOperation/read"
        silent = (404,) if page_id in self._parents else (403, 404)
        reply = self._api.optional(f"{path}?expand=restrictions.user,restrictions.group", silent)
        allowed = [part(reply, "restrictions", kind).get("results") for kind in ("user", "group")]
        return any(allowed) or (False if allowed == [[], []] else None)


def _site_behind(gateway: Api) -> str:
    """Readers and anonymous visitors cannot use the gateway that scoped tokens need."""
    base = text(part(gateway.object(f"{_ROOT}/spaces?limit=1"), "_links").get("base"))
    if not web_url(base):
        raise SourceError(f"{gateway.base} did not say which Confluence site it stands for.")
    return base.removesuffix("/wiki")


def _next_page(page: Json, reply: Reply) -> str:
    """The link starts at `/wiki`, whatever comes before that in the source's address."""
    following = text(part(page, "_links").get("next"))
    return following if following.startswith("/wiki/") else link(reply, following)


def _turned_private(visitor: Api, account: Api, missing: list[str]) -> Iterator[Private]:
    """A page that the account still sees, and a visitor no longer does, was not deleted."""
    for page_id in missing:
        try:
            if not _sees(visitor, page_id) and _sees(account, page_id):
                yield Private(page_id, "no longer open to anonymous visitors")
        except ApiError:
            return


def _sees(api: Api, page_id: str) -> bool:
    page = api.optional(f"{_ROOT}/pages/{quote(page_id)}")
    return bool(page) and page.get("status") != "trashed"
