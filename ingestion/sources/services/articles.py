"""What all help centers share: from listed articles to findings."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from ingestion.formats.content import Content, Unreadable, fingerprint, links_from
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.reader import guarded
from ingestion.sources.base import Finding, Incomplete, Private, Skipped, SourceSpec, Unchanged
from ingestion.sources.findings import findings_of, left_out, pick, unreadable
from ingestion.sources.limits import Limits
from ingestion.sources.services.api import ApiError, Login
from rag.text.decoding import normalize
from rag.text.markdown import one_line


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    title: str
    html: str
    url: str
    is_draft: bool = False
    restriction: str = ""
    """Why it is not for everyone, or not known to be."""


Listed = Article | Finding


class HelpCenter(ABC):
    def __init__(self, spec: SourceSpec, limits: Limits, login: Login) -> None:
        self.spec = spec
        self.login = login
        self.limits = limits
        self.base = spec.location.partition(":")[2]

    @abstractmethod
    def articles(self, known: Collection[str]) -> Iterator[Listed]:
        """Every article that the service lists, whoever it is for."""

    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        if only is None:
            return self._findings(known, known)
        return pick(only, known, lambda versions: self._findings(known, versions))

    def _findings(self, known: Mapping[str, str], versions: Mapping[str, str]) -> Iterator[Finding]:
        seen: set[str] = set()
        for item in self.articles(known):
            if not isinstance(item, Article):
                yield item
            elif item.is_draft or (item.restriction and not self.spec.internal):
                yield Private(item.id, "draft" if item.is_draft else item.restriction)
            elif item.id not in seen:
                seen.add(item.id)
                yield from self._read(item, versions)

    def _read(self, article: Article, known: Mapping[str, str]) -> Iterator[Finding]:
        resolve = links_from(article.url)
        url, title = links_from("")(article.url), one_line(article.title)
        version = fingerprint(title, article.html, url)
        if reason := left_out(self.spec, article.id, unquote(urlsplit(url).path)):
            yield Skipped(article.id, reason, drop=True)
        elif known.get(article.id) == version:
            yield Unchanged(article.id)
        else:
            try:
                content = guarded(
                    lambda: Content(title, fragment_to_markdown(article.html, resolve))
                )
                yield from findings_of(article.id, content, "", url, version)
            except Unreadable as error:
                yield unreadable(article.id, str(error), known)


def carrying_on(items: Iterator[Listed]) -> Iterator[Listed]:
    """One locale, folder or space may fail, and the next may hold an article to withdraw."""
    try:
        yield from items
    except ApiError as error:
        if error.status == 401:
            raise
        yield Incomplete(str(error))


def text(value: Any) -> str:
    return normalize(value) if isinstance(value, str) else ""
