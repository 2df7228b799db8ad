"""One Socket Mode connection, which reports its end instead of reconnecting by itself.

The SDK would retry a revoked token, or an address that has expired, for ever.
"""

import asyncio
import time
from contextlib import suppress

from slack_bolt.adapter.socket_mode.async_internals import run_async_bolt_app, send_async_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bots.slack.api import SlackOptions

OPEN_SECONDS = 10
CLOSE_SECONDS = 2
WATCH_SECONDS = 0.2


class Connection(SocketModeClient):
    def __init__(self, app: AsyncApp, options: SlackOptions, url: str) -> None:
        super().__init__(
            options.app_token, web_client=app.client, ping_interval=options.ping_interval
        )
        self.proxy = options.proxy
        self.wss_uri = url
        self._app = app
        self._replaced = False
        self.socket_mode_request_listeners.append(self._handle)

    async def _handle(self, client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        started = time.time()
        response = await run_async_bolt_app(self._app, request)
        await send_async_response(client, request, response, started)

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        self._replaced = True

    async def open(self) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.connect(), OPEN_SECONDS)  # type: ignore[no-untyped-call]
        return await self.is_connected()

    async def alive(self) -> bool:
        return not self._replaced and await self.is_connected()

    async def shut(self) -> None:
        """A silent peer never confirms the closing."""
        if self.current_session is not None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.current_session.close(), CLOSE_SECONDS)
        await self.close()  # type: ignore[no-untyped-call]
