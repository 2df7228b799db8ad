"""What every reader returns."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from rag.text.decoding import encodable, normalize
from rag.urls import absolute

READER_VERSION = 3
"""Raise it when a reader's output changes, so that the next sync reads everything again."""

MAX_TEXT_CHARACTERS = 5_000_000
MAX_LISTED = 50
"""Of the parts that one page leaves out."""

_NO_REAL_TITLE = re.compile(r"untitled|microsoft word|word document$|.*\.\w{3,4}$|\W*$", re.I)

Resolver = Callable[[str], str]
"""Makes a link's target absolute; an empty result leaves only the link's label."""


@dataclass(frozen=True, slots=True)
class Content:
    title: str
    text: str
    slug: str = ""
    """Where the front matter says that the page is published."""
    draft: bool = False
    hidden: str = ""
    """Why the page is not for everyone, such as "marked unlisted"; an old copy is withdrawn."""
    left_out: tuple[tuple[str, str], ...] = ()
    """Rows, pages, includes or blocks that were not used, each with its reason."""
    expires: bool = False
    """It is published until a date, so every sync must read it again."""
    withheld: str = ""
    """Rows marked as not public, as they would read if they were."""


class Unreadable(Exception):
    """Its message is the reason that the ingest report gives."""


class NeedsJavaScript(Unreadable):
    """The page is there for everyone, but only a browser would fill it."""


def real_title(recorded: str | None) -> str:
    """The title in a file's properties, unless a program made it up."""
    title = normalize(recorded or "").strip()
    return "" if _NO_REAL_TITLE.match(title) else title


def fingerprint(*parts: str | bytes) -> str:
    """A version for a document made from `parts`.

    It must stay the same in every release: that is how a sync tells a new reading from an edit.
    """
    digest = hashlib.sha256(b"1")
    for part in parts:
        digest.update(b"\x00")
        digest.update(encodable(part).encode() if isinstance(part, str) else part)
    return digest.hexdigest()[:24]


def links_from(url: str) -> Resolver:
    """Resolves as a browser at `url` would, and keeps only what a reader in chat can open."""

    def resolve(target: str) -> str:
        whole = absolute(url, target) if target.strip() else url
        if not whole.lower().startswith(("http://", "https://", "mailto:", "tel:")):
            return ""
        return whole.replace(" ", "%20").replace("(", "%28").replace(")", "%29")

    return resolve
