"""Runs a job in a child process: Chroma's writes stall every thread, and a child can be killed.

`multiprocessing`, the pools built on it and `anyio.to_process` all start Python with the working
folder on the import path, where a docs folder's `random.py` would run. Hence this runner.
"""

import asyncio
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from citedesk.logs import configure_logging, hide_secrets, remember_secrets
from citedesk.settings import Settings
from rag.errors import CitedeskError

NICENESS = 10
"""The kernel then gives an answer about nine tenths of a core that both want."""

Result = TypeVar("Result")


async def run_in_child(
    job: Callable[[Settings], Result], settings: Settings, purpose: str = "indexing"
) -> Result:
    """Any failure is a CitedeskError. Cancelling kills the child, which a sync can bear."""
    # The settings hold secrets, so they go by pipe.
    command, pipe = (sys.executable, "-P", "-m", __name__), asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        output, _ = await child.communicate(pickle.dumps((job, settings)))
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if not output:
        raise CitedeskError(
            f"The {purpose} process ended with status {child.returncode}. "
            "If it ran out of memory, allow more; else see the log."
        )
    result: Result
    result, failure = pickle.loads(output)
    if failure:
        raise CitedeskError(failure)
    return result


def _main() -> None:
    os.nice(NICENESS)
    configure_logging(structured=True)
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(2, 1)  # What a library prints must not mix with the result.
        job, settings = pickle.load(sys.stdin.buffer)
        remember_secrets(settings.secrets())
        result, failure = None, ""
        try:
            result = job(settings)
        except CitedeskError as error:
            failure = str(error)
        except Exception as error:
            logging.getLogger("citedesk.child").exception("A child process failed.")
            failure = f"{type(error).__name__}: {error}"
        parent.write(pickle.dumps((result, hide_secrets(failure))))


if __name__ == "__main__":
    _main()
