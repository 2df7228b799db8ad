"""What a generator's configuration says about the files below it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from urllib.parse import unquote

from pathspec import GitIgnoreSpec

from ingestion.formats.content import fingerprint
from ingestion.formats.site import front_matter, makes
from ingestion.formats.site.front_matter import Fields, below, fields_in
from ingestion.formats.site.makes import Make

Read = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class _Rule:
    folder: str
    patterns: tuple[str, ...]
    reason: str

    def matches(self, path: str) -> bool:
        inside = path.startswith(self.folder)
        return inside and _compiled(self.patterns).match_file(path[len(self.folder) :])


@dataclass(frozen=True, slots=True)
class Site:
    """As it holds in one folder. A folder's name ends in a slash, unless it is empty."""

    source: str = ""
    """The source's folder. The methods take paths below it; the fields hold whole ones."""
    make: Make = field(default_factory=lambda: makes.UNKNOWN)
    root: str = ""
    pages: str = ""
    config: Fields = field(default_factory=dict)
    variables: Fields = field(default_factory=dict)
    inherited: Fields = field(default_factory=dict)
    defaults: tuple[tuple[str, Fields], ...] = ()
    """Fields for the pages whose paths begin so."""
    listed: frozenset[str] | None = None
    ignored: tuple[_Rule, ...] = ()
    excluded: tuple[_Rule, ...] = ()
    version: str = ""

    def entering(self, folder: str, read: Read) -> "Site":
        """As it holds in a folder of this one."""
        texts: list[str] = []

        def noting(name: str) -> str | None:
            if (text := read(posixpath.normpath(folder + name))) is not None:
                texts.extend((folder + name, text))
            return text

        site = self._configured(folder, noting)
        for name in makes.IGNORE_FILES:
            if text := noting(name):
                rule = _Rule(folder, tuple(text.split("\n")), f"listed in {name}")
                site = replace(site, ignored=(*site.ignored, rule))
        for name, key in (site.make if site.make.name else _ANY).inherited.items():
            if text := read(folder + name):
                is_page = name.endswith(".md")
                fields = below(
                    front_matter.split(text)[0] if is_page else fields_in(text, name), key
                )
                site = replace(site, inherited=site.inherited | fields)
                texts.append(str(fields))
        return replace(site, version=fingerprint(self.version, *texts)) if texts else site

    def _configured(self, folder: str, read: Read) -> "Site":
        for make in makes.MAKES:
            for name, sign in make.configs.items():
                if name == make.navigation and self.make.name not in ("", make.name):
                    continue  # MkDocs has a plugin that reads a SUMMARY.md too.
                if (text := read(name)) is not None and re.search(sign, text):
                    return self._of_make(make, folder, name, text, read)
        return self

    def _of_make(self, make: Make, root: str, name: str, text: str, read: Read) -> "Site":
        config = fields_in(text, name)
        for other, key in make.more_configs.items():
            config |= {key + k: v for k, v in fields_in(read(other) or "", other).items()}
        pages = posixpath.normpath(config.get(make.pages_key) or make.pages_folder or ".")
        pages = "" if pages == "." else f"{pages.strip('/')}/"
        patterns = [line for key in make.exclude_keys for line in config.get(key, "").split("\n")]
        patterns = [_as_gitignore(line.strip(), make) for line in patterns if line.strip()]
        # Some makes count from the site's root, and others from the folder of its pages.
        tops = {root, root + pages, root + "docs/" * (not make.excludes_from_root)}
        excluded = [_Rule(top, tuple(patterns), f"excluded in {name}") for top in sorted(tops)]
        parsed = front_matter.parse(text, name)
        return replace(
            self,
            make=make,
            root=root,
            pages=root + pages,
            config=config,
            # Rules from above the source keep pages out, but no text comes in from there.
            variables={
                start + key: value
                for start, section in make.variables.items()
                for key, value in below(config, section).items()
                if root.startswith(self.source)
            },
            inherited=below(config, "cascade."),
            defaults=tuple((root + path, fields) for path, fields in _defaults(parsed)),
            listed=_listed(make, config, parsed, lambda name: read(pages + name)),
            excluded=(*self.excluded, *excluded),
        )

    def fields_of(self, path: str, own: Fields) -> Fields:
        fields = dict(self.inherited)
        for start, defaults in self.defaults:
            if f"{self.source}{path}/".startswith(start):
                fields |= defaults
        if post := re.search(r"(?:^|/)_posts/(?:[^/]+/)*(\d{4}-\d\d-\d\d)-", path):
            fields["date"] = post[1]
        return fields | own

    def why_hidden(self, fields: Fields) -> str:
        shows_them = any(front_matter.is_on(self.config, key) for key in ("future", "buildfuture"))
        return front_matter.why_hidden(fields, self.make.holds_future_pages and not shows_them)

    def why_ignored(self, path: str) -> str:
        reason = "in a place that is never published"
        rules = (
            *self.ignored,
            _Rule(self.source, makes.ALWAYS_UNPUBLISHED, reason),
            _Rule(self.pages, self.make.unpublished, reason),
        )
        return self._first_reason(rules, path)

    def why_excluded(self, path: str) -> str:
        whole = self.source + path
        name, suffix = posixpath.splitext(whole[len(self.pages) :])
        is_page = suffix in (".md", ".mdx") and whole.startswith(self.pages)
        if is_page and self.listed is not None and name not in self.listed:
            return f"not in the {self.make.name} navigation"
        return self._first_reason(self.excluded, path)

    def is_partial(self, path: str) -> bool:
        rules = (
            _Rule(self.source, makes.ALWAYS_PARTIALS, "partial"),
            _Rule(max(self.root, self.source, key=len), self.make.partials, "partial"),
        )
        return bool(self._first_reason(rules, path))

    def _first_reason(self, rules: Iterable[_Rule], path: str) -> str:
        return next((rule.reason for rule in rules if rule.matches(self.source + path)), "")

    def inside(self, folder: str) -> str:
        """One of the site's folders as a path below the source; its top for one above it."""
        return folder[len(self.source) :] if folder.startswith(self.source) else ""

    def address(self, path: str) -> str:
        """The path without what the generator leaves out of a page's address."""
        path = path.removeprefix(self.inside(self.pages)) if self.pages != self.root else path
        path = re.sub(r"\.md$", self.make.page_suffix, path)
        return re.sub(self.make.not_in_address, "", path)


