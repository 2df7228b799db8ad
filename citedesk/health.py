"""The health port: /healthz, /readyz and /metrics."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bots.desk.desk import Desk
from citedesk.ports import listening
from citedesk.readiness import Check, results
from rag.errors import CitedeskError
from rag.index.status import IndexStatus

ReadStatus = Callable[[], Awaitable[IndexStatus]]


@asynccontextmanager
async def health_port(
    desk: Desk,
    host: str,
    port: int,
    checks: Mapping[str, Check],
    is_loaded: Callable[[], bool],
    index_status: ReadStatus,
) -> AsyncIterator[None]:
    context = desk.context

    async def healthz(_: web.Request) -> web.Response:
        parts = await results({"ledger": checks["ledger"]})
        return _verdict({"ledger": parts["ledger"] and context.ledger_works})

    async def readyz(_: web.Request) -> web.Response:
        sockets = {name: platform.connected for name, platform in context.platforms.items()}
        # Staff cannot be looked for until the platform is connected.
        waiting = {f"{name}_staff" for name, is_connected in sockets.items() if not is_connected}
        parts = await results({name: checks[name] for name in checks if name not in waiting})
        parts["ledger"] &= context.ledger_works
        parts["index"] &= is_loaded()
        return _verdict(sockets | parts | {"running": not desk.stopping})

    async def metrics(_: web.Request) -> web.Response:
        with suppress(CitedeskError, OSError):
            status = await index_status()
            context.metrics.documents.set(status.documents)
            if status.last_success:
                context.metrics.last_sync.set(status.last_success.timestamp())
        body = generate_latest(context.metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes(web.get(f"/{route.__name__}", route) for route in (healthz, readyz, metrics))
    async with listening(app, host, port, "CITEDESK_HEALTH"):
        yield


def _verdict(checks: Mapping[str, bool]) -> web.Response:
    is_well = all(checks.values())
    return web.json_response({"ok": is_well, **checks}, status=200 if is_well else 503)
