"""The one interface behind which every source stands."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from rag.errors import CitedeskError


@dataclass(frozen=True, slots=True)
class SourceSpec:
    name: str
    location: str
    """An absolute path, an http(s) address, or `kind:target`."""
    internal: bool = False
    base_url: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    spaces: tuple[str, ...] = ()
    """Confluence's space keys, or Discourse's category slugs."""


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    text: str
    """Plain Markdown; a heading may end in `{#anchor}`."""
    url: str = ""
    version: str = ""
    """Opaque; handed back at the next sync so that the source can answer `Unchanged`."""
    withheld: str = ""
    """The Markdown of parts marked as not public: an old copy of them is withdrawn at once."""


@dataclass(frozen=True, slots=True)
class Unchanged:
    id: str


@dataclass(frozen=True, slots=True)
class Gone:
    """Its page answered 404 or 410."""

    id: str


@dataclass(frozen=True, slots=True)
class Private:
    """Listed, but not published for everyone: an old copy is withdrawn at once."""

    id: str
    reason: str
    version: str = field(default="", compare=False)
    """As for a document, if it was read."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Seen, but not readable as a document. An old copy is kept unless `drop` is set."""

    id: str
    reason: str
    drop: bool = False
    """It is empty or left out on purpose, so an old copy goes."""
    version: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Failed:
    """Could not be fetched; an old copy is kept."""

    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Incomplete:
    """Part of the listing is missing, so no unseen document may be removed."""

    reason: str


Finding = Document | Unchanged | Gone | Private | Skipped | Failed | Incomplete


class SourceError(CitedeskError):
    """The listing broke off; what was yielded before still counts."""


class TooLargeSourceError(SourceError):
    """A repository's archive is over its limit."""


class Source(Protocol):
    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        """Lists the source. `known` maps indexed ids to versions; `only` is one id or address.

        The listing is complete when this ends without `Incomplete` or `SourceError`.
        """
