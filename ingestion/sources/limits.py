"""What bounds a source."""

import time
from collections.abc import Callable
from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 50 * MB
    """One file, page or API reply, after decompression."""
    archive_bytes: int = 500 * MB
    """A `.jsonl` corpus, or a repository's archive, packed and unpacked."""
    pages: int = 20_000
    """Addresses fetched from one website, or pages of one API listing."""
    connections: int = 4
    timeout_seconds: float = 30
    sleep: Callable[[float], None] = time.sleep
    clock: Callable[[], float] = time.monotonic
