"""The pages that a site lists itself, in sitemaps or llms.txt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote, urlsplit

from defusedxml import DefusedXmlException, ElementTree

from ingestion.sources.base import Finding, Incomplete, Skipped, SourceError
from ingestion.sources.http import Client, FetchError, LeavesOrigin, Reply, unpack
from ingestion.sources.web.site import Site
from rag.text.decoding import decode
from rag.urls import absolute

MAX_SITEMAPS = 1000
MAX_SITEMAP_DEPTH = 5
MAX_LISTED = 500_000

_GZIP = b"\x1f\x8b"
_SITEMAP_NAMES = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz")
_SITEMAP_START = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")
_LLMS_LINK = re.compile(
    r"^\s*(?:[-*+]|\d+\.) +\**\[[^\n]*?\]\(<?([^\s<>]+?)>?(?: [^)\n]*)?\)(?!\S*\))", re.M
)


@dataclass(slots=True)
class Listing:
    urls: list[str] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    is_exhaustive: bool = False
    """A page that it lacks is no longer part of the site."""


def is_sitemap(reply: Reply) -> bool:
    return reply.status == 200 and (
        reply.body.startswith(_GZIP) or bool(_SITEMAP_START.search(reply.body[:4096]))
    )


def is_listing(reply: Reply) -> bool:
    return is_sitemap(reply) or names_listing(reply.url)


def names_listing(url: str) -> bool:
    return url.partition("?")[0].lower().endswith(("/llms.txt", "/sitemap.txt", ".xml", ".xml.gz"))


class Lister:
    def __init__(self, client: Client, site: Site) -> None:
        self._client = client
        self._site = site
        self._listing = Listing()
        self._opened: set[str] = set()

    def given(self, url: str, reply: Reply | None) -> Listing:
        """The operator named this sitemap or llms.txt."""
        self._opened.add(url)
        if reply is None or reply.status != 200:
            raise SourceError(
                f"Cannot read {url}: {reply.problem if reply else 'no usable answer'}."
            )
        if urlsplit(url).path.lower().endswith("/llms.txt"):
            self._llms(reply)
        else:
            self._sitemap(reply, depth=1)
        self._listing.is_exhaustive = self.has_pages and not self._listing.notes
        return self._listing

    def discover(self) -> Listing:
        for url in self._site.robots.sitemaps:
            self._named(absolute(self._site.origin, url), depth=1)
        for reply in self._guesses(_SITEMAP_NAMES):
            if is_sitemap(reply):
                self._sitemap(reply, depth=1)
        self._listing.is_exhaustive = self.has_pages and not self._listing.notes
        # Being a selection, llms.txt is not exhaustive: it may stand in for a lost sitemap.
        for reply in self._guesses(("llms.txt",)):
            self._llms(reply)
        return self._listing

    @property
    def has_pages(self) -> bool:
        addresses = filter(None, map(self._site.address, self._listing.urls))
        return any(map(self._site.contains, addresses))

    def _guesses(self, names: tuple[str, ...]) -> Iterator[Reply]:
        """The usual places, from the source's folder up to the root, until one lists pages."""
        folder = PurePosixPath(self._site.folders[0])
        for place in (folder, *folder.parents):
            for url in (self._site.origin + quote(str(place / name)) for name in names):
                if self.has_pages:
                    return
                if reply := self._guess(url):
                    yield reply

    def _guess(self, url: str) -> Reply | None:
        if url in self._opened or not self._site.allows(url):
            return None
        self._opened.add(url)
        try:
            reply = self._client.follow(url, self._site.allows)
        except LeavesOrigin:
            return None
        except FetchError as error:
            self._broken(url, str(error))
            return None
        if reply.is_temporary_failure:
            self._broken(url, reply.problem)
        return reply if reply.status == 200 else None

    def _named(self, url: str, depth: int) -> None:
        address = self._site.address(url)
        if not address:
            self._listing.notes.append(Skipped(url, "a sitemap on another site"))
        elif address in self._opened:
            return
        elif depth > MAX_SITEMAP_DEPTH or len(self._opened) >= MAX_SITEMAPS:
            self._broken(
                url, f"over {MAX_SITEMAPS:,} sitemaps, or {MAX_SITEMAP_DEPTH} levels of them"
            )
        else:
            self._opened.add(address)
            self._open(address, depth)

    def _open(self, address: str, depth: int) -> None:
        try:
            reply = self._client.follow(address)
        except FetchError as error:
            self._broken(address, str(error))
            return
        if reply.status == 200:
            self._sitemap(reply, depth)
        elif depth == 1 and reply.status in (404, 410):
            self._listing.notes.append(Skipped(address, "named in robots.txt, but not found"))
        else:
            self._broken(address, reply.problem)

    def _sitemap(self, reply: Reply, depth: int) -> None:
        try:
            is_index, urls = _parse_sitemap(reply.body, self._client.limits.file_bytes)
        except FetchError as error:
            self._broken(reply.url, str(error))
            return
        urls = [absolute(reply.url, url) for url in urls]
        if is_index:
            for url in urls:
                self._named(url, depth + 1)
        elif len(self._listing.urls) + len(urls) > MAX_LISTED:
            self._broken(reply.url, f"the sitemaps list over {MAX_LISTED:,} addresses")
        else:
            self._listing.urls += urls

    def _llms(self, reply: Reply) -> None:
        text = reply.text
        # Some sites answer every address with their home page.
        if not text.lstrip().startswith("<"):
            lines = (line[:4000] for line in text.splitlines())
            links = (found[1] for line in lines if (found := _LLMS_LINK.match(line)))
            self._listing.urls += [absolute(reply.url, link) for link in links]

    def _broken(self, url: str, reason: str) -> None:
        self._listing.notes.append(Incomplete(f"{url}: {reason}"))


def _parse_sitemap(data: bytes, limit: int) -> tuple[bool, list[str]]:
    """Whether it is an index, and the addresses in it."""
    try:
        text = decode(unpack(data, limit) if data.startswith(_GZIP) else data).strip()
        if text.startswith("http"):
            return False, text.split()
        # An unescaped ampersand in an address is the commonest slip in a hand-made sitemap.
        root = ElementTree.fromstring(re.sub(r"&(?!#?\w+;)(?![^<]{0,2000}\]\]>)", "&amp;", text))
    except (ElementTree.ParseError, DefusedXmlException, UnicodeError):
        raise FetchError("not a readable sitemap") from None
    kind = root.tag.rpartition("}")[2]
    if kind not in ("urlset", "sitemapindex"):
        raise FetchError("not a sitemap")
    return kind == "sitemapindex", [loc.text for loc in root.iterfind("*/{*}loc") if loc.text]
