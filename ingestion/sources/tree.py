"""A folder's or a repository's files as one site, in which a page depends on other files."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from ingestion.formats.code import read_code
from ingestion.formats.content import Content, Unreadable, fingerprint
from ingestion.formats.files import Files
from ingestion.formats.reader import FORMATS, guarded, read_file
from ingestion.formats.site import Site, front_matter
from ingestion.formats.site.makes import PARTIAL_FOLDERS
from ingestion.sources import addresses
from ingestion.sources.base import Finding, Private, Skipped, SourceSpec, Unchanged
from ingestion.sources.findings import findings_of, left_out, unreadable
from rag.text.decoding import decode

CONFIGURED_FROM_ABOVE = 2
"""How many folders above the source a site's configuration is looked for."""

_NEVER_DOCUMENTS = ("node_modules", "__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")

Find = Callable[[str], tuple[str, bytes] | None]
"""A file's path once links are followed, and its bytes. Raises Unreadable."""


def is_hidden(name: str) -> bool:
    """Tools' own files, and the lock files that Office keeps beside an open document."""
    return name.startswith((".", "~$")) or name in _NEVER_DOCUMENTS


def included_in(version: str) -> list[str]:
    """The files whose text stands in the page that has this version."""
    return [need[1:] for need in _needs_of(version) if need[:1] == "+"]


def _needs_of(version: str) -> list[str]:
    """A version is a digest, then what else the page was made from: `+` and an included file,
    `?` and one that was only looked at, or `/` and the path of a link."""
    return [] if ":" in version else [unquote(need) for need in version.split(" ")[1:]]


