"""Which addresses belong to a website source, and how each is spelled."""

import posixpath
import re
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urljoin, urlsplit

from protego import Protego

from ingestion.sources.base import SourceError, SourceSpec
from ingestion.sources.findings import left_out
from ingestion.sources.http import USER_AGENT, Client, FetchError, LeavesOrigin
from ingestion.sources.origin import origin_of, same_site

MAX_URL_CHARACTERS = 2000
MAX_ROBOTS_BYTES = 2**20

_TRACKING = re.compile(
    r"(?:utm_\w+|gclid|fbclid|msclkid|_ga|_gl|mc_[ce]id|phpsessid|jsessionid)=", re.I
)
_PAGE_NAME = re.compile(r"[^/]*\.(?:html?|php|aspx?|jsp)$", re.I)
_NOT_A_DOCUMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|mp[34]|mov|webm|zip|t?gz|dmg|exe|msi|apk|css|woff2?|ttf"
    r"|rss|atom|xml|json|pptx?|xls|doc|hwpx?)$",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Site:
    spec: SourceSpec
    origin: str
    """The form of the named origin that the site itself redirects to."""
    folders: tuple[str, ...]
    """Pages lie under one of these paths, each of which ends in a slash."""
    robots: Protego

    def address(self, url: str) -> str:
        """One spelling for each page; empty for another site's."""
        if not same_site(url, self.origin):
            return ""
        parts = urlsplit(url)
        path = re.sub("(?i)%(?:2[de]|5f|7e)", lambda found: unquote(found[0]), parts.path)
        path = urlsplit(urljoin(self.origin, "/" + path.lstrip("/"))).path
        query = "&".join(
            pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)
        )
        spelled = quote(
            f"{path}?{query}" if query else path, safe="/%?&=:@!$'()*+,;[]", errors="replace"
        )
        return self.origin + re.sub(
            "%[0-9a-f]{2}", lambda found: found[0].upper(), spelled, flags=re.I
        )

    def contains(self, address: str) -> bool:
        return f"{unquote(urlsplit(address).path)}/".startswith(self.folders)

    def allows(self, url: str) -> bool:
        return bool(self.robots.can_fetch(url, USER_AGENT))

    def refusal(self, address: str, is_listed: bool) -> str:
        """Why it is not even fetched. A crawl may pass through pages that it does not include."""
        path = unquote(urlsplit(address).path)
        segments = path.strip("/").split("/")
        if not self.contains(address):
            return f"outside {self.folders[0]}"
        if not self.allows(address):
            return "forbidden by robots.txt"
        if _NOT_A_DOCUMENT.search(path):
            return "not a supported format"
        if len(address) > MAX_URL_CHARACTERS or max(map(segments.count, segments)) > 3:
            return "an address that is too long or repeats itself"
        return self.left_out(address, needs_include=is_listed)

    def left_out(self, address: str, needs_include: bool = True) -> str:
        spec = self.spec if needs_include else replace(self.spec, include=())
        path = unquote(address.removeprefix(self.origin))
        below = (path.removeprefix(folder.rstrip("/")) for folder in self.folders)
        return left_out(spec, path, path.partition("?")[0], unquote(address), *below)


def folder_of(url: str) -> str:
    """`/docs` and `/docs/intro.html` both mean everything under `/docs/`."""
    path = _PAGE_NAME.sub("", unquote(urlsplit(url).path))
    return posixpath.join(path or "/", "")


def read_robots(client: Client, url: str) -> Protego:
    """By RFC 9309, a missing file allows everything and an unreachable one forbids everything."""
    origin = origin_of(url)
    try:
        reply = client.follow(f"{origin}/robots.txt")
    except LeavesOrigin:
        return Protego.parse("")
    except FetchError as error:
        raise SourceError(f"Cannot reach {origin}: {error}.") from None
    if reply.is_temporary_failure:
        raise SourceError(
            f"{origin}/robots.txt answered {reply.problem}, so no page may be read now."
        )
    # The RFC prescribes UTF-8, and a file taken for binary must not come to allow everything.
    rules = reply.body[:MAX_ROBOTS_BYTES] if reply.status == 200 else b""
    return Protego.parse(rules.decode("utf-8-sig", "replace"))
