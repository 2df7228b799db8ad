"""The version of everything that the index stores, and what can be wrong with it."""

import errno
import json
from typing import Any

from rag.errors import CitedeskError

FORMAT = 1


class NoIndexError(CitedeskError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing is indexed yet. Run `citedesk ingest SOURCE` with a folder or the address "
            "of your help center, or `citedesk start` to try the sample."
        )


class DamagedIndexError(CitedeskError):
    def __init__(self, cause: str, fix: str = "Run `citedesk ingest` to rebuild it.") -> None:
        super().__init__(f"The index is damaged: {cause}. {fix}")
        self.cause = cause


class VectorSearchError(CitedeskError):
    """Chroma could not be reached, read or written."""


class StoreUnreachableError(CitedeskError):
    """PostgreSQL did not answer."""


def explain(error: CitedeskError | OSError) -> str:
    if isinstance(error, CitedeskError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space in the data folder's volume; nothing was lost."
    return f"Cannot read or write {error.filename or 'the index'}: {error.strerror or error}."


def dump_versioned(fields: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **fields}, sort_keys=True)


def load_versioned(text: str | bytes) -> dict[str, Any]:
    """Raises ValueError for what `dump_versioned` did not write."""
    fields = json.loads(text)
    if not isinstance(fields, dict) or not isinstance(version := fields.pop("format", None), int):
        raise ValueError("it has no format version")
    if version > FORMAT:
        raise CitedeskError(
            f"The index has format {version}, but this citedesk reads up to format {FORMAT}. "
            "Upgrade citedesk, or use another CITEDESK_DATA_DIR."
        )
    return fields
