"""Confluence Cloud.

No field says that a page is public: an unrestricted page may still be in a staff-only space. So
unless the source is internal, pages are listed anonymously, and Confluence itself decides.
"""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urlencode

from ingestion.formats.confluence import storage_to_html
from ingestion.sources.base import Failed, Incomplete, Private, SourceError, SourceSpec
from ingestion.sources.http import Reply
from ingestion.sources.limits import Limits
from ingestion.sources.services.api import NOT_FOR_US, Api, ApiError, Json, basic, link, part
from ingestion.sources.services.articles import Article, HelpCenter, Listed, carrying_on, text

_ROOT = "/wiki/api/v2"
_CHECK_LOGIN = "Check CONFLUENCE_EMAIL and CONFLUENCE_API_TOKEN."
_ONLY_PUBLIC = (
    "Only spaces open to anonymous visitors are read, unless the source is marked internal "
    "and CONFLUENCE_EMAIL and CONFLUENCE_API_TOKEN are set."
)


@dataclass(frozen=True, slots=True)
class ConfluenceLogin:
    email: str = ""
    token: str = field(default="", repr=False)


class ConfluenceSource(HelpCenter):
    def __init__(self, spec: SourceSpec, limits: Limits, login: ConfluenceLogin) -> None:
        super().__init__(spec, limits)
        self._login = login

    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        has_login = bool(self._login.email and self._login.token)
        with (
            closing(Api("Confluence", self.base, self.limits, _ONLY_PUBLIC)) as visitor,
            closing(Api("Confluence", self.base, self.limits, _CHECK_LOGIN)) as account,
        ):
            if has_login:
                account.client.authorize(basic(self._login.email, self._login.token))
            missing, failure = set(known), None
            try:
                for item in self._spaces(account if self.spec.internal else visitor, account):
                    missing.discard(getattr(item, "id", ""))
                    yield item
            except SourceError as error:
                failure = error
            if has_login and not self.spec.internal:
                yield from _turned_private(visitor, account, sorted(missing))
            if failure:
                raise failure

    def _spaces(self, api: Api, account: Api) -> Iterator[Listed]:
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
                yield from carrying_on(self._pages(api, str(space["id"]), restrictions))

    def _pages(
        self, api: Api, space: str, restrictions: "_Restrictions | None"
    ) -> Iterator[Listed]:
        path = f"{_ROOT}/spaces/{quote(space)}/pages?status=current&body-format=storage&limit=100"
        for page in api.listing(path, "results", _next_page):
            article = Article(
                id=str(page["id"]),
                title=text(page.get("title")),
                html=storage_to_html(text(part(page, "body", "storage").get("value"))),
                url=f"{self.base}/wiki{text(part(page, '_links').get('webui'))}",
                is_draft=page.get("status") != "current",
            )
            try:
                yield replace(article, restriction=restrictions.of(page) if restrictions else "")
            except ApiError as error:
                if error.status == 401:
                    raise
                yield Failed(article.id, f"its restrictions cannot be read: {error}")


class _Restrictions:
    """A second check beside the anonymous listing. Pages inherit their ancestors' restrictions."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._parents: dict[str, str] = {}
        self._own: dict[str, str] = {}

    def of(self, page: Json) -> str:
        self._parents[str(page["id"])] = str(page.get("parentId") or "")
        at, visited = str(page["id"]), set()
        while at and at not in visited:
            visited.add(at)
            if at not in self._own:
                self._own[at] = self._fetch(at)
            if self._own[at]:
                return self._own[at]
            at = self._parents.get(at, "")
        return ""

    def _fetch(self, page_id: str) -> str:
        path = f"/wiki/rest/api/content/{quote(page_id)}/restriction/byOperation/read"
        try:
            reply = self._api.object(f"{path}?expand=restrictions.user,restrictions.group")
        except ApiError as error:
            if error.status != 404:
                raise
            reply = {}
        allowed = [part(reply, "restrictions", kind).get("results") for kind in ("user", "group")]
        if any(allowed):
            return "restricted to some users or groups"
        return "" if allowed == [[], []] else "its visibility is unknown"


def _next_page(page: Json, reply: Reply) -> str:
    return link(reply, part(page, "_links").get("next"))


def _turned_private(visitor: Api, account: Api, missing: list[str]) -> Iterator[Private]:
    """A page that the account still sees, and a visitor no longer does, was not deleted."""
    for page_id in missing:
        try:
            if not _sees(visitor, page_id) and _sees(account, page_id):
                yield Private(page_id, "no longer open to anonymous visitors")
        except ApiError:
            return


def _sees(api: Api, page_id: str) -> bool:
    try:
        return api.object(f"{_ROOT}/pages/{quote(page_id)}").get("status") != "trashed"
    except ApiError as error:
        if error.status in NOT_FOR_US:
            return False
        raise
