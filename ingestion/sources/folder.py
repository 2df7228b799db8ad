"""A folder of files, or one file."""

import os
import stat
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from ingestion.formats.content import Unreadable
from ingestion.formats.reader import FORMATS, unsupported
from ingestion.sources.base import (
    Document,
    Failed,
    Finding,
    Incomplete,
    Skipped,
    SourceError,
    SourceSpec,
    Unchanged,
)
from ingestion.sources.corpus import documents_from, read_corpus
from ingestion.sources.findings import left_out, pick, too_large, unreadable
from ingestion.sources.limits import Limits
from ingestion.sources.tree import Tree, is_hidden
from rag.text.decoding import decode, normalize

CORPORA = (".jsonl", ".ndjson")
MAX_DEPTH = 64


class FolderSource:
    def __init__(self, spec: SourceSpec, limits: Limits) -> None:
        self._spec = spec
        self._limits = limits
        self._root = Path(os.path.realpath(spec.location))

    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        if only is None:
            return _without_repeats(self._read_all(known))
        path = Path(os.path.realpath(only))
        if Path(only).is_absolute() and path.is_relative_to(self._root):
            only = path.name if path == self._root else path.relative_to(self._root).as_posix()
        return pick(only, known, lambda known: _without_repeats(self._read_all(known)))

    def _read_all(self, known: Mapping[str, str]) -> Iterator[Finding]:
        try:
            if stat.S_ISDIR(self._root.stat().st_mode):
                tree = Tree(
                    self._spec,
                    self._spec.base_url,
                    f"{normalize(str(self._root))}/".lstrip("/"),
                    self._find,
                )
                yield from self._folder(self._root, "", tree, known)
            else:
                tree = Tree(self._spec, self._spec.base_url, "", lambda _: None)
                name = _readable(Path(self._spec.location).name)
                yield from self._file(self._root, name, tree, known)
            yield from tree.held_back(known)
        except OSError as error:
            raise SourceError(f"Cannot read {self._spec.location}: {error.strerror}.") from None

    def _find(self, name: str) -> tuple[str, bytes] | None:
        try:
            for spelling in (name, unicodedata.normalize("NFD", name)):
                if (path := Path("/", spelling)).is_file():
                    real = Path(os.path.realpath(path))
                    return normalize(str(real))[1:], _contents(real, self._limits.file_bytes)
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from None
        return None

    def _folder(
        self, folder: Path, prefix: str, tree: Tree, known: Mapping[str, str]
    ) -> Iterator[Finding]:
        for path in sorted(folder.iterdir()):
            if is_hidden(path.name):
                continue
            name = prefix + _readable(path.name)
            try:
                target = Path(os.path.realpath(path)) if path.is_symlink() else path
                if not target.is_relative_to(self._root):
                    yield Skipped(name, "a symbolic link that leads out of the folder", drop=True)
                elif not target.is_dir():
                    yield from self._file(target, name, tree, known)
                elif target != path:
                    yield Skipped(name, "a symbolic link to a folder that is read already")
                elif name.count("/") >= MAX_DEPTH:
                    yield Skipped(name, f"nested over {MAX_DEPTH} folders deep")
                else:
                    yield from self._folder(target, f"{name}/", tree, known)
            except OSError as error:
                yield Incomplete(f"cannot read {name}: {error.strerror}")

    def _file(
        self, path: Path, name: str, tree: Tree, known: Mapping[str, str]
    ) -> Iterator[Finding]:
        suffix = Path(name).suffix.lower()
        reason = left_out(self._spec, name)
        if reason or not (suffix in FORMATS or suffix in CORPORA):
            yield Skipped(name, reason or unsupported(suffix), drop=True)
            return
        try:
            if suffix in CORPORA:
                text = decode(_contents(path, self._limits.archive_bytes))
                yield from read_corpus(name, text, self._spec.base_url, known)
            else:
                yield from tree.page(name, name, _contents(path, self._limits.file_bytes), known)
            return
        except OSError as error:
            finding: Finding = Failed(name, f"cannot be read: {error.strerror}")
        except (Unreadable, UnicodeError) as error:
            finding = unreadable(name, str(error), known)
        yield finding
        for doc_id in sorted(documents_from(name, known)):
            yield Failed(doc_id, f"{name} cannot be read")


def _without_repeats(findings: Iterator[Finding]) -> Iterator[Finding]:
    """Two corpora may share an id, and two names may differ only in how Hangul is composed."""
    seen: set[str] = set()
    for finding in findings:
        if isinstance(finding, Document | Unchanged):
            if finding.id in seen:
                yield Skipped(f"{finding.id} (again)", "another document has this id")
                continue
            seen.add(finding.id)
        yield finding


def _readable(name: str) -> str:
    """macOS decomposes Hangul in names, and an archive from Windows brings them in CP949."""
    try:
        return name if name.isascii() else decode(os.fsencode(name), "cp949")
    except UnicodeError:
        return normalize(name)


def _contents(path: Path, limit: int) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("not a regular file")
    if status.st_size > limit:
        raise Unreadable(too_large(limit))
    return path.read_bytes()
