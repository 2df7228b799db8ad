"""Whether a question would be answered and kept: the checks behind /readyz, shared with doctor."""

import asyncio
import logging
import shutil
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bots.chat.checks import Advice, ChecksStaff
from bots.contract import Platform
from bots.ledger.database import Ledger
from citedesk.files import MAKE_ROOM
from rag.errors import CitedeskError
from rag.index.live import LiveIndex

log = logging.getLogger(__name__)

LEAST_FREE_MB = 100
PATIENCE_SECONDS = 2.0
"""A check that takes longer goes on, and its last result stands meanwhile."""
MINUTE, HOUR = 60.0, 3600.0


@dataclass(slots=True)
class Check:
    """`run` raises CitedeskError with the cause and the fix. Costly ones rest between runs."""

    run: Callable[[], Awaitable[object]]
    rest_after_pass: float = 0.0
    rest_after_failure: float = 0.0
    passed: bool = field(default=False, init=False)
    _cause: str = field(default="", init=False)
    _due: float = field(default=float("-inf"), init=False)
    _task: asyncio.Task[None] | None = field(default=None, init=False)

    def refresh(self, clock: Callable[[], float]) -> asyncio.Task[None]:
        if not self._task or (self._task.done() and clock() >= self._due):
            self._task = asyncio.create_task(self._try(clock))
        return self._task

    async def _try(self, clock: Callable[[], float]) -> None:
        cause = ""
        try:
            await self.run()
        except Exception as error:  # noqa: BLE001 - a job's boundary
            cause = str(error) or type(error).__name__
        if cause and cause != self._cause:
            log.warning("Not ready: %s", cause)  # The port has no authentication, so only here.
        self.passed, self._cause = not cause, cause
        self._due = clock() + (self.rest_after_failure if cause else self.rest_after_pass)


async def results(
    checks: Mapping[str, Check], clock: Callable[[], float] = time.monotonic
) -> dict[str, bool]:
    tasks = [check.refresh(clock) for check in checks.values()]
    await asyncio.wait(tasks, timeout=PATIENCE_SECONDS)
    return {name: check.passed for name, check in checks.items()}


def readiness_checks(
    data_dir: Path,
    ledger: Ledger,
    index: LiveIndex,
    platforms: Iterable[Platform],
    try_tools: Callable[[], Awaitable[None]] | None,
) -> dict[str, Check]:
    checks = {
        "ledger": Check(ledger.probe),
        "storage": Check(partial(asyncio.to_thread, check_folder, data_dir)),
        "index": Check(partial(asyncio.to_thread, index.check)),
    }
    if ledger.embedded:  # A server looks after its own pages.
        checks["integrity"] = Check(partial(asyncio.to_thread, ledger.verify), 6 * HOUR, MINUTE)
    for platform in platforms:
        if isinstance(platform, ChecksStaff):
            checks[f"{platform.name}_staff"] = Check(
                partial(_reach_staff, platform), MINUTE, MINUTE
            )
    if try_tools:
        checks["tools"] = Check(try_tools, HOUR, MINUTE)
    return checks


def check_folder(folder: Path) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
        free_mb = shutil.disk_usage(folder).free // 2**20
    except OSError as error:
        fix = "Set CITEDESK_DATA_DIR to a writable folder with free space."
        raise CitedeskError(f"Cannot write to {folder}: {error.strerror}. {fix}") from None
    if free_mb < LEAST_FREE_MB:
        left = f"{free_mb} MB are left, and {LEAST_FREE_MB} are needed"
        raise CitedeskError(f"The disk of {folder} is full: {left}. {MAKE_ROOM}")


async def _reach_staff(platform: ChecksStaff) -> None:
    for subject, fix in (await platform.check_staff()).items():
        if fix and not isinstance(fix, Advice):
            raise CitedeskError(f"{subject}: {fix}")
