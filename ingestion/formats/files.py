"""How a reader reaches the other files of its source: includes, and the site's configuration."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from ingestion.formats.content import MAX_TEXT_CHARACTERS, Unreadable
from ingestion.formats.site import Site

MAX_INCLUDE_DEPTH = 8
MAX_INCLUDES = 2000
"""In one page, with those that its includes bring."""

Load = Callable[[str], str | None]
"""The text at a path below the source's root, or None. Raises Unreadable if it is kept back."""


class Files:
    """One page's view of its source. Without `load`, the page stands alone."""

    def __init__(
        self, page: str = "", load: Load = lambda _: None, site: Site | None = None
    ) -> None:
        self.page = page
        self.site = site or Site()
        self.asked: dict[str, None] = {}
        """Every path looked at, found or not: a change to any of them may change the page."""
        self.included: dict[str, None] = {}
        self._load = load
        self._open = [page]
        self._count = self._characters = 0

    @property
    def current(self) -> str:
        """The file being read: the innermost open include, or else the page."""
        return self._open[-1]

    def text(self, path: str) -> str | None:
        """For configuration. None if it is missing, outside the source or kept back."""
        try:
            return self._ask(path)
        except Unreadable:
            return None

    @contextmanager
    def include(self, target: str, *folders: str) -> Iterator[str]:
        """Gives the text of `target`, whose own includes are to be read inside the block.

        It is looked for in `folders`, or else beside the current file. A target that begins with
        `/` is looked for in each folder above the page. Raises Unreadable with the reason.
        """
        if target.startswith("/") and not folders:
            folders = folders_above(self.page)
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise Unreadable(f"the page has over {MAX_INCLUDES:,} includes")
        path, text = self._find(target, folders or (posixpath.dirname(self.current),))
        if path in self._open:
            raise Unreadable("it includes itself")
        if len(self._open) > MAX_INCLUDE_DEPTH:
            raise Unreadable(f"includes are nested over {MAX_INCLUDE_DEPTH} deep")
        if self._characters + len(text) > MAX_TEXT_CHARACTERS:
            raise Unreadable(f"the page's includes are over {MAX_TEXT_CHARACTERS:,} characters")
        self._characters += len(text)
        self.included[path] = None
        self._open.append(path)
        try:
            yield text
        finally:
            self._open.pop()

    def _find(self, target: str, folders: tuple[str, ...]) -> tuple[str, str]:
        paths = [posixpath.normpath(posixpath.join(f, target.lstrip("/"))) for f in folders]
        for path in paths:
            if (text := self._ask(path)) is not None:
                return path, text
        raise Unreadable("it lies outside the source" if _leaves(paths[0]) else "no such file")

    def _ask(self, path: str) -> str | None:
        path = posixpath.normpath(path)
        if _leaves(path) or "\0" in path or len(path) > 1000:
            return None
        self.asked[path] = None
        return self._load(path)


def folders_above(path: str) -> tuple[str, ...]:
    """Nearest first; the source's root is the empty one."""
    return tuple("/".join(folder.parts) for folder in PurePosixPath(path).parents)


def _leaves(path: str) -> bool:
    return path.partition("/")[0] in ("..", "")
