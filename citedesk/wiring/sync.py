"""Builds the sync with its gate, and the service that runs it beside a bot."""

from functools import partial

from citedesk.child import run_in_child
from citedesk.logs import hide_secrets
from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, open_store, read_intervals
from citedesk.wiring.insights import build_gate
from citedesk.wiring.search import build_encoders, spare_cores
from citedesk.wiring.sources import open_source
from ingestion.progress import Progress, silent
from ingestion.schedule import Nightly
from ingestion.service import Job, SyncService
from ingestion.sync import Syncer
from rag.index.history import SyncRecord


def build_syncer(settings: Settings, progress: Progress = silent) -> Syncer:
    return Syncer(
        open_catalog(settings),
        partial(open_source, settings),
        build_encoders(settings),
        gate=partial(build_gate, settings),
        redact=hide_secrets,
        progress=progress,
    )


def build_sync_service(settings: Settings) -> SyncService:
    return SyncService(
        open_store(settings),
        Nightly(settings.ingest_time, settings.zone),
        partial(open_catalog, settings),
        lambda job: run_in_child(partial(_run_job, job), settings),
        partial(read_intervals, settings),
    )


def _run_job(job: Job, settings: Settings) -> SyncRecord | None:
    if open_store(settings).state().live:
        settings = settings.model_copy(update={"cores": spare_cores(settings)})
    syncer = build_syncer(settings)
    request = syncer.request_for(job.target, force=job.force, trigger=job.trigger)
    return syncer.sync_once(request, job.due) if job.due else syncer.sync(request)
