"""Where a site generator publishes a folder's files."""

import posixpath
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from ingestion.formats.content import Resolver, links_from
from ingestion.formats.reader import MARKDOWN, TYPESET
from ingestion.formats.site import Site

_INDEX_PAGES = ("index", "_index", "readme")
_ANTORA_PAGES = re.compile(r"^(?:.*/)?modules/(?:ROOT/|([^/]+/))pages/")
_FILE_BROWSER = re.compile(r"/(?:blob|tree)/[^/]+")


def published_url(base_url: str, path: str, slug: str = "") -> str:
    if not base_url:
        return ""
    file = PurePosixPath(path)
    if not is_file_browser(base_url):
        if slug:
            path = posixpath.normpath(posixpath.join("/", file.parent, slug))
            path += "/" if slug.endswith("/") else ""
        elif file.stem.lower() in _INDEX_PAGES and file.suffix.lower() in (*MARKDOWN, ".html"):
            path = path.removesuffix(file.name)
        elif file.suffix.lower() in MARKDOWN:
            path = path.removesuffix(file.suffix)
        elif file.suffix.lower() in TYPESET:
            path = _ANTORA_PAGES.sub(r"\1", path.removesuffix(file.suffix)) + ".html"
    return f"{base_url.rstrip('/')}/{quote(path.lstrip('/'))}"


def is_file_browser(base_url: str) -> bool:
    return bool(_FILE_BROWSER.search(urlsplit(base_url).path))


def files_for(path: str) -> list[str]:
    """The files that a link to this path may mean."""
    if path.lower().endswith(MARKDOWN + TYPESET):
        return [path]
    stem = path.removesuffix(".html").strip("/")
    indexes = ("index.md", "index.mdx", "_index.md", "README.md")
    return [f"{stem}.md", f"{stem}.mdx", *(posixpath.join(stem, name) for name in indexes)]


def links_in_file(
    base_url: str, path: str, url: str, site: Site, address_of: Callable[[str], str]
) -> Resolver:
    """A link that names one of the source's files leads to that file's page.

    `url` is this page's address, and `address_of` gives that of a path, if a page is there.
    """
    folders = [posixpath.dirname(path)]
    if site.make.pages_are_folders and PurePosixPath(path).stem.lower() not in _INDEX_PAGES:
        folders.insert(0, posixpath.splitext(path)[0])
        browse = links_from(url and f"{url.rstrip('/')}/")
    else:
        browse = links_from(url)
    absolute, top = links_from(url), site.inside(site.pages)
    base_path = urlsplit(base_url).path.rstrip("/")

    def resolve(target: str) -> str:
        name, rest = re.split(r"(?=[?#])|\Z", target.strip(), maxsplit=1)
        if not base_url or not name or re.match(r"[\w+.-]+:|//", name):
            return absolute(target)
        is_file, from_root = name.lower().endswith(MARKDOWN + TYPESET), name.startswith("/")
        if from_root and not is_file and f"{name}/".startswith(f"{base_path}/"):
            return absolute(target)
        starts = [top] if from_root else [folders[-1], top] if is_file else folders
        paths = [
            posixpath.normpath(posixpath.join("/", s, unquote(name).lstrip("/"))) for s in starts
        ]
        if found := next(filter(None, map(address_of, paths)), ""):
            return absolute(found + rest)
        if is_file:
            # A file browser shows the whole repository, so a link may leave the source's folder.
            return absolute(
                target
                if is_file_browser(base_url) and not from_root
                else published_url(base_url, site.address(paths[0][1:])) + rest
            )
        if from_root and site.make.prefixes_root_links:
            return absolute(base_url.rstrip("/") + name + rest)
        return browse(target)

    return resolve


def title_from(path: str) -> str:
    file = PurePosixPath(path)
    name = file.parent.name if file.stem.lower() in _INDEX_PAGES and file.parent.name else file.stem
    words = " ".join(re.split(r"[\s_-]+", name)).strip()
    return words.upper() if words.lower() == "faq" else words[:1].upper() + words[1:]
