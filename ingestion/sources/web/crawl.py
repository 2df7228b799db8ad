"""Visiting a site's addresses in order, a few at a time, and settling which is which."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from urllib.parse import urlsplit

from ingestion.sources.base import Document, Failed, Finding, Gone, Incomplete, Skipped, SourceError
from ingestion.sources.findings import unreadable
from ingestion.sources.http import MAX_REDIRECTS, USER_AGENT, LeavesOrigin, Reply
from ingestion.sources.web.visit import Visit, Visitor

MAX_LINK_DEPTH = 200
MAX_OUTAGES_IN_A_ROW = 20
MAX_CRAWL_DELAY_SECONDS = 30
MAX_REFUSALS_LISTED = 1000

_LOGIN_PATH = re.compile(
    r"/(?:(?:log|sign)[-_]?(?:in|on)|sso|saml|o?auth\d?|authorize|access)\b(?!-)", re.I
)


class Crawl:
    def __init__(self, visitor: Visitor, fetched: Reply | None = None) -> None:
        self._visitor = visitor
        self._site = visitor.site
        self._known = visitor.known
        self._limits = visitor.client.limits
        self._fetched = {self._site.address(fetched.url): fetched} if fetched else {}
        self._queue: deque[tuple[str, int, int]] = deque()
        """Each address, with the links and the redirects that led to it."""
        self._met: set[str] = set()
        self._refused: dict[str, str] = {}
        self._done: dict[str, Visit] = {}
        self._waiting: list[Visit] = []
        """Redirects, copies and possible notices, whose fate depends on other pages."""
        self._by_wording: dict[str, str] = {}
        self._outages = 0
        self._cut_short = ""

    def add(self, urls: Iterable[str], depth: int = 0, redirects: int = 0) -> None:
        for url in urls:
            address = self._site.address(url)
            if (address or url) in self._met:
                continue
            self._met.add(address or url)
            is_listed = not self._visitor.wants_links
            if reason := self._site.refusal(address, is_listed) if address else "on another site":
                self._refused[address or url] = reason
            elif depth > MAX_LINK_DEPTH:
                self._cut_short = f"some pages are over {MAX_LINK_DEPTH} links deep"
            else:
                self._queue.append((address, depth, redirects))

    def run(self) -> Iterator[Finding]:
        """Visits what has been added. The order is fixed, so that ids do not change by chance."""
        delay = min(self._site.robots.crawl_delay(USER_AGENT) or 0, MAX_CRAWL_DELAY_SECONDS)
        width = 1 if delay else self._limits.connections
        running: deque[tuple[Future[Visit], int, int]] = deque()
        with ThreadPoolExecutor(width, "crawl") as pool:
            while self._queue or running:
                while self._queue and len(running) < width and self._may_fetch(len(running)):
                    if delay:
                        self._limits.sleep(delay)
                    url, depth, redirects = self._queue.popleft()
                    visit = pool.submit(self._visitor.visit, url, self._fetched.pop(url, None))
                    running.append((visit, depth, redirects))
                if running:
                    visit, depth, redirects = running.popleft()
                    yield from self._take(visit.result(), depth, redirects)

    def finish(self) -> Iterator[Finding]:
        # Pages that all turn into one short text are behind a wall, whatever its words.
        notices = Counter(visit.wording for visit in self._waiting if visit.may_be_notice)
        for visit in self._waiting:
            if visit.moved_to:
                yield from self._redirected(visit)
            elif visit.may_be_notice and notices[visit.wording] > 1:
                yield Failed(visit.url, "the same short text as other pages, like an error page")
            else:
                yield from self._copy(visit) if self._names_another(visit) else self._settle(visit)
        unlisted = 0
        for count, (url, reason) in enumerate(self._refused.items()):
            is_ours = self._site.address(url) and self._site.contains(url)
            if url in self._known and is_ours and not self._site.allows(url):
                # A staging robots.txt that goes live by mistake must not empty the index.
                yield Failed(url, reason)
            elif count < MAX_REFUSALS_LISTED or url in self._known:
                yield Skipped(url, reason, drop=True)
            else:
                unlisted += 1
        if unlisted:
            yield Skipped(
                f"{unlisted:,} more addresses", "not fetched, for reasons like those above"
            )
        if self._cut_short:
            yield Incomplete(self._cut_short)

    def _may_fetch(self, running: int) -> bool:
        if len(self._done) + running < self._limits.pages:
            return True
        self._cut_short = f"stopped at {self._limits.pages:,} addresses; raise CITEDESK_MAX_PAGES"
        self._queue.clear()
        return False

    def _take(self, visit: Visit, depth: int, redirects: int) -> Iterator[Finding]:
        self._outages = self._outages + 1 if visit.is_outage else 0
        self.add(visit.links, depth + 1)
        if visit.moved_to:
            is_ours = self._site.address(visit.moved_to)
            if redirects < MAX_REDIRECTS and is_ours and not _is_login(visit):
                self.add([visit.moved_to], depth, redirects + 1)
            self._waiting.append(visit)
        elif visit.wording and self._names_another(visit):
            self.add([visit.canonical], depth)
            self._waiting.append(visit)
        elif visit.may_be_notice:
            self._by_wording.setdefault(visit.wording, visit.url)
            self._waiting.append(visit)
        else:
            yield from self._settle(visit)
            visit.findings = [found for found in visit.findings if not isinstance(found, Document)]
        visit.links = []
        self._done[visit.url] = visit
        if self._outages >= MAX_OUTAGES_IN_A_ROW:
            raise SourceError(f"{self._site.origin} failed {self._outages} times in a row.")

    def _names_another(self, visit: Visit) -> bool:
        """A template that calls the home page every page's canonical is a common mistake."""
        if visit.canonical in ("", visit.url) or not self._site.contains(visit.canonical):
            return False
        path = urlsplit(visit.canonical).path
        is_home = path.rstrip("/") + "/" in ("/", *self._site.folders)
        return not is_home or path == urlsplit(visit.url).path

    def _settle(self, visit: Visit) -> list[Finding]:
        first = visit.wording and self._by_wording.setdefault(visit.wording, visit.url)
        if first in ("", visit.url):
            return visit.findings
        return [Skipped(visit.url, f"the same as {first}", drop=True)]

    def _copy(self, visit: Visit) -> list[Finding]:
        original = self._destination(visit.canonical)
        if original and original is not visit:
            is_kept = original.is_outage and original.url in self._known
            if is_kept or original.wording in self._by_wording:
                return [Skipped(visit.url, f"its canonical address is {original.url}", drop=True)]
        return self._settle(visit)

    def _redirected(self, visit: Visit) -> list[Finding]:
        url, target = visit.url, self._destination(visit.url)
        if target is None or target.moved_to:
            return [unreadable(url, self._dead_end(target or visit), self._known)]
        last = target.findings[-1] if target.findings else None
        if target.is_missing and visit.is_permanent and url in self._known:
            return [Gone(url)]
        is_respelled = target.url.rstrip("/") == url.rstrip("/")
        if is_respelled and url not in self._known:
            return []
        if target.wording and (visit.is_permanent or is_respelled):
            return [Skipped(url, f"moved to {target.url}", drop=True)]
        why = f" ({last.reason})" if isinstance(last, Skipped | Failed) else ""
        return [unreadable(url, f"redirects to {target.url}{why}", self._known)]

    def _destination(self, url: str) -> Visit | None:
        """The last visit in the chain of redirects from `url`."""
        visit = self._done.get(url)
        for _ in range(MAX_REDIRECTS):
            following = self._done.get(self._site.address(visit.moved_to)) if visit else None
            if following is None:
                break
            visit = following
        return visit

    def _dead_end(self, visit: Visit) -> str:
        address = self._site.address(visit.moved_to)
        if _is_login(visit):
            return "login page (by a redirect)"
        if not address:
            return str(LeavesOrigin(visit.moved_to))
        if address in self._refused:
            return f"redirects to {address}, which is {self._refused[address]}"
        return f"more than {MAX_REDIRECTS} redirects"


def _is_login(visit: Visit) -> bool:
    """An article about logging in may move too, but for good, and without a return address."""
    target = urlsplit(visit.moved_to)
    if target.path.rstrip("/") == urlsplit(visit.url).path.rstrip("/"):
        return False
    return bool(_LOGIN_PATH.search(target.path) and (target.query or not visit.is_permanent))
