"""Builds the cache of indexed GitHub repositories."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from citedesk.child import run_in_child
from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders, build_searcher, spare_cores
from citedesk.wiring.sources import open_repository, source_limits
from ingestion.repositories import DAY, RepositoryCache, index_repository
from ingestion.sources.base import SourceSpec
from ingestion.sources.limits import MB

ARCHIVE_PER_TEXT = 20
"""Images and other files that are never indexed make an archive larger than its text."""
MAX_FILE_BYTES = MB
"""A larger file is generated, or data."""


def build_repository_cache(settings: Settings) -> RepositoryCache:
    return RepositoryCache(
        settings.data_dir / "repositories",
        lambda name, folder: run_in_child(partial(_index, name, folder), settings),
        partial(build_searcher, settings),
        count=settings.repository_count,
        fresh_seconds=settings.repository_days * DAY,
        indexing_seconds=settings.repository_seconds,
    )


def _index(name: str, folder: Path, settings: Settings) -> bool:
    allowed = int(settings.repository_megabytes * MB)
    limits = replace(
        source_limits(settings),
        file_bytes=MAX_FILE_BYTES,
        archive_bytes=max(allowed * ARCHIVE_PER_TEXT, MB),
    )
    source = open_repository(settings, SourceSpec(name, f"github:{name}"), limits, with_code=True)
    encoders = build_encoders(settings, spare_cores(settings))
    return index_repository(name, source, allowed, folder, encoders)
