"""`citedesk serve`: everything in one process."""

import asyncio
import ctypes
import gc
import logging
import os
import platform
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from filelock import Timeout

from bots.desk.desk import Desk
from bots.desk.warming import WarmingAnswerer
from citedesk.health import health_port
from citedesk.readiness import readiness_checks
from citedesk.settings import Settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.api import api_port, build_calls
from citedesk.wiring.approved import build_approved
from citedesk.wiring.channels import build_policy
from citedesk.wiring.desk import build_desk
from citedesk.wiring.index import open_catalog, open_index
from citedesk.wiring.insights import build_plugin
from citedesk.wiring.ledger import open_ledger, serving_lock
from citedesk.wiring.platforms import build_platforms
from citedesk.wiring.sync import build_sync_service
from rag.state import Parts

log = logging.getLogger(__name__)

THREAD_GRACE_SECONDS = 2.0
THREAD_SWITCH_SECONDS = 0.001
"""Storing a question takes the interpreter's lock dozens of times before Slack gets its ack."""
M_ARENA_MAX, MOST_HEAPS = -8, 2
"""Chroma starts new threads for each generation, and glibc gives threads up to 8 heaps a core.
Each heap keeps what was freed in it, so memory would grow with every sync."""


def run_service(settings: Settings) -> None:
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, MOST_HEAPS)
    # A thread cannot be cancelled, and one that downloads a model would hold up the exit.
    impatience = threading.Timer(THREAD_GRACE_SECONDS, os._exit, [0])
    try:
        with asyncio.Runner() as runner:
            runner.run(_serve(settings))
            impatience.start()
    finally:
        impatience.cancel()


async def _serve(settings: Settings) -> None:
    stop = _stop_on_signals()
    # Mistakes in the settings show before anything is created or connected.
    build_policy(settings)
    platforms, has_sources = build_platforms(settings), bool(open_catalog(settings).specs())
    async with AsyncExitStack() as stack:
        ledger = stack.enter_context(open_ledger(settings))
        if ledger.embedded:
            with suppress(Timeout):
                stack.enter_context(serving_lock(settings))
        index, syncs = open_index(settings), build_sync_service(settings)
        graph = build_answerer(settings, index, build_approved(settings, ledger))
        answerer = WarmingAnswerer(graph, graph.warm, syncs.status, has_sources=has_sources)
        plugin = partial(build_plugin, settings, ledger, index)
        desk = build_desk(
            settings, ledger, answerer, platforms, syncs=syncs, library=index, plugin=plugin
        )
        if port := settings.health_port:
            try_tools = _trial_tool_call(graph.parts, settings.deadline_seconds)
            checks = readiness_checks(settings.data_dir, ledger, index, platforms, try_tools)
            await stack.enter_async_context(
                health_port(
                    desk, settings.health_host, port, checks, answerer.is_warm, syncs.status
                )
            )
        if settings.api_port:
            calls = build_calls(settings, desk, answerer, graph.parts, "http")
            await stack.enter_async_context(api_port(settings, calls, syncs.request))
            log.info("The API listens on %s:%d", settings.api_host, settings.api_port)
        await _run(desk, answerer, graph.parts, stop)


def _trial_tool_call(parts: Parts, seconds: float) -> Callable[[], Awaitable[None]] | None:
    if not (parts.writer and parts.branches.tools):
        return None
    return partial(parts.writer.model.try_out, seconds, tools=True)


async def _run(desk: Desk, answerer: WarmingAnswerer, parts: Parts, stop: asyncio.Event) -> None:
    async def warm() -> None:
        await answerer.warm()
        # Until now the desk went by spelling, so that no acknowledgement waited for a model.
        desk.context.understander = parts.understander

    # Full collections would walk every imported module, and stall the sockets meanwhile.
    gc.freeze()
    names = " and ".join(name.title() for name in desk.context.platforms)
    log.info("Starting on %s", names or "the API alone")
    warming = asyncio.create_task(warm())
    try:
        await desk.run(stop)
    finally:
        warming.cancel()
    log.info("Stopped")


def _stop_on_signals() -> asyncio.Event:
    """A second signal ends the process at once, which loses nothing either."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    signals = (signal.SIGTERM, signal.SIGINT)

    def on_signal(*_: object) -> None:
        loop.call_soon_threadsafe(stop.set)
        for number in signals:
            signal.signal(number, signal.SIG_DFL)

    for number in signals:
        signal.signal(number, on_signal)
    return stop
