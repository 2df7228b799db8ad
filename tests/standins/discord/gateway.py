"""The gateway: every session hears every event, a resume replays, and a new session does not."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.standins.chat import ChatStandIn

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION = 0, 1, 2, 6, 7, 9
HELLO, HEARTBEAT_ACK = 10, 11
MESSAGE_CONTENT = 1 << 15
PRIVILEGED = MESSAGE_CONTENT | 1 << 1 | 1 << 8


@dataclass(eq=False)
class Socket:
    ws: web.WebSocketResponse
    transport: asyncio.Transport
    silent: bool = False
    last_beat: float = field(default_factory=time.monotonic)

    async def send(self, op, data=None, **more):
        if not self.silent:
            with suppress(ConnectionError):
                await self.ws.send_json({"op": op, "d": data, **more})


@dataclass(eq=False)
class Session:
    reads_content: bool
    socket: Socket | None
    events: list = field(default_factory=list)


class Gateway(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.content_intent_allowed = True
        self.heartbeat_seconds = 41.25
        self.heartbeat_gaps = []
        self.intents = None
        """What the last session asked for."""
        self.sessions_left, self.sessions_reset_ms = 1000, 86_400_000
        self._sessions = {}

    @property
    def gateway_url(self):
        return f"ws{self.url.removeprefix('http')}/gateway"

    @property
    def open_sockets(self):
        return sum(bool(s.socket and not s.socket.silent) for s in self._sessions.values())

    def _detach(self):
        sockets = [session.socket for session in self._sessions.values() if session.socket]
        for session in self._sessions.values():
            session.socket = None
        return sockets

    def drop_sockets(self):
        for socket in self._detach():
            socket.transport.abort()

    def silence_sockets(self):
        """They stay open, but nothing more passes."""
        for socket in self._detach():
            socket.silent = True

    async def refresh_sockets(self):
        for socket in self._detach():
            await socket.send(RECONNECT)

    async def invalidate_sessions(self):
        sockets = self._detach()
        self._sessions.clear()
        for socket in sockets:
            await socket.send(INVALID_SESSION, False)

    async def close_sockets(self, code):
        for socket in self._detach():
            await socket.ws.close(code=code)

    async def dispatch(self, kind, data):
        """Sends any event."""
        for session in list(self._sessions.values()):
            is_message = kind in ("MESSAGE_CREATE", "MESSAGE_UPDATE")
            shown = self._as_seen(data, session.reads_content) if is_message else data
            await self._tell(session, kind, shown)

    async def _tell(self, session, kind, data):
        session.events.append((kind, data))
        if session.socket:
            await session.socket.send(DISPATCH, data, t=kind, s=len(session.events))

    async def _gateway(self, request):
        ws = web.WebSocketResponse()
        await ws.prepare(request)
        socket = Socket(ws, request.transport)
        await socket.send(HELLO, {"heartbeat_interval": self.heartbeat_seconds * 1000})
        handlers = {HEARTBEAT: self._beat, IDENTIFY: self._identify, RESUME: self._resume}
        async for frame in ws:
            if frame.type is WSMsgType.TEXT:
                message = json.loads(frame.data)
                await handlers[message["op"]](socket, message["d"])
        for session in self._sessions.values():
            if session.socket is socket:
                session.socket = None
        return ws

    async def _beat(self, socket, _):
        now = time.monotonic()
        self.heartbeat_gaps.append(now - socket.last_beat)
        socket.last_beat = now
        await socket.send(HEARTBEAT_ACK)

    async def _identify(self, socket, data):
        self.calls["connect"] += 1
        self.intents = data["intents"]
        self.sessions_left -= 1
        if self.sessions_left <= 0:
            self.violations.append("the day's last session, which resets the token")
        if data["token"] != self.token:
            await socket.ws.close(code=4004)
        elif self.intents & PRIVILEGED and not self.content_intent_allowed:
            await socket.ws.close(code=4014)
        else:
            session = Session(bool(self.intents & MESSAGE_CONTENT), socket)
            ready = {
                "user": self._user(self.BOT),
                "guilds": [{"id": guild, "unavailable": True} for guild in self._guild_ids],
                "session_id": f"session-{next(self._numbers)}",
                "resume_gateway_url": self.gateway_url,
                "application": {"id": self.BOT, "flags": 0},
            }
            await self._tell(session, "READY", ready)
            for guild in self._guild_ids:
                await self._tell(session, "GUILD_CREATE", self._guild(guild))
            self._sessions[ready["session_id"]] = session

    async def _resume(self, socket, data):
        self.calls["resume"] += 1
        session = self._sessions.get(data["session_id"])
        if session is None:
            await socket.send(INVALID_SESSION, False)
            return
        sent = data["seq"]
        while sent < len(session.events):
            kind, event = session.events[sent]
            sent += 1
            await socket.send(DISPATCH, event, t=kind, s=sent)
        session.socket = socket
        await self._tell(session, "RESUMED", {})