class Tree:
    """For one listing. `find` takes whole paths, in which the source's own begin with `folder`."""

    def __init__(
        self, spec: SourceSpec, base_url: str, folder: str, find: Find, is_repository: bool = False
    ) -> None:
        """A repository's ids and patterns are whole paths."""
        self.folder = folder
        self._spec, self._base_url, self._find = spec, base_url, find
        self._is_repository, self._named_from = is_repository, folder * is_repository
        self._sites: dict[str, Site] = {}
        self._included: set[str] = set()
        self._held: list[tuple[str, str, bytes]] = []
        self._load = lru_cache(maxsize=64)(self._includable)
        self._state = cache(self._state_of)

    def page(
        self, doc_id: str, path: str, data: bytes, known: Mapping[str, str]
    ) -> Iterator[Finding]:
        """Raises Unreadable."""
        site = self._site(path)
        if site.is_partial(path):
            yield self._partial(doc_id, path, data)
        elif _partials_place(path):
            self._held.append((doc_id, path, data))
        else:
            yield from self._read(doc_id, path, data, known)

    def held_back(self, known: Mapping[str, str]) -> Iterator[Finding]:
        """The files that are named like partials, now that it is known which are included."""
        read: list[list[Finding]] = []
        for doc_id, path, data in self._held:
            try:
                read.append(list(self._read(doc_id, path, data, known)))
            except Unreadable as error:
                read.append([unreadable(doc_id, str(error), known)])
        places = set(map(_partials_place, self._included))
        for (doc_id, path, data), findings in zip(self._held, read, strict=True):
            is_partial = _partials_place(path) in places
            yield from [self._partial(doc_id, path, data)] if is_partial else findings

    def _partial(self, doc_id: str, path: str, data: bytes) -> Skipped:
        reason = "a partial, read only in the pages that include it"
        return Skipped(doc_id, reason, drop=True, version=self._version(path, data, []))

    def _read(
        self, doc_id: str, path: str, data: bytes, known: Mapping[str, str]
    ) -> Iterator[Finding]:
        site, old = self._site(path), known.get(doc_id, "")
        reason = site.why_ignored(path) or site.why_excluded(path)
        if old and not reason and old == self._version(path, data, _needs_of(old)):
            self._included.update(included_in(old))
            yield Unchanged(doc_id)
            return
        files, links = Files(path, self._load, site), dict[str, None]()
        try:
            # Even a page that is not published is read: its partials must not pass for pages.
            content = self._content(files, data, links)
        except Unreadable:
            if not reason:
                raise
        self._included.update(files.included)
        if reason:
            yield Private(doc_id, reason, self._version(path, data, []))
            return
        needs = [*("?+"[name in files.included] + name for name in files.asked), *links]
        version = self._version(path, data, needs, content.expires)
        title = addresses.title_from(doc_id)
        yield from findings_of(doc_id, content, title, self._url(path, content.slug), version)

    def _content(self, files: Files, data: bytes, links: dict[str, None]) -> Content:
        def address_of(linked: str) -> str:
            links[linked] = None
            return self._state(linked)

        path = files.page
        if (suffix := PurePosixPath(path).suffix.lower()) not in FORMATS:
            return guarded(lambda: read_code(self._named_from + path, data))
        url = self._state(f"/{path}") or self._url(path, "")
        resolve = addresses.links_in_file(self._base_url, path, url, files.site, address_of)
        return read_file(suffix, data, resolve, files=files)

    def _version(self, path: str, data: bytes, needs: list[str], expires: bool = False) -> str:
        """That of a page which expires never matches, so it is read again."""
        states = [*map(self._state, needs), *["expires"] * expires]
        digest = fingerprint(self._site(path).version, *states)
        # First comes the file's own fingerprint, by which a sync tells an edit from a new reading.
        if not self._is_repository:
            own = fingerprint(data, self._base_url)
        elif self._spec.base_url:
            own = fingerprint(data, self._base_url, path)
        else:
            files_url = self._base_url.removesuffix(f"/{quote(self.folder)}")
            own = fingerprint(data, files_url, self.folder + path)
        return " ".join([own + digest, *(quote(need, "/+?", errors="replace") for need in needs)])

    def _state_of(self, need: str) -> str:
        """A file's digest, or the address that a link leads to."""
        if need.startswith("/"):
            for path in addresses.files_for(need[1:]) if self._base_url else ():
                if (text := self._text(self.folder + path)) is not None:
                    names = self._site(path).make.address_fields
                    fields = front_matter.split(text)[0] if names else {}
                    return self._url(path, front_matter.slug(fields, names))
            return ""
        try:
            text = self._load(need[1:])
        except Unreadable as error:
            return str(error)
        return "" if text is None else fingerprint(text)

    def _url(self, path: str, slug: str) -> str:
        if not addresses.is_file_browser(self._base_url):
            path = self._site(path).address(path)
        return addresses.published_url(self._base_url, path, slug)

    def _site(self, path: str) -> Site:
        steps = (self.folder + path).split("/")[:-1]
        site = Site(self.folder)
        for depth in range(max(self.folder.count("/") - CONFIGURED_FROM_ABOVE, 0), len(steps) + 1):
            folder = "".join(f"{step}/" for step in steps[:depth])
            if folder not in self._sites:
                self._sites[folder] = site.entering(folder, self._text)
            site = self._sites[folder]
        return site

    def _text(self, whole_path: str) -> str | None:
        """None too for a file of the source that is a link to one outside."""
        with suppress(Unreadable, UnicodeError):
            found = self._find(whole_path)
            if found and found[0].startswith(self.folder) >= whole_path.startswith(self.folder):
                return decode(found[1])
        return None

    def _includable(self, path: str) -> str | None:
        if not (found := self._find(self.folder + path)):
            return None
        if not found[0].startswith(self.folder):
            raise Unreadable("a symbolic link that leads out of the folder")
        try:
            text = decode(found[1])
        except UnicodeError:
            raise Unreadable("not text") from None
        for name in (path, found[0].removeprefix(self.folder)):
            if reason := self._why_kept_back(name, text):
                raise Unreadable(f"that file is not public ({reason})")
        return text

    def _why_kept_back(self, path: str, text: str) -> str:
        site = self._site(path)
        if any(is_hidden(name) for name in path.split("/") if name != ".gitbook"):
            return "hidden"
        # A site keeps its partials out of the navigation and the build; that hides nothing.
        is_partial = site.is_partial(path) or _partials_place(path)
        spec = replace(self._spec, include=()) if is_partial else self._spec
        return (
            left_out(spec, self._named_from + path)
            or site.why_ignored(path)
            or ("" if is_partial else site.why_excluded(path))
            or site.why_hidden(site.fields_of(path, front_matter.split(text)[0]))
        )


def _partials_place(path: str) -> str:
    """The folder of partials that it seems to lie in, or itself if it is named like one."""
    *folders, name = path.split("/")
    for depth, folder in enumerate(folders, 1):
        if folder.lower().lstrip("_") in PARTIAL_FOLDERS:
            return posixpath.join(*folders[:depth])
    return path if name.startswith("_") and not name.startswith("_index.") else ""
