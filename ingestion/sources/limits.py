"""What bounds a source."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 50 * MB
    """One file, page or API reply, after decompression."""
    archive_bytes: int = 500 * MB
    """A `.jsonl` corpus, or a repository's archive once unpacked."""
    pages: int = 20_000
    """Addresses fetched from one website, or requests to one API."""
    connections: int = 4
    timeout_seconds: float = 30
