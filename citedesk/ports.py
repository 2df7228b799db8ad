"""Serves an aiohttp application on a port that the settings name."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from rag.errors import UsageError


@asynccontextmanager
async def listening(
    app: web.Application, host: str, port: int, setting: str, grace_seconds: float = 1
) -> AsyncIterator[None]:
    """`setting` is what the names of the two settings start with."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=grace_seconds)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise UsageError(
                f"Cannot listen on {host}:{port}: {cause}. Change {setting}_PORT or {setting}_HOST."
            ) from error
        yield
    finally:
        await runner.cleanup()
