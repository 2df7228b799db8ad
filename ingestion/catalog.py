"""The sources: declared in the config file, listed in the settings, or remembered."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ingestion.nesting import Nesting
from ingestion.sources.base import SourceSpec
from ingestion.sources.spec import parse_source
from rag.errors import UsageError
from rag.index.generation import Entry
from rag.index.state import IndexState
from rag.index.status import live_entries
from rag.index.store import IndexStore

RESERVED_NAMES = ("approved", "web", "force")
"""The first two stand in citations from outside the index; an admin types the last to confirm."""


@dataclass(frozen=True, slots=True)
class Catalog:
    store: IndexStore
    declared: Mapping[str, SourceSpec] = field(default_factory=dict)
    listed: Sequence[SourceSpec] = ()

    def specs(self) -> dict[str, SourceSpec]:
        return self._merge(self.store.state())

    def nesting(self, state: IndexState) -> Nesting:
        """A source that is gone still counts, unless another has taken over its very place."""
        specs = self._merge(state)
        former = (*map(_stored, state.places.values()), *self._undeclared(state))
        known = {spec.name: spec for spec in former} | specs
        for name in known.keys() & state.internal:
            known[name] = replace(known[name], internal=True)
        taken = {_place(spec) for spec in specs.values()}
        internal = [name for name, spec in known.items() if spec.internal]
        return Nesting(known, [n for n in internal if n in specs or _place(known[n]) not in taken])

    def overlaps(self) -> list[str]:
        """A sentence for each internal source that lies inside another source, or around one."""
        return self.nesting(self.store.state()).overlaps(self.specs())

    def origin(self, name: str) -> str:
        if name in self.declared:
            return "citedesk.toml"
        return "remembered" if name in self.store.state().sources else "CITEDESK_SOURCES"

    def named(self, name: str) -> SourceSpec:
        specs = self.specs()
        if spec := _lookup(specs, name):
            return spec
        known = f"The sources are: {', '.join(specs)}." if specs else "There are none yet."
        raise UsageError(f"There is no source {name}. {known}")

    def resolve(self, typed: str, name: str = "", **options: Any) -> SourceSpec:
        """A known source, by name or place, with these options changed; else a new one."""
        specs = self.specs()
        known = _lookup(specs, typed)
        # From another working folder, `docs` is a new place rather than the source of that name.
        if known and os.path.lexists(typed) and known.location != parse_source(typed).location:
            known = None
        if known is None:
            spec = parse_source(typed, name and check_name(name), **options)
            if name in specs:
                raise UsageError(f"The name {name} is taken by {specs[name].location}.")
            if "internal" not in options and self._indexed_as_internal(spec.name, specs):
                return replace(spec, internal=True)
            return spec
        if name and name != known.name:
            raise UsageError(f"{typed} is already the source {known.name}. Remove that first.")
        fields = {**asdict(known), **options}
        spec = parse_source(fields.pop("location"), must_exist=False, **fields)
        if spec != known and known.name in self.declared:
            raise UsageError(f"{known.name} is declared in citedesk.toml. Change it there.")
        return spec

    def remember(self, spec: SourceSpec) -> SourceSpec:
        """Returns it under the name that it got. An internal mark takes effect at once."""

        def change(state: IndexState) -> None:
            nonlocal spec
            specs = self._merge(state)
            same = next((one for one in specs.values() if _place(one) == _place(spec)), None)
            spec = replace(spec, name=same.name if same else _free_name(spec.name, specs))
            listed = any(replace(one, name=spec.name) == spec for one in self.listed)
            if spec.name in state.sources or not (spec.name in self.declared or listed):
                state.sources[spec.name] = asdict(spec)
            state.internal = [name for name in state.internal if name != spec.name]
            state.places = {
                name: old
                for name, old in state.places.items()
                if _place(_stored(old)) != _place(spec)
            }
            self._mark(state)

        self.store.change(change)
        return spec

    def forget(self, name: str) -> None:
        def change(state: IndexState) -> None:
            state.sources.pop(name, None)

        self.store.change(change)

    def remove(self, name: str) -> None:
        """Hides its documents at once, unless the settings name it too."""

        def change(state: IndexState) -> None:
            state.remove_source(name)
            if (heir := self._merge(state).get(name)) and heir.location == state.removed[name]:
                del state.removed[name]

        self.store.change(change)

    def mark_internal(self) -> None:
        self.store.change(self._mark)

    def _indexed_as_internal(self, name: str, specs: Collection[str]) -> bool:
        if name in specs or name not in self.store.state().internal:
            return False
        return any(entry.source == name for entry in live_entries(self.store))

    def _mark(self, state: IndexState) -> None:
        specs = self._merge(state)
        places = {_place(spec) for spec in specs.values() if spec.internal}
        # A name that is gone or was replaced stays marked: a generation may still hold it.
        replaced = {spec.name for spec in self._undeclared(state) if _place(spec) in places}
        gone = replaced.union(state.internal) - specs.keys()
        state.internal = sorted(gone.union(name for name in specs if specs[name].internal))
        if state.internal:
            state.places |= {name: asdict(spec) for name, spec in specs.items()}

    def _merge(self, state: IndexState) -> dict[str, SourceSpec]:
        specs = dict(self.declared)
        for spec in self._undeclared(state):
            if all(_place(spec) != _place(known) for known in specs.values()):
                name = _free_name(spec.name, specs)
                # A config file that goes missing must not publish what it had marked.
                internal = spec.internal or name in state.internal
                specs[name] = replace(spec, name=name, internal=internal)
        return specs

    def _undeclared(self, state: IndexState) -> list[SourceSpec]:
        stored = (fields for name, fields in state.sources.items() if name not in self.declared)
        return [*map(_stored, stored), *self.listed]

    def locate(self, target: str, entries: Iterable[Entry]) -> tuple[list[str], str | None]:
        """The sources that `target` means, and the page if it is one. Never a new source."""
        specs = self.specs()
        if spec := _lookup(specs, target):
            return [spec.name], None
        name, _, page = target.partition(" ")
        if name in specs:
            return [name], page.strip()
        address = _page(target)
        holders = [
            entry for entry in entries if entry.source in specs and address in _addresses(entry)
        ]
        if len({entry.id for entry in holders}) == 1:
            return [entry.source for entry in holders], holders[0].id
        likely = [spec.name for spec in specs.values() if _may_hold(spec, target)] or list(specs)
        if len(likely) == 1:
            return likely, target
        raise UsageError(
            f"{target} is no source and no known page. Name one of {', '.join(specs)}, "
            "followed by the page if you mean only that."
        )

    def narrow(self, target: str) -> tuple[str, str | None]:
        """The source, and the page if it is indexed. A new page is left for its source to list,
        so nothing is ever read because a caller named it."""
        entries, specs = live_entries(self.store), self.specs()
        with suppress(UsageError):
            (name, *others), page = self.locate(target, entries)
            if page is None:
                return name, None
            for entry in entries:
                if entry.source == name and _page(page) in filter(None, _addresses(entry)):
                    return ("", None) if others else (name, entry.id)
            if _may_hold(specs[name], page):
                return name, None
        raise UsageError(f"{target[:200]} is no source, and no page of one.")


def check_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or name in RESERVED_NAMES:
        raise UsageError(
            f"{name!r} cannot name a source. Use up to 64 letters, digits, dots and dashes, "
            f"but none of: {', '.join(RESERVED_NAMES)}."
        )
    return name


def _stored(fields: Mapping[str, Any]) -> SourceSpec:
    values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    return SourceSpec(**values)


def _place(spec: SourceSpec) -> tuple[str, tuple[str, ...]]:
    return spec.location, spec.spaces


def _lookup(specs: Mapping[str, SourceSpec], typed: str) -> SourceSpec | None:
    try:
        wanted = parse_source(typed, must_exist=False)
    except UsageError:
        return specs.get(typed)
    for spec in specs.values():
        if spec.location == wanted.location and wanted.spaces in ((), spec.spaces):
            return spec
    return specs.get(typed)


def _free_name(wish: str, taken: Collection[str]) -> str:
    names = (wish if n == 1 else f"{wish}-{n}" for n in count(1))
    return next(name for name in names if name not in taken and name not in RESERVED_NAMES)


def _page(address: str) -> str:
    return unquote(address.partition("#")[0] if "://" in address else address).rstrip("/")


def _addresses(entry: Entry) -> tuple[str, str]:
    return _page(entry.id), _page(entry.url)


def _may_hold(spec: SourceSpec, page: str) -> bool:
    if "://" not in page:
        path = Path(os.path.normpath(Path(spec.location, page)))
        return path.is_relative_to(spec.location) and os.path.lexists(path)
    try:
        host = urlsplit(page).netloc.lower().removeprefix("www.")
    except ValueError:
        return False
    return host in re.findall(r"://(?:www\.)?([^/?\s]+)", f"{spec.location} {spec.base_url}")
