"""Opening a source with the credentials and limits from the settings."""

from citedesk.settings import Settings
from ingestion.sources.base import Source, SourceSpec
from ingestion.sources.folder import FolderSource
from ingestion.sources.limits import MB, Limits


def open_source(settings: Settings, spec: SourceSpec) -> Source:
    """Touches neither disk nor network; `read` does."""
    return FolderSource(spec, source_limits(settings))


def source_limits(settings: Settings) -> Limits:
    return Limits(
        file_bytes=int(settings.max_file_mb * MB),
        pages=settings.max_pages,
        connections=settings.crawl_connections,
        timeout_seconds=settings.fetch_seconds,
    )
