"""Fetching and reading one address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from ingestion.formats.content import Content, Unreadable, fingerprint, links_from
from ingestion.formats.html.page import Page
from ingestion.formats.reader import FORMATS, HTML, guarded, read_file
from ingestion.sources.addresses import title_from
from ingestion.sources.base import Document, Failed, Finding, Gone, Skipped, Unchanged
from ingestion.sources.findings import findings_of, unreadable
from ingestion.sources.http import Client, FetchError, Reply, TooLarge
from ingestion.sources.web.site import Site
from ingestion.sources.web.version import PageVersion

NOTICE_CHARACTERS = 1000

_SUFFIX_OF_TYPE = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
}
_LINK_OR_HEADING = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)|^#+ .*|^\s*\d+\.", re.M)
_ADDRESSES = re.compile(r"\]\(([^()\s]*)\)")


@dataclass(slots=True)
class Visit:
    url: str
    findings: list[Finding] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    wording: str = ""
    """Set when the page is a document."""
    canonical: str = ""
    moved_to: str = ""
    is_permanent: bool = False
    is_missing: bool = False
    is_outage: bool = False
    may_be_notice: bool = False
    """A known page now shows another, short text."""


@dataclass(frozen=True, slots=True)
class Visitor:
    """Threads may share it."""

    client: Client
    site: Site
    known: Mapping[str, str]
    wants_links: bool
    obeys_noindex: bool

    def visit(self, url: str, reply: Reply | None = None) -> Visit:
        """`reply` is the page, if it has been fetched already."""
        visit = Visit(url)
        last = PageVersion.unpack(self.known.get(url, ""))
        conditions = last.conditions if last.reader == self._reader else {}
        try:
            reply = reply or self.client.fetch(url, conditions)
            if reply.status == 304 and conditions:
                visit.findings, visit.wording = [Unchanged(url)], last.wording
                visit.links = [self.site.origin + path for path in last.links.split()]
            elif reply.status == 200:
                self._read(visit, reply)
            else:
                self._not_a_page(visit, reply)
        except (Unreadable, TooLarge) as error:
            visit.findings = [unreadable(url, str(error), self.known)]
        except FetchError as error:
            visit.findings, visit.is_outage = [Failed(url, str(error))], True
        return visit

    @property
    def _reader(self) -> str:
        spec = self.site.spec
        options = (
            self.wants_links,
            self.obeys_noindex,
            spec.include,
            spec.exclude,
            self.site.folders,
        )
        return fingerprint(repr(options))

    def _not_a_page(self, visit: Visit, reply: Reply) -> None:
        url = visit.url
        if reply.redirect:
            visit.moved_to, visit.is_permanent = reply.redirect, reply.status in (301, 308)
        elif reply.status in (404, 410):
            visit.is_missing = True
            visit.findings = [Gone(url) if url in self.known else Skipped(url, reply.problem)]
        elif reply.is_temporary_failure:
            visit.findings, visit.is_outage = [Failed(url, reply.problem)], True
        else:
            wall = "login page or no access: " if reply.status in (401, 403) else ""
            raise Unreadable(wall + reply.problem)

    def _read(self, visit: Visit, reply: Reply) -> None:
        url, suffix = visit.url, _format(reply)
        robots = reply.headers.get("x-robots-tag", "").lower()
        if suffix in HTML:
            page = parse_page(reply)
            robots += page.robots
            if page.forwards_to and page.forwards_to != url:
                visit.moved_to, visit.is_permanent = page.forwards_to, True
                return
            visit.canonical = self.site.address(page.canonical)
            if self.wants_links:
                visit.links = list(dict.fromkeys(filter(None, map(self.site.address, page.links))))
            content = guarded(page.content)
        else:
            content = read_file(suffix, reply.body, links_from(url), reply.charset)
        if reason := self._reason_to_drop(url, content, robots):
            visit.findings = [Skipped(url, reason, drop=True)]
        else:
            self._document(visit, reply, content)

    def _reason_to_drop(self, url: str, content: Content, robots: str) -> str:
        if self.obeys_noindex and "noindex" in robots:
            return "marked noindex"
        if self._is_contents_page(content.text):
            return "only links to other pages"
        return self.site.left_out(url)

    def _is_contents_page(self, text: str) -> bool:
        """A list of links to other sites, such as integrations, says what no other page does."""
        if "](" not in text or re.search(r"\w", _LINK_OR_HEADING.sub("", text)):
            return False
        targets = _ADDRESSES.findall(text)
        return 2 * sum(bool(self.site.address(url)) for url in targets) > len(targets)

    def _document(self, visit: Visit, reply: Reply, content: Content) -> None:
        url = visit.url
        wording = fingerprint(content.title, _ADDRESSES.sub("", content.text))
        # A page that names another as canonical is judged afresh each time.
        validators: Mapping[str, str] = reply.headers if visit.canonical in ("", url) else {}
        version = PageVersion(
            reader=self._reader,
            content=fingerprint(content.title, content.text, content.withheld),
            wording=wording,
            etag=validators.get("etag", ""),
            modified=validators.get("last-modified", ""),
            links=" ".join(sorted(link.removeprefix(self.site.origin) for link in visit.links)),
        )
        title = title_from(unquote(urlsplit(url).path).rstrip("/"))
        visit.findings = list(findings_of(url, content, title, url, version.pack()))
        if isinstance(visit.findings[-1], Document):
            visit.wording = wording
            if url in self.known and len(content.text) < NOTICE_CHARACTERS:
                visit.may_be_notice = wording != PageVersion.unpack(self.known[url]).wording
            if version.pack() == self.known.get(url):
                visit.findings = [Unchanged(url)]


def parse_page(reply: Reply) -> Page:
    try:
        return Page(reply.body, reply.url, reply.charset)
    except UnicodeError:
        raise Unreadable("not text") from None


def _format(reply: Reply) -> str:
    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    suffix = PurePosixPath(urlsplit(reply.url).path).suffix.lower()
    if kind in _SUFFIX_OF_TYPE:
        return _SUFFIX_OF_TYPE[kind]
    if suffix in FORMATS:
        return suffix
    if reply.body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return ".html"
    if kind == "text/plain":
        return ".txt"
    raise Unreadable(f"not a supported format ({kind or 'no type given'})")
