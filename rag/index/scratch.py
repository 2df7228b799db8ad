"""Folders that belong to one process, and are cleared away after it even if it was killed."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    sweep_scratch(parent)
    with _owned(parent / uuid.uuid4().hex) as folder:
        folder.mkdir()
        yield folder


def sweep_scratch(parent: Path) -> None:
    for folder in parent.glob("*/"):
        with suppress(OSError), _owned(folder):  # Its owner is alive.
            pass


@contextmanager
def _owned(folder: Path) -> Iterator[Path]:
    marker = folder.with_suffix(".lock")
    with FileLock(marker, timeout=0, thread_local=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            marker.unlink(missing_ok=True)
