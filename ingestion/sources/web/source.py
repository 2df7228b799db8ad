"""A website as a source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace

from ingestion.formats.content import NeedsJavaScript, Unreadable
from ingestion.formats.reader import guarded
from ingestion.sources.base import (
    Document,
    Failed,
    Finding,
    Skipped,
    SourceError,
    SourceSpec,
    Unchanged,
)
from ingestion.sources.http import Client, FetchError, LeavesOrigin, Reply
from ingestion.sources.limits import Limits
from ingestion.sources.origin import origin_of, same_site
from ingestion.sources.services.api import Login
from ingestion.sources.services.zendesk import ARTICLE_ID, ZendeskSource
from ingestion.sources.web.crawl import Crawl
from ingestion.sources.web.listing import Lister, is_listing, names_listing
from ingestion.sources.web.site import Site, folder_of, read_robots
from ingestion.sources.web.visit import Visitor, parse_page

_ZENDESK_ADDRESS = re.compile(r"https?://[^/]*(?:\.zendesk\.com(?:/|$)|/hc(?:/|$))")


class WebsiteSource:
    def __init__(self, spec: SourceSpec, limits: Limits) -> None:
        self._spec = spec
        self._limits = limits
        as_api = replace(spec, location=f"zendesk:{origin_of(spec.location)}")
        self._zendesk = ZendeskSource(as_api, limits, Login())

    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        # What is indexed decides, so that an outage cannot switch the way a site is read.
        was_zendesk = bool(known) and all(map(ARTICLE_ID.fullmatch, known))
        looks_zendesk = _ZENDESK_ADDRESS.match(self._spec.location)
        if was_zendesk or (not known and looks_zendesk and self._zendesk.answers()):
            yield from self._zendesk.read(known, only)
        elif only is None or same_site(only, self._spec.location):
            with closing(Client(self._spec.location, self._limits)) as client:
                site, start = self._open(client)
                may_be_zendesk = not known and not looks_zendesk and _shows_zendesk(start)
                if may_be_zendesk and self._zendesk.answers():
                    yield from self._zendesk.read(known, only)
                elif only is None:
                    yield from self._whole_site(client, site, start, known)
                else:
                    yield from self._one_page(client, site, start, known, only)

    def _open(self, client: Client) -> tuple[Site, Reply | None]:
        """Fetches the given address, to learn where the site really lives."""
        url = self._spec.location
        site = Site(self._spec, origin_of(url), (folder_of(url),), read_robots(client, url))
        start = self._start(client, site)
        if names_listing(url) or (start and is_listing(start)):
            site = replace(site, folders=("/",))
        elif start and start.status == 200 and not site.contains(start.url) and not _is_wall(start):
            site = replace(site, folders=(*site.folders, folder_of(start.url)))
        if start and origin_of(start.url) != site.origin:
            site = replace(site, origin=origin_of(start.url), robots=read_robots(client, start.url))
        return site, start

    def _start(self, client: Client, site: Site) -> Reply | None:
        url = self._spec.location
        try:
            return (
                client.follow(url, site.allows) if site.allows(url) or names_listing(url) else None
            )
        except LeavesOrigin as error:
            raise SourceError(
                f"{url} {error}. If the site has moved, give its new address; "
                "a site behind a login cannot be read."
            ) from None
        except FetchError:
            return None  # The crawl tries again and reports it; a sitemap may still answer.

    def _whole_site(
        self, client: Client, site: Site, start: Reply | None, known: Mapping[str, str]
    ) -> Iterator[Finding]:
        url, lister = self._spec.location, Lister(client, site)
        is_given = names_listing(url) or bool(start and is_listing(start))
        listing = lister.given(url, start) if is_given else lister.discover()
        yield from listing.notes
        crawls = not is_given and not lister.has_pages
        crawl = Crawl(Visitor(client, site, known, crawls, self._obeys_noindex(start)), start)
        crawl.add([url, *listing.urls] if crawls else listing.urls)
        first_problem, has_documents = "", False
        for finding in _everything(crawl, () if listing.is_exhaustive else sorted(known)):
            has_documents = has_documents or isinstance(finding, Document | Unchanged)
            if isinstance(finding, Skipped | Failed) and not first_problem:
                first_problem = f"{finding.id}: {finding.reason}"
            yield finding
        if not has_documents:
            raise SourceError(
                f"No page could be read at {url} ({first_problem or 'none is listed'})."
            )

    def _one_page(
        self, client: Client, site: Site, start: Reply | None, known: Mapping[str, str], only: str
    ) -> Iterator[Finding]:
        address = site.address(only)
        other_spelling = address.rstrip("/") if address.endswith("/") else f"{address}/"
        if site.contains(address):
            crawl = Crawl(Visitor(client, site, known, False, self._obeys_noindex(start)))
            yield from _everything(crawl, [other_spelling if other_spelling in known else address])

    def _obeys_noindex(self, start: Reply | None) -> bool:
        """With `noindex` on its front page, a site hides from search engines, not its owner."""
        with suppress(Unreadable):
            if start and start.status == 200 and not is_listing(start) and not _is_wall(start):
                said = start.headers.get("x-robots-tag", "").lower() + parse_page(start).robots
                return "noindex" not in said and not self._spec.internal
        return not self._spec.internal


def _everything(crawl: Crawl, afterwards: Iterable[str]) -> Iterator[Finding]:
    """A page that nothing links to tonight is asked for by name: not seen is not deleted."""
    yield from crawl.run()
    crawl.add(afterwards)
    yield from crawl.run()
    yield from crawl.finish()


def _is_wall(reply: Reply) -> bool:
    try:
        guarded(parse_page(reply).content)
    except Unreadable as error:
        return not isinstance(error, NeedsJavaScript)
    return False


def _shows_zendesk(start: Reply | None) -> bool:
    if start is None:
        return False
    has_theme = b"zdassets.com/hc/" in start.body or b"/hc/theming_assets/" in start.body
    return has_theme or bool(_ZENDESK_ADDRESS.match(start.redirect or start.url))
