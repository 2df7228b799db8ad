"""The process that runs one sync for `serve`: a job on stdin, its record on stdout."""

import json
import logging
import os
import pickle
import sys
from dataclasses import dataclass
from datetime import datetime

from citedesk.logs import configure_logging, hide_secrets, remember_secrets
from citedesk.settings import Settings
from rag.errors import CitedeskError
from rag.index.history import SyncRecord, Trigger
from rag.models.cores import available_cores

NICENESS = 10
"""The kernel then gives an answer about nine tenths of a core that both want."""

log = logging.getLogger("citedesk.sync")


@dataclass(frozen=True, slots=True)
class Job:
    settings: Settings
    trigger: Trigger
    target: str = ""
    force: bool = False
    due: datetime | None = None
    """Set for a scheduled sync, which only one of several replicas runs."""

    def run(self) -> SyncRecord | None:
        from citedesk.wiring.index import build_syncer, open_store

        cores = self.settings.cores or available_cores()
        # Niceness does nothing against a container's quota, so one core stays free as well.
        if open_store(self.settings).state().live:
            cores = max(1, cores - 1)
        syncer = build_syncer(self.settings.model_copy(update={"cores": cores}))
        request = syncer.request_for(self.target, force=self.force, trigger=self.trigger)
        return syncer.sync_once(request, self.due) if self.due else syncer.sync(request)

    def failure(self, reason: str) -> SyncRecord:
        return SyncRecord.failure(self.trigger, hide_secrets(reason), self.target)


def main() -> None:
    os.nice(NICENESS)
    configure_logging(structured=True)
    job: Job = pickle.load(sys.stdin.buffer)
    remember_secrets(job.settings.secrets())
    try:
        record = job.run()
    except CitedeskError as error:
        record = job.failure(str(error))
    except Exception as error:
        log.exception("The sync failed.")
        record = job.failure(f"{type(error).__name__}: {error}")
    print(json.dumps(record.to_json() if record else None))


if __name__ == "__main__":
    main()
