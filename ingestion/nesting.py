"""A document inside an internal source is internal, whichever other source reaches it too."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from ingestion.sources.base import SourceSpec
from ingestion.sources.findings import left_out
from ingestion.sources.spec import kind_of, split_repository
from ingestion.sources.tree import included_in
from rag.index.generation import Entry
from rag.text.decoding import normalize

Place = tuple[str, ...]
"""The kind of address, then its steps, in one spelling."""

_PAGE = re.compile(r".*\.(?:html?|php|aspx?|jsp|xml)")


class Nesting:
    """The innermost source decides. Where two name the same place, the internal one does."""

    def __init__(self, specs: Mapping[str, SourceSpec], internal: Collection[str]) -> None:
        """`internal` names the sources that keep the others out."""
        self._areas = {name: _Area.of(spec) for name, spec in specs.items()} if internal else {}
        self._internal = [self._areas[name] for name in sorted(internal)]

    def owner(self, entry: Entry) -> str | None:
        """The internal source, other than its own, to which this document belongs."""
        if (own := self._areas.get(entry.source)) is None:
            return None
        for inner in self._internal:
            if inner is not own and any(
                inner.takes(place, own) for place in own.places_of(entry, inner)
            ):
                return inner.spec.name
        return None

    def overlaps(self, current: Collection[str]) -> list[str]:
        lines = []
        for inner in self._internal:
            for other in self._areas.values():
                names = inner.spec.name, other.spec.name
                if other is inner or other.spec.name not in current:
                    continue
                if any(other.depth(root) for root in inner.roots):
                    if any(inner.outranks(root, other) for root in inner.roots):
                        text = (
                            "The internal source {} lies inside {}, which leaves its documents out."
                        )
                        lines.append(text.format(*names))
                elif not other.spec.internal and any(inner.depth(root) for root in other.roots):
                    text = "The internal source {} contains {}, whose documents are public."
                    lines.append(text.format(*names))
        return lines


@dataclass(frozen=True, slots=True)
class _Area:
    spec: SourceSpec
    roots: list[Place]
    """What it reads lies below one of these. A help center's API has none."""
    named: object = None
    """Equal for two spellings of one source."""

    @classmethod
    def of(cls, spec: SourceSpec) -> "_Area":
        kind, target = kind_of(spec.location), spec.location.partition(":")[2]
        if kind == "folder":
            return cls(spec, [root := _file(spec.location)], root)
        if kind == "github":
            repository, folder, ref = split_repository(target)
            return cls(spec, [root := _steps("github", f"{repository}/{folder}")], (root, ref))
        if kind == "website":
            page = _web(spec.location)
            return cls(spec, [page, page[:-1]] if _PAGE.fullmatch(page[-1]) else [page], page)
        return cls(spec, [_web(f"{target}/wiki/spaces/{key}") for key in spec.spaces], target)

    def depth(self, place: Place) -> int:
        """Of the deepest root above `place`; 0 for a place outside."""
        return _depth(self.roots, place)

    def outranks(self, place: Place, other: "_Area") -> bool:
        published = [_web(other.spec.base_url)] if other.spec.base_url else []
        mine, theirs = self.depth(place), _depth(other.roots + published, place)
        is_twin = self.named == other.named and not other.spec.internal
        return mine > theirs or (0 < mine == theirs and is_twin)

    def takes(self, place: Place, other: "_Area") -> bool:
        """Patterns count only where they share out one place between two sources."""
        if not self.outranks(place, other):
            return False
        below = "/".join(place[self.depth(place) :])
        whole = "/".join(place[2:]) if place[0] != "file" else below
        return self.named != other.named or not left_out(self.spec, below, whole)

    def places_of(self, entry: Entry, inner: "_Area") -> list[Place]:
        """Where one of its documents and its includes lie, as far as `inner` could reach there."""
        kinds = {root[0] for root in inner.roots}
        places = [_web(entry.url)] if entry.url and "web" in kinds else []
        if not any(self.depth(root) for root in inner.roots):
            return places
        included = included_in(entry.version)
        if "file" in kinds:
            corpus = entry.version.partition(":")[2]
            places += [
                _file(f"{self.spec.location}/{name}") for name in (corpus or entry.id, *included)
            ]
        elif "github" in kinds:
            places.append(self.roots[0][:3] + _steps("", entry.id)[1:])
            places += [self.roots[0] + _steps("", name)[1:] for name in included]
        return places


def _depth(roots: list[Place], place: Place) -> int:
    return max((len(root) for root in roots if place[: len(root)] == root), default=0)


def _steps(kind: str, path: str) -> Place:
    """Some disks and servers ignore case, so it never tells two places apart."""
    return kind, *filter(None, normalize(path).casefold().split("/"))


def _file(path: str) -> Place:
    return _steps("file", os.path.realpath(path))


def _web(address: str) -> Place:
    from rag.urls import web_url

    if (url := web_url(address)) is None:
        return "web", ""
    host = (url.host_port_subcomponent or "").removeprefix("www.")
    return _steps("web", f"{host}/{unquote(url.raw_path)}")
