"""A GitHub repository's docs, and its code when asked, read straight from its archive."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote, urlsplit

from ingestion.formats.code import is_code
from ingestion.formats.content import Unreadable
from ingestion.formats.reader import MARKDOWN, TYPESET
from ingestion.sources.base import (
    Finding,
    Private,
    Skipped,
    SourceError,
    SourceSpec,
    TooLargeSourceError,
)
from ingestion.sources.findings import left_out, pick, unreadable
from ingestion.sources.http import Client, FetchError, TooLarge
from ingestion.sources.limits import Limits
from ingestion.sources.origin import origin_of, within_origin
from ingestion.sources.services.api import Api, Login
from ingestion.sources.services.tarball import Member, members
from ingestion.sources.spec import split_repository
from ingestion.sources.tree import Tree, is_hidden

_ADVICE = "Check GITHUB_TOKEN."
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_DOCS_FOLDERS = frozenset({"doc", "docs", "documentation", "help", "manual"})
_IN_DOCS_FOLDERS = (".txt", ".html", ".pdf", ".docx")
_OTHERS_WORK = frozenset({"vendor", "third_party", "dist", "site-packages"})


class GitHubSource:
    def __init__(
        self, spec: SourceSpec, limits: Limits, api_url: str, login: Login, with_code: bool = False
    ) -> None:
        self._spec = spec
        self._limits = limits
        self._api_url, self._login = api_url, login
        self._with_code = with_code
        self._repository, self._folder, self._ref = split_repository(
            spec.location.partition(":")[2]
        )

    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        return self._read_all(known) if only is None else pick(only, known, self._read_all)

    def _read_all(self, known: Mapping[str, str]) -> Iterator[Finding]:
        with closing(self._api(self._limits)) as api:
            facts = api.object(f"/repos/{self._repository}")
        is_public = facts.get("private") is False and facts.get("visibility", "public") == "public"
        if not is_public and not self._spec.internal:
            yield from (Private(doc_id, "the repository is private") for doc_id in known)
            raise SourceError(
                f"{self._repository} is private. Mark the source internal to read it."
            )
        home = facts.get("html_url") or f"https://github.com/{self._repository}"
        files_url = f"{home}/blob/{quote(self._ref or str(facts.get('default_branch') or 'HEAD'))}"
        # A page may include any text, so that is all kept at hand, packed to spare memory.
        kept = {
            member.path: replace(member, data=zlib.compress(member.data, 1))
            for member in members(self._download(), self._may_be_needed, self._limits)
            if self._is_wanted(member.path) or b"\0" not in member.data[:1000]
        }
        folder = f"{self._folder}/".lstrip("/")
        tree = Tree(
            self._spec,
            self._spec.base_url or f"{files_url}/{quote(folder)}",
            folder,
            lambda path: (path, _unpacked(kept[path])) if path in kept else None,
            is_repository=True,
        )
        for member in kept.values():
            if self._is_wanted(member.path):
                yield from self._file(member, tree, known)
        yield from tree.held_back(known)

    def _may_be_needed(self, path: str) -> bool:
        """What lies in the folder, and what may configure its site from above."""
        return path.startswith(self._folder) or path.count("/") <= self._folder.count("/") + 2

    def _api(self, limits: Limits) -> Api:
        api = Api("GitHub", self._api_url, limits, _ADVICE, _HEADERS)
        if self._login.token:
            api.client.authorize(f"Bearer {self._login.token}")
        return api

    def _download(self) -> bytes:
        limits = replace(self._limits, file_bytes=self._limits.archive_bytes)
        with closing(self._api(limits)) as api:
            url = f"{api.base}/repos/{self._repository}/tarball/{quote(self._ref)}".rstrip("/")
            try:
                reply = api.client.follow(url, lambda target: within_origin(target, api.base))
                if _is_download_host(reply.redirect, api.base):
                    # The address carries its own permission, so the token stays behind.
                    with closing(Client(origin_of(reply.redirect), limits)) as downloads:
                        reply = downloads.follow(reply.redirect)
            except FetchError as error:
                kind = TooLargeSourceError if isinstance(error, TooLarge) else SourceError
                raise kind(f"The archive of {self._repository}: {error}.") from None
            if reply.status != 200:
                raise api.failure(reply)
            return reply.body

    def _is_wanted(self, path: str) -> bool:
        file = PurePosixPath(path)
        if not file.is_relative_to(self._folder) or ".." in file.parts:
            return False
        below = file.relative_to(self._folder).parts
        if any(is_hidden(name) or name in _OTHERS_WORK for name in below):
            return False
        is_in_docs = self._folder or _DOCS_FOLDERS.intersection(file.parts)
        if is_in_docs and file.suffix.lower() in _IN_DOCS_FOLDERS:
            return not file.name.startswith("requirements")
        return file.suffix.lower() in (*MARKDOWN, *TYPESET) or (self._with_code and is_code(path))

    def _file(self, member: Member, tree: Tree, known: Mapping[str, str]) -> Iterator[Finding]:
        path = member.path
        if reason := left_out(self._spec, path):
            yield Skipped(path, reason, drop=True)
            return
        try:
            yield from tree.page(path, path.removeprefix(tree.folder), _unpacked(member), known)
        except Unreadable as error:
            yield unreadable(path, str(error), known)


def _unpacked(member: Member) -> bytes:
    if member.problem:
        raise Unreadable(member.problem)
    return zlib.decompress(member.data)


def _is_download_host(url: str, api_url: str) -> bool:
    """GitHub serves archives from `codeload.` beside its API; a proxy may use another port."""
    api, target = urlsplit(api_url), urlsplit(url)
    beside = f"codeload.{(api.hostname or '').removeprefix('api.')}"
    return target.hostname in (api.hostname, beside) and target.scheme in ("https", api.scheme)
