"""The HTTP API."""

import hmac
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from bots.api.openapi import describe
from bots.api.shapes import AskRequest, Failure, ReplyObject, SyncAccepted, SyncRequest
from bots.desk.calls import Calls, RefusedError
from rag.errors import CitedeskError, UsageError
from rag.exchange import Turn
from rag.text.markdown import shorten

log = logging.getLogger(__name__)

MOST_BYTES = 256 * 1024
Shape = TypeVar("Shape", bound=BaseModel)


def build_app(
    calls: Calls,
    request_sync: Callable[[str], Awaitable[None]],
    token: str,
    hide_secrets: Callable[[str], str],
) -> web.Application:
    """`request_sync` raises UsageError for a target that is not configured."""
    description = describe()

    async def ask(request: web.Request) -> web.Response:
        _check_token(request, token)
        body = await _read(request, AskRequest)
        history = [Turn(said.role, said.text) for said in body.history or ()]
        return _json(200, ReplyObject.of(await calls.ask(body.question, history)))

    async def sync(request: web.Request) -> web.Response:
        _check_token(request, token)
        body = await _read(request, SyncRequest)
        await calls.count("sync")
        await request_sync(" ".join(filter(None, [body.source, body.page])))
        return _json(202, SyncAccepted())

    async def openapi(_: web.Request) -> web.Response:
        return web.json_response(description)

    @web.middleware
    async def failures(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPException as error:
            names = hdrs.ALLOW, hdrs.WWW_AUTHENTICATE
            kept = {str(name): error.headers[name] for name in names if name in error.headers}
            return _failure(error.status, error.text or error.reason, kept)
        except UsageError as error:
            return _failure(400, hide_secrets(str(error)))
        except RefusedError as error:
            status = 429 if error.why == "too_fast" else 503
            return _failure(status, str(error), {"Retry-After": str(error.retry_seconds)})
        except Exception as error:
            log.exception("A call to %s failed", request.path)
            status = 503 if isinstance(error, CitedeskError) else 500
            return _failure(status, "It failed. The log has the cause.", {"Retry-After": "60"})

    app = web.Application(middlewares=[failures], client_max_size=MOST_BYTES)
    app.add_routes(
        [web.post("/v1/ask", ask), web.post("/v1/sync", sync), web.get("/openapi.json", openapi)]
    )
    return app


def _check_token(request: web.Request, token: str) -> None:
    scheme, _, given = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    is_right = hmac.compare_digest(given.strip().encode(errors="surrogateescape"), token.encode())
    if not (is_right and scheme.lower() == "bearer"):
        raise web.HTTPUnauthorized(
            text="The token is missing or wrong. Send Authorization: Bearer TOKEN.",
            headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
        )


async def _read(request: web.Request, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(await request.read() or b"{}")
    except (web.RequestPayloadError, ConnectionError):
        raise UsageError("The body is cut short, or not encoded as its headers say.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = shorten(".".join(map(str, problem["loc"])), 80) or "The body"
        raise UsageError(f"{where}: {problem['msg']}.") from None


def _failure(status: int, cause: str, headers: dict[str, str] | None = None) -> web.Response:
    return _json(status, Failure(error=cause), headers)


def _json(status: int, body: BaseModel, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response(text=body.model_dump_json(), status=status, headers=headers)
