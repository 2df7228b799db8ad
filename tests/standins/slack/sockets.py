"""Socket Mode: each envelope goes to one socket, and an event is resent until acknowledged."""

import asyncio
import itertools
import json
import time
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.standins.chat import ChatStandIn, Interaction

ACK_SECONDS = 3
RETRIES = 3


@dataclass(eq=False)
class Socket:
    ws: web.WebSocketResponse
    transport: asyncio.Transport
    silent: bool = False
    retiring: bool = False


@dataclass(eq=False)
class Envelope:
    type: str
    payload: dict
    attempt: int = 0
    interaction: Interaction | None = None
    socket: Socket | None = None
    sent_at: float = 0.0
    overdue: bool = False


class SocketMode(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.unacknowledged = {}
        self.ack_seconds = []
        self.missed_acks = 0
        """Envelopes that a listening socket did not acknowledge in time."""
        self.resend_after = ACK_SECONDS
        self._sockets = []
        self._tickets = set()
        self._turn = itertools.count()

    async def __aenter__(self):
        await super().__aenter__()
        self._later(self._resend())
        return self

    @property
    def open_sockets(self):
        return sum(not (socket.silent or socket.retiring) for socket in self._sockets)

    @property
    def unacknowledged_events(self):
        """Without commands and clicks, which are never sent again."""
        return [one for one in self.unacknowledged.values() if one.type == "events_api"]

    def drop_sockets(self):
        for socket in self._sockets:
            socket.transport.abort()
        self._sockets.clear()

    def silence_sockets(self):
        """They stay open, but nothing more passes."""
        for socket in self._sockets:
            socket.silent = True

    async def refresh_sockets(self):
        for socket in list(self._sockets):
            socket.retiring = True
            await socket.ws.send_json({"type": "disconnect", "reason": "refresh_requested"})

    def _new_socket_url(self):
        self._tickets.add(ticket := str(next(self._numbers)))
        return f"ws{self.url.removeprefix('http')}/link?ticket={ticket}"

    async def _link(self, request):
        if request.query.get("ticket") not in self._tickets:
            return web.Response(status=401)
        self._tickets.remove(request.query["ticket"])
        ws = web.WebSocketResponse(autoping=False)
        await ws.prepare(request)
        await ws.send_json({"type": "hello"})
        self._sockets.append(socket := Socket(ws, request.transport))
        with suppress(ConnectionError):
            async for frame in ws:
                if frame.type is WSMsgType.PING and not socket.silent:
                    await ws.pong(frame.data)
                elif frame.type is WSMsgType.TEXT and not socket.silent:
                    self._acknowledged(json.loads(frame.data)["envelope_id"])
        with suppress(ValueError):
            self._sockets.remove(socket)
        return ws

    def _acknowledged(self, envelope_id):
        if envelope := self.unacknowledged.pop(envelope_id, None):
            self.ack_seconds.append(time.monotonic() - envelope.sent_at)
            if envelope.interaction:
                envelope.interaction.ack_seconds = self.ack_seconds[-1]

    async def send(self, kind, payload, *, attempt=0, interaction=None):
        envelope_id = f"envelope-{next(self._numbers)}"
        envelope = self.unacknowledged[envelope_id] = Envelope(kind, payload, attempt, interaction)
        await self._transmit(envelope_id, envelope)

    async def _transmit(self, envelope_id, envelope):
        sockets = [socket for socket in self._sockets if not socket.retiring]
        if not sockets:
            return
        envelope.attempt += envelope.socket is not None
        envelope.socket = sockets[next(self._turn) % len(sockets)]
        envelope.sent_at, envelope.overdue = time.monotonic(), False
        frame = {
            "type": envelope.type,
            "envelope_id": envelope_id,
            "payload": envelope.payload,
            "retry_attempt": envelope.attempt,
            "retry_reason": "timeout" if envelope.attempt else "",
        }
        if not envelope.socket.silent:
            with suppress(ConnectionError):
                await envelope.socket.ws.send_json(frame)

    async def _resend(self):
        while True:
            await asyncio.sleep(0.02)
            for envelope_id, envelope in list(self.unacknowledged.items()):
                if self._is_due(envelope):
                    await self._transmit(envelope_id, envelope)

    def _is_due(self, envelope):
        if envelope.socket is None:
            return True
        listening = envelope.socket in self._sockets
        waited = time.monotonic() - envelope.sent_at
        if listening and not (envelope.socket.silent or envelope.overdue) and waited > ACK_SECONDS:
            envelope.overdue = True
            self.missed_acks += 1
        may_repeat = envelope.type == "events_api" and envelope.attempt < RETRIES
        return may_repeat and (not listening or waited > self.resend_after)