_ANY = Make(inherited={k: v for make in makes.MAKES for k, v in make.inherited.items()})


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    # A longer run of wildcards could take the matcher hours, so it is widened to one.
    widened = (re.sub(r"\*.*\*", "*", p) if p.count("*") > 8 else p for p in patterns)
    return GitIgnoreSpec.from_lines(p for p in widened if p.strip("!/ ") and p[-1] != "\\")


def _as_gitignore(pattern: str, make: Make) -> str:
    if make.excludes_by_regex:
        glob = re.sub(r"\.[*+]", "*", pattern).replace("\\", "").lstrip("^/")
        return "**/*" + (glob[:-1] if glob.endswith("$") else glob + "*")
    pattern = pattern.partition(" #")[0].strip().removeprefix("./")
    return f"/{pattern}" if make.excludes_from_root and pattern[:1] not in "/*!" else pattern


def _defaults(config: object) -> Iterator[tuple[str, Fields]]:
    entries = config.get("defaults") if isinstance(config, dict) else None
    for entry in map(front_matter.flatten, entries[:200] if isinstance(entries, list) else []):
        path, kind = entry.get("scope.path", "").strip("/*"), entry.get("scope.type", "pages")
        path = path or ("" if kind == "pages" else f"_{kind}")
        yield f"{path}/".lstrip("/"), below(entry, "values.")


def _listed(make: Make, config: Fields, parsed: object, read: Read) -> frozenset[str] | None:
    """The pages of the navigation, without their suffixes. None if any page is published."""
    names: Iterable[str] = ()
    if make.navigation.endswith(".md"):
        summary = read(config.get("structure.summary") or make.navigation) or ""
        summary = re.sub(r"<!--(?:[^<-]|<(?!!--)|-(?!->))*+-->", "", summary)
        names = map(unquote, re.findall(r"\]\(<?([^()<>\n#]+?)\.md\b", summary))
    elif make.navigation and isinstance(parsed, dict) and config.get("seo.indexing") != "all":
        names = _shown(parsed.get(make.navigation), read)
    return frozenset(posixpath.normpath(name).lstrip("/") for name in names) or None


def _shown(navigation: object, read: Read) -> Iterator[str]:
    waiting, followed = [navigation], set()
    while waiting:
        match entry := waiting.pop():
            case str():
                yield re.sub(r"\.mdx?$", "", entry)
            case list():
                waiting += entry
            case {"$ref": str(name)} if name not in followed:
                followed.add(name)
                waiting.append(front_matter.parse(read(name) or "", name))
            case dict() if not entry.get("hidden") or entry.get("searchable"):
                waiting += [v for k, v in entry.items() if k == "root" or not isinstance(v, str)]
