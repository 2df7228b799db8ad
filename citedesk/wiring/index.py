"""Opens the index and the list of sources that the settings name."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, StrictBool

import citedesk
from citedesk.settings import Settings
from citedesk.settings.config_file import read_section
from ingestion.catalog import Catalog, check_name
from ingestion.sources.base import SourceSpec
from ingestion.sources.spec import parse_source
from rag.errors import UsageError
from rag.index.embedded import EmbeddedStore
from rag.index.live import LiveIndex
from rag.index.status import IndexStatus, read_status
from rag.index.store import IndexStore
from rag.text.durations import parse_duration

SAMPLE = Path(citedesk.__file__).parent / "sample" / "help-center"
SAMPLE_FOLDER = "sample"
SHORTEST_INTERVAL = timedelta(minutes=1)


def _interval(typed: object) -> timedelta:
    interval = parse_duration(typed) if isinstance(typed, str) else None
    if interval is None or interval < SHORTEST_INTERVAL:
        raise ValueError('write it as "15m", "2h" or "1d", and no less than "1m"')
    return interval


class SourceTable(BaseModel, extra="forbid"):
    """A `[sources.NAME]` table of citedesk.toml."""

    location: str
    internal: StrictBool = False
    base_url: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    spaces: tuple[str, ...] = ()
    every: Annotated[timedelta | None, BeforeValidator(_interval)] = None
    """No part of the `SourceSpec`, a change of which has every document read anew."""


def open_store(settings: Settings) -> IndexStore:
    """Touches neither disk nor network yet."""
    if not settings.chroma_url:
        return EmbeddedStore(settings.data_dir)
    if not settings.database_url:
        raise UsageError("CITEDESK_CHROMA_URL also needs CITEDESK_DATABASE_URL. Set both.")
    from rag.index.shared import SharedStore

    database_url = settings.database_url.get_secret_value()
    return SharedStore(settings.data_dir, database_url, settings.chroma_url)


def open_index(settings: Settings) -> LiveIndex:
    """Its `view` raises NoIndexError until something is indexed."""
    catalog = open_catalog(settings)
    internal = frozenset(name for name, spec in catalog.declared.items() if spec.internal)
    return LiveIndex(catalog.store, internal, lambda state: catalog.nesting(state).owner)


def open_catalog(settings: Settings) -> Catalog:
    try:
        listed = [parse_source(typed, must_exist=False) for typed in settings.sources]
    except UsageError as error:
        raise UsageError(f"CITEDESK_SOURCES: {error}") from None
    return Catalog(open_store(settings), _declared(settings), listed)


def read_intervals(settings: Settings) -> dict[str, timedelta]:
    return {name: table.every for name, table in _tables(settings).items() if table.every}


def index_status(settings: Settings) -> IndexStatus:
    from ingestion.schedule import Nightly

    upcoming = Nightly(settings.ingest_time, settings.zone).next(datetime.now(UTC))
    return read_status(open_store(settings), upcoming)


def sample_settings(settings: Settings) -> Settings:
    """The same bot over the bundled sample, which has a data folder of its own."""
    data_dir = settings.data_dir / SAMPLE_FOLDER
    return settings.model_copy(
        update={
            "data_dir": data_dir,
            "sources": (str(SAMPLE),),
            "database_url": None,
            "chroma_url": None,
            "gate_questions": None,
        }
    )


def _tables(settings: Settings) -> dict[str, SourceTable]:
    """The sample takes the operator's name and wording from the file, but not their sources."""
    is_sample = settings.data_dir.name == SAMPLE_FOLDER and settings.sources == (str(SAMPLE),)
    return {} if is_sample else read_section(settings.config, "sources", dict[str, SourceTable])


def _declared(settings: Settings) -> dict[str, SourceSpec]:
    specs = {}
    for name, table in _tables(settings).items():
        try:
            specs[name] = parse_source(
                table.location,
                check_name(name),
                **table.model_dump(exclude={"location", "every"}),
                relative_to=settings.config.parent,
                must_exist=False,
            )
        except UsageError as error:
            raise UsageError(f"{settings.config}: sources.{name}: {error}") from None
    return specs
