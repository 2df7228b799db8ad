"""The process that indexes one repository: the job on stdin, a failure's cause on stdout."""

import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path

from citedesk.logs import hide_secrets, remember_secrets
from citedesk.settings import Settings
from citedesk.wiring.search import build_encoders
from citedesk.wiring.sources import open_repository, source_limits
from citedesk.wiring.sync_child import NICENESS
from ingestion.sources.base import Document, SourceSpec
from ingestion.sources.findings import too_large
from ingestion.sources.limits import MB
from ingestion.standalone import build_index
from rag.errors import CitedeskError
from rag.models.cores import available_cores
from rag.outside.repositories import TooLargeError

TOO_LARGE = 3
ARCHIVE_PER_TEXT = 20
"""Images and other files that are never indexed make an archive larger than its text."""
MAX_FILE_BYTES = MB
"""A larger file is generated, or data."""


def read_repository(settings: Settings, name: str) -> list[Document]:
    """All of it before anything is embedded, so that a large one is refused early."""
    allowed = int(settings.repository_megabytes * MB)
    limits = replace(
        source_limits(settings),
        file_bytes=MAX_FILE_BYTES,
        archive_bytes=max(allowed * ARCHIVE_PER_TEXT, MB),
    )
    source = open_repository(settings, SourceSpec(name, f"github:{name}"), limits, with_code=True)
    refusal = TooLargeError(f"it is over CITEDESK_REPOSITORY_MEGABYTES ({allowed / MB:g}).")
    documents, size = [], 0
    try:
        for finding in source.read({}):
            if isinstance(finding, Document):
                documents.append(finding)
                if (size := size + len(finding.text.encode(errors="replace"))) > allowed:
                    raise refusal
    except CitedeskError as error:
        raise (refusal if too_large(limits.archive_bytes) in str(error) else error) from None
    return documents


def index_repository(settings: Settings, name: str, folder: Path) -> None:
    encoders = build_encoders(settings, max(1, (settings.cores or available_cores()) - 1))
    build_index(folder, f"github:{name}", read_repository(settings, name), encoders)


def main() -> None:
    os.nice(NICENESS)
    settings, name, folder = pickle.load(sys.stdin.buffer)
    remember_secrets(settings.secrets())
    try:
        index_repository(settings, name, folder)
    except Exception as error:  # noqa: BLE001
        print(hide_secrets(str(error) or type(error).__name__))
        sys.exit(TOO_LARGE if isinstance(error, TooLargeError) else 1)


if __name__ == "__main__":
    main()
