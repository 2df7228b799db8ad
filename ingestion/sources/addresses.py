"""Where a site generator publishes a folder's files."""

import posixpath
import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from ingestion.formats.content import Resolver, links_from
from ingestion.formats.reader import MARKDOWN

_INDEX_PAGES = ("index", "_index", "readme")
_FILE_BROWSER = re.compile(r"/(?:blob|tree)/[^/]+")


def published_url(base_url: str, path: str, slug: str = "") -> str:
    if not base_url:
        return ""
    file = PurePosixPath(path)
    if not _FILE_BROWSER.search(urlsplit(base_url).path):
        if slug:
            path = posixpath.normpath(posixpath.join("/", file.parent, slug))
            path += "/" if slug.endswith("/") else ""
        elif file.stem.lower() in _INDEX_PAGES and file.suffix.lower() in (*MARKDOWN, ".html"):
            path = path.removesuffix(file.name)
        elif file.suffix.lower() in MARKDOWN:
            path = path.removesuffix(file.suffix)
    return f"{base_url.rstrip('/')}/{quote(path.lstrip('/'))}"


def links_in_file(base_url: str, path: str) -> Resolver:
    """A relative link names a file beside this one, so it leads to that file's page."""
    from_page = links_from(published_url(base_url, path))

    def resolve(target: str) -> str:
        name, mark, anchor = target.strip().partition("#")
        if not base_url or not name.lower().endswith(MARKDOWN) or re.match(r"[\w+.-]+:|//", name):
            return from_page(target)
        linked = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), unquote(name)))
        return from_page(published_url(base_url, linked.lstrip("/")) + mark + anchor)

    return resolve


def title_from(path: str) -> str:
    file = PurePosixPath(path)
    name = file.parent.name if file.stem.lower() in _INDEX_PAGES and file.parent.name else file.stem
    words = " ".join(re.split(r"[\s_-]+", name)).strip()
    return words.upper() if words.lower() == "faq" else words[:1].upper() + words[1:]
