"""An index of its own for documents that are no part of the help center."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ingestion.catalog import Catalog
from ingestion.sources.base import Finding, SourceSpec
from ingestion.sync import Request, Syncer
from rag.errors import CitedeskError
from rag.index.embedded import EmbeddedStore
from rag.index.live import LiveIndex
from rag.models.encoders import Encoders


@dataclass(frozen=True, slots=True)
class _Given:
    findings: Iterable[Finding]

    def read(self, known: Mapping[str, str], only: str | None = None) -> Iterator[Finding]:
        return iter(self.findings)


def build_index(
    folder: Path, source: str, documents: Iterable[Finding], encoders: Encoders
) -> LiveIndex:
    """Makes `folder` hold exactly these documents. Raises CitedeskError if that fails.

    An iterator that raises CitedeskError after some documents leaves an index of those.
    """
    catalog = Catalog(EmbeddedStore(folder), {source: SourceSpec(source, "")})
    record = Syncer(catalog, lambda _: _Given(documents), encoders).sync(Request(force=True))
    if record.status == "failed":
        raise CitedeskError(record.failed[0]["reason"])
    return open_folder(folder)


def open_folder(folder: Path) -> LiveIndex:
    return LiveIndex(EmbeddedStore(folder))
