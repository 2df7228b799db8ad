"""What the Slack and Discord stand-ins share: one way for a test to act as people in a chat.

    question = await chat.say("How do refunds work?")
    answer = await chat.reply(question)
    assert "Thanks" in (await chat.private(await chat.click(answer, "helpful"))).text

Each is a strict loopback server for the real SDK. What the real service would refuse is
refused and listed in `violations`.
"""

import asyncio
import itertools
import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from aiohttp import web

PATIENCE = 90


async def until(condition, what="the condition", patience=PATIENCE):
    """Waits until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited in vain for {what}")
        await asyncio.sleep(0.005)
    return value


@dataclass(eq=False)
class Said:
    """A message by anyone. `channel` is the parent, also for a message inside a thread."""

    id: str
    channel: str
    text: str
    user: str
    thread: str = ""
    """The thread that it lies in; empty at channel level."""
    raw: dict = field(default_factory=dict, repr=False)
    buttons: dict = field(default_factory=dict)
    """Each button's action with its value."""
    pings: list = field(default_factory=list)
    """Whom it would notify."""
    deleted: bool = False
    edits: int = 0
    files: dict = field(default_factory=dict, repr=False)
    """Of those that the bot sent: each one's name with its bytes."""

    @property
    def conversation(self):
        return self.thread or self.id


@dataclass(eq=False)
class Upload:
    """A file on a message."""

    name: str
    data: bytes = b"x"
    media_type: str = "application/octet-stream"
    gone: bool = False
    """Deleted on Slack, and with an expired address on Discord."""
    moved_to: str = ""
    """Where its address redirects."""
    authorizations: list = field(default_factory=list)
    """That header of each request for it."""


@dataclass(eq=False)
class Interaction:
    """A command, click or form."""

    id: str
    user: str
    channel: str
    sent_at: float = field(default_factory=time.monotonic)
    ack_seconds: float | None = None
    private: list = field(default_factory=list)
    """What only this person was shown."""
    form: dict | None = None
    expired: bool = False
    """Set it to let the interaction's address or token lapse."""


@dataclass(eq=False)
class Fault:
    kind: str
    value: object
    times: int
    skip: int
    hits: list = field(default_factory=list)
    """When each call met it."""
    release: asyncio.Event = field(default_factory=asyncio.Event)


