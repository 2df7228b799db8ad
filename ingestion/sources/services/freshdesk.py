"""Freshdesk Solutions, where privacy is set on folders."""

from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any
from urllib.parse import quote

from yarl import URL

from ingestion.sources.base import Incomplete, SourceError
from ingestion.sources.http import Reply
from ingestion.sources.services.api import Api, ApiError, Json, basic, link
from ingestion.sources.services.articles import Article, HelpCenter, Listed, carrying_on, text

PAGE_SIZE = 100
MAX_FOLDER_DEPTH = 20
_FOR_EVERYONE = 1
_PUBLISHED = 2
_ADVICE = "Set FRESHDESK_API_KEY to the key of an agent who may read solution articles."
_CUSTOM_DOMAIN = (
    "Freshdesk's API does not answer on a custom domain: give "
    "freshdesk:https://NAME.freshdesk.com, and the portal's address as the base URL."
)


class FreshdeskSource(HelpCenter):
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        if not self.login.token:
            raise SourceError(f"Freshdesk needs a credential. {_ADVICE}")
        with closing(Api("Freshdesk", self.base, self.limits, _ADVICE)) as api:
            api.client.authorize(basic(self.login.token, "X"))
            try:
                walk = _Walk(api, self.spec.base_url or api.base, _languages(api, known))
                categories = list(walk.items("categories"))
            except ApiError as error:
                if error.is_passing or (URL(api.base).host or "").endswith(".freshdesk.com"):
                    raise
                raise SourceError(f"{error} {_CUSTOM_DOMAIN}") from None
            for category in categories:
                restriction = "in no portal" if category.get("visible_in_portals") == [] else ""
                path = f"categories/{category['id']}/folders"
                yield from carrying_on(walk.folders(path, restriction, depth=1))


class _Walk:
    def __init__(self, api: Api, portal: str, languages: list[str]) -> None:
        self._api = api
        self._portal = portal.rstrip("/")
        self._primary, *self._translations = languages

    def items(self, path: str) -> Iterator[Json]:
        return self._api.listing(f"/api/v2/solutions/{path}?per_page={PAGE_SIZE}", "", _next_page)

    def folders(self, path: str, inherited: str, depth: int) -> Iterator[Listed]:
        if depth > MAX_FOLDER_DEPTH:
            yield Incomplete(f"Freshdesk's folders are nested over {MAX_FOLDER_DEPTH} deep.")
            return
        for folder in self.items(path):
            is_open = folder.get("visibility") == _FOR_EVERYONE
            restriction = inherited or ("" if is_open else "in a folder that is not for everyone")
            for language in (self._primary, *self._translations):
                yield from carrying_on(self._articles(folder, language, restriction))
            if folder.get("sub_folders_count"):
                yield from self.folders(
                    f"folders/{folder['id']}/subfolders", restriction, depth + 1
                )

    def _articles(self, folder: Json, language: str, restriction: str) -> Iterator[Article]:
        suffix = "" if language == self._primary else f"/{quote(language, safe='')}"
        try:
            for item in self.items(f"folders/{folder['id']}/articles{suffix}"):
                yield Article(
                    id=f"{item['id']}/{language}",
                    title=text(item.get("title")),
                    html=text(item.get("description")),
                    url=f"{self._portal}{suffix}/support/solutions/articles/{item['id']}",
                    is_draft=item.get("status") != _PUBLISHED,
                    restriction=restriction,
                )
        except ApiError as error:
            if not (suffix and error.status == 404):  # The folder has no such translation.
                raise


def _languages(api: Api, known: Collection[str]) -> list[str]:
    """The primary language, then the others that the portal shows."""
    # Not every agent may read them; but guessing must not rename the articles already indexed.
    may_guess = all(key.endswith("/en") for key in known)
    settings = api.optional("/api/v2/settings/helpdesk", (403, 404) if may_guess else ())
    others = settings.get("portal_languages")
    languages = [
        settings.get("primary_language") or "en",
        *(others if isinstance(others, list) else []),
    ]
    return list(dict.fromkeys(map(str, languages)))


def _next_page(items: Any, reply: Reply) -> str:
    if reply.next_link or len(items) < PAGE_SIZE:
        return link(reply, reply.next_link)
    url = URL(reply.url)
    return str(url.update_query(page=int(url.query.get("page", 1)) + 1))
