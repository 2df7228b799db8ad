"""The files of a `.tar.gz` in memory. Nothing is ever unpacked to disk."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ingestion.sources.base import SourceError, TooLargeSourceError
from ingestion.sources.findings import too_large
from ingestion.sources.limits import Limits
from rag.text.decoding import normalize

MAX_MEMBERS = 200_000


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    """Below the archive's one top folder."""
    data: bytes = b""
    problem: str = ""


class _BoundedGzip(gzip.GzipFile):
    limit = 0

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > self.limit:
            raise TooLargeSourceError(f"The repository is {too_large(self.limit)} once unpacked.")
        return super().read(size)


def members(archive: bytes, is_wanted: Callable[[str], bool], limits: Limits) -> Iterator[Member]:
    stream = _BoundedGzip(fileobj=io.BytesIO(archive))
    stream.limit = limits.archive_bytes
    try:
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for count, info in enumerate(tar):
                if count >= MAX_MEMBERS:
                    raise TooLargeSourceError(f"The repository has over {MAX_MEMBERS:,} files.")
                path = normalize(info.name.partition("/")[2])
                if not info.isdir() and is_wanted(path):
                    yield _member(tar, info, path, limits.file_bytes)
        while stream.read(2**20):
            pass  # Only the end of the stream proves that the listing was whole.
    except (tarfile.TarError, OSError, EOFError, zlib.error):
        raise SourceError("The repository's archive is damaged or cut short.") from None


def _member(tar: tarfile.TarFile, info: tarfile.TarInfo, path: str, limit: int) -> Member:
    if info.size > limit:
        return Member(path, problem=too_large(limit))
    file = tar.extractfile(info) if info.isfile() else None
    return Member(path, file.read()) if file else Member(path, problem="a symbolic link")
