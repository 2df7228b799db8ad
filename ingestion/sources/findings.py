"""Decisions that every source makes alike."""

import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from urllib.parse import unquote

from ingestion.formats.content import Content
from ingestion.sources.base import (
    Document,
    Failed,
    Finding,
    Gone,
    Incomplete,
    Private,
    Skipped,
    SourceSpec,
)

_HEADING_LINE = re.compile(r"^#{1,6} .*", re.M)


def findings_of(
    doc_id: str, content: Content, title: str, url: str, version: str
) -> Iterator[Finding]:
    """`title` is used when the content names none."""
    if content.draft or content.hidden:
        yield Private(doc_id, content.hidden or "draft", version)
        return
    for part, reason in dict.fromkeys(content.left_out):
        yield Skipped(f"{doc_id}, {part}", reason)
    if _HEADING_LINE.sub("", content.text).strip():
        yield Document(doc_id, content.title or title, content.text, url, version, content.withheld)
    elif content.withheld:
        yield Private(doc_id, "no row is public", version)
    else:
        yield Skipped(doc_id, "empty", drop=True, version=version)


def unreadable(doc_id: str, reason: str, known: Mapping[str, str]) -> Finding:
    """A document that used to be readable is a failure: its old copy now goes stale."""
    return Failed(doc_id, reason) if doc_id in known else Skipped(doc_id, reason)


def left_out(spec: SourceSpec, *names: str) -> str:
    """Why the source's patterns rule out the document with these names; empty if they do not."""
    if any(_matches(pattern, names) for pattern in spec.exclude):
        return "matches an exclude pattern"
    if spec.include and not any(_matches(pattern, names) for pattern in spec.include):
        return "matches no include pattern"
    return ""


def _matches(pattern: str, names: tuple[str, ...]) -> bool:
    """A glob for whole path segments, at any depth, with all that lies below them."""
    glob = pattern.casefold().replace("**/", "").removeprefix("./").rstrip("/")
    glob = glob if glob.startswith("/") else f"*/{glob}"
    paths = (f"/{name.casefold().strip('/')}/" for name in names)
    return any(fnmatchcase(path, f"{glob}/*") for path in paths)


def pick(
    only: str, known: Mapping[str, str], listing: Callable[[Mapping[str, str]], Iterator[Finding]]
) -> Iterator[Finding]:
    """One document, by id or address, from a listing, which applies every rule of visibility."""
    is_complete = True
    # An unchanged document does not say its address, so a search by address reads them all.
    for finding in listing(known if only in known else {}):
        if isinstance(finding, Incomplete):
            is_complete = False
            yield finding
        elif finding.id == only or (
            isinstance(finding, Document) and _same_page(finding.url, only)
        ):
            yield finding
            return
    if is_complete and only in known:
        yield Gone(only)


def _same_page(url: str, other: str) -> bool:
    return bool(url) and unquote(url).rstrip("/") == unquote(other.partition("#")[0]).rstrip("/")


def too_large(limit: int) -> str:
    return f"too large (over {limit / 2**20:g} MB)"