class ChatStandIn:
    """Subclasses name these ids: BOT, USER, OTHER_USER, STAFF, ADMIN, GROUP, CHANNEL,
    OTHER_CHANNEL, STAFF_CHANNEL, and make more with `user(n)` and `channel(n)`."""

    name = ""

    def __init__(self):
        self.url = ""
        self.messages = {}
        self._by_place = defaultdict(list)
        self.interactions = {}
        self.uploads = {}
        self.violations = []
        self.calls = Counter()
        """By operation: post, edit, delete, history, thread, private, working, connect, …"""
        self.call_times = defaultdict(list)
        self.indicators = []
        """The channel and text of each working indicator."""
        self.rate_limit = lambda operation: None
        """Returns the seconds that a 429 asks for, or None to let the call through."""
        self._faults = defaultdict(list)
        self._numbers = itertools.count(1)
        self._tasks = set()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        self._add_routes(app.router)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_route("*", "/{rest:.*}", self._unknown_route)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        self.drop_sockets()
        await self._runner.cleanup()

    @property
    def people(self):
        """The settings that make ADMIN an admin, STAFF staff and so on."""
        return {
            "CITEDESK_ADMINS": self.ADMIN,
            "CITEDESK_STAFF": self.STAFF,
            "CITEDESK_STAFF_CHANNEL": self.STAFF_CHANNEL,
            "CITEDESK_HANDOFF": self.GROUP,
        }

    # What people do. Subclasses add: say, deliver, edit, delete, command, click,
    # open_approval, answer_this.

    async def approve(self, said, *, user=None, **typed):
        """Chooses "Approve as answer", and sends its form with these boxes changed."""
        return await self.submit(await self.open_approval(said, user=user or self.STAFF), **typed)

    async def send_form(self, post, action, reply=None, *, user=None, **typed):
        """Presses a button that opens a form, and sends it."""
        typed |= {} if reply is None else {"reply": reply}
        return await self.submit(await self.click(post, action, user=user or self.STAFF), **typed)

    async def form(self, interaction):
        """Waits for the form, and returns what each of its boxes shows."""
        return self._boxes(await until(lambda: interaction.form, "the form"))

    async def submit(self, interaction, **typed):
        shown = await self.form(interaction)
        assert typed.keys() <= shown.keys()
        return await self._submit(interaction, shown | typed)

    def _store(self, said):
        self.messages[said.id] = said
        self._by_place[said.channel, said.thread].append(said)
        return said

    def _host(self, upload):
        """Returns the file's id and address."""
        self.uploads[file_id := str(next(self._numbers))] = upload
        return file_id, f"{self.url}/files/{file_id}"

    async def _download(self, request):
        upload = self.uploads[request.match_info["id"]]
        upload.authorizations.append(request.headers.get("Authorization"))

        async def perform():
            if upload.gone:
                return web.Response(status=404)
            if upload.moved_to:
                return web.Response(status=302, headers={"Location": upload.moved_to})
            refusal = self._refuse_download(request.headers.get("Authorization"))
            if refusal is not None:
                return refusal
            return web.Response(body=upload.data, content_type=upload.media_type)

        return await self._serve(request, "download", perform)

    async def connected(self, sockets=1):
        await until(lambda: self.open_sockets >= sockets, f"{self.name} to connect")

    # What they see.

    @property
    def posts(self):
        """The bot's visible messages, oldest first."""
        return [m for m in self.messages.values() if m.user == self.BOT and not m.deleted]

    def lying_in(self, channel, thread=""):
        """Everyone's visible messages at channel level, or in one thread."""
        return [said for said in self._by_place.get((channel, thread), ()) if not said.deleted]

    def posts_in(self, channel):
        return [post for post in self.posts if post.channel == channel]

    def replies(self, said):
        """The bot's messages after this one in its conversation."""
        flat = self.is_direct(said.channel) and not said.thread
        where = (said.channel, "" if flat else said.conversation)
        return [p for p in self.posts if (p.channel, p.thread) == where and p.id > said.id]

    async def reply(self, said, number=1):
        """Waits for the bot's nth message after this one."""
        await until(lambda: len(self.replies(said)) >= number, f"reply {number} to {said}")
        return self.replies(said)[number - 1]

    async def private(self, interaction, number=1):
        await until(lambda: len(interaction.private) >= number, f"private reply {number}")
        return interaction.private[number - 1]

    # What goes wrong.

    def fail(self, operation, kind, value=None, *, times=1, skip=0):
        """After `skip` good calls, the next `times` calls of an operation meet a fault.

        ratelimit: a 429 that asks for `value` seconds.   http: an HTML page with status `value`.
        error: the platform's error code `value`.         drop: done, but the connection is cut.
        hang: done, but not answered until `release` is set.
        """
        self._faults[operation].append(fault := Fault(kind, value, times, skip))
        return fault

    def heal(self):
        self._faults.clear()

    def _next_fault(self, operation):
        for fault in self._faults[operation]:
            if fault.skip:
                fault.skip -= 1
                return None
            if len(fault.hits) < fault.times:
                fault.hits.append(time.monotonic())
                return fault
        seconds = self.rate_limit(operation)
        return Fault("ratelimit", seconds, 1, 0) if seconds else None

    async def _serve(self, request, operation, perform):
        self.calls[operation] += 1
        self.call_times[operation].append(time.monotonic())
        fault = self._next_fault(operation)
        match fault and fault.kind:
            case "ratelimit":
                return self._too_many_requests(fault.value)
            case "http":
                page = "<html><h1>Try again later</h1></html>"
                return web.Response(status=fault.value, text=page, content_type="text/html")
            case "error":
                return self._error(fault.value)
        response = await perform()
        if fault and fault.kind == "hang":
            await fault.release.wait()
        elif fault and request.transport:
            request.transport.abort()
        return response

    async def _unknown_route(self, request):
        self.violations.append(f"unknown route {request.method} {request.path}")
        return web.Response(status=404)

    def _later(self, work):
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)


def json_response(body, status=200, headers=None):
    """Without a charset, which discord.py does not expect."""
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def environment(*chats):
    """The settings that point citedesk at these stand-ins and name their people."""
    people = {name: ",".join(chat.people[name] for chat in chats) for name in chats[0].people}
    return people | {name: value for chat in chats for name, value in chat.environment.items()}
