"""Drives desks through their Inbox. The adapters are exercised in tests/scenarios."""

import asyncio
import itertools
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from bots.contract import Click, Command, DeliveryError, Message, Person, Place, Post
from bots.desk.context import Timings
from bots.ledger import queue
from bots.ledger.tables import questions
from citedesk.settings import Settings
from citedesk.wiring.desk import build_desk
from rag.exchange import Citation, Reply
from rag.passage import Passage

REFUNDS = Passage("docs", "refunds.md", "Refunds", "Refunds take 7 days.", url="https://h.test/r")
ANSWER = Reply(
    "document",
    "answered",
    "Refunds take 7 days. [1]",
    (Citation(1, REFUNDS, REFUNDS.text),),
    log=("route: document", "retrieve: 3 passages", "verify: pass"),
    checks=("verify: pass",),
    tried_queries=("refund time",),
    sure=True,
)
NOT_FOUND = Reply("document", "not_found", "The docs don't say.")
QUESTION = "How long do refunds take?"
PEOPLE = {
    "admins": ("UADMIN", "RADMINS"),
    "staff": ("USTAFF",),
    "staff_channel": ("CSTAFF",),
    "handoff": ("SGROUP",),
}
TIMINGS = Timings(lease=60, poll=0.05, first_retry=0.01, longest_retry=0.05, pulse=0.1, drain=30)
TIMINGS = replace(TIMINGS, pause=0, burst=0)  # Tests type faster than people.


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


async def settled(desk):
    """Returns once no question and no post is waiting, on any replica."""
    async with asyncio.timeout(120):
        while await desk.context.ledger.fetch(queue.depth) != (0, 0) or _in_hand(desk):
            await asyncio.sleep(0.01)


def _in_hand(desk):
    return desk._answering.claims or desk._courier.claims


@dataclass
class Sent:
    place: Place
    post: Post
    resume: bool


class MemoryPlatform:
    """Shows every post that it is given, so a double one is visible, unless told to resume."""

    def __init__(self, name="slack"):
        self.name = name
        self.connected = False
        self.sent = []
        self.edits = []
        self.files = []
        self.steps = []
        self.faults = []
        self.blocked = {}
        self.tries = 0
        self.run_error = None
        self.open_error = None
        self.is_down = False
        self.on_shown = lambda place, post: None

    def owns(self, identifier):
        return identifier.isdigit() == (self.name == "discord")

    async def check(self):
        return {}

    async def run(self, inbox):
        if self.run_error:
            raise self.run_error
        self.connected = True
        await asyncio.Event().wait()

    @asynccontextmanager
    async def working(self, place):
        yield self.steps.append

    async def post(self, place, post, *, resume=False):
        self.tries += 1
        if gate := self.blocked.get(place.channel_id):
            await gate.wait()
        if self.faults:
            raise self.faults.pop(0)
        if self.is_down:
            raise DeliveryError("503", "retry")
        self.on_shown(place, post)
        if not (resume and any((s.place, s.post.key) == (place, post.key) for s in self.sent)):
            self.sent.append(Sent(place, post, resume))
        return [f"ref:{post.key}"]

    async def edit(self, place, references, post):
        self.on_shown(place, post)
        self.edits.append(post)
        return references

    async def send_file(self, place, file, post):
        self.files.append((place, file))

    async def open_thread(self, place, post):
        if self.open_error:
            raise self.open_error
        self.sent.append(Sent(place, post, False))
        return replace(place, thread_id=post.key), post.key, "https://chat.test/opened"


class ScriptedAnswerer:
    def __init__(self):
        self.asked = []
        self.reply = ANSWER
        self.gates = {}

    def hold(self, word=""):
        """Questions that contain the word wait until the returned event is set."""
        return self.gates.setdefault(word, asyncio.Event())

    async def answer(self, question, on_step=None):
        self.asked.append(question)
        if on_step:
            on_step("Searching")
        for word, gate in list(self.gates.items()):
            if word in question.text:
                await gate.wait()
        return self.reply(question) if callable(self.reply) else self.reply


class Office:
    def __init__(self, reopen_ledger, config):
        self._reopen = reopen_ledger
        self._config = config
        self._ids = itertools.count(1)
        self._running = {}
        self.ledger = reopen_ledger()
        self.platform = MemoryPlatform()
        self.answerer = ScriptedAnswerer()
        self.skew = timedelta()
        self.desk = None

    def now(self):
        return datetime.now(UTC) + self.skew

    async def start(self, toml=None, *, settings=None, platforms=None, timings=None, **parts):
        if toml is not None:
            self._config.write_text(toml)
        self.desk = desk = build_desk(
            Settings(config=self._config, **PEOPLE | (settings or {})),
            self._reopen(),
            self.answerer,
            platforms or [self.platform],
            timings=replace(TIMINGS, **timings or {}),
            clock=self.now,
            **parts,
        )
        stop = asyncio.Event()
        self._running[desk] = stop, (task := asyncio.create_task(desk.run(stop)))
        await until(lambda: desk.context.usable or (task.done() and task.result()))
        return desk

    async def stop(self, desk=None):
        stop, task = self._running.pop(desk or self.desk)
        stop.set()
        await task

    async def settled(self):
        await settled(self.desk)

    async def come_back(self):
        """Ends the platform's outage, at a moment when no post is between the door and it."""
        await until(lambda: not _in_hand(self.desk))
        self.platform.is_down = False
        await self.settled()

    async def restart(self, toml=None, **options):
        await self.stop()
        await self.start(toml, **options)

    async def stop_all(self):
        for _, task in self._running.values():
            task.cancel()
        await asyncio.gather(*(task for _, task in self._running.values()), return_exceptions=True)

    def message(self, text=QUESTION, *, user="UANN", mention=True, thread=None, place=None, **more):
        message_id = f"m{next(self._ids)}"
        where = {"platform": "slack", "channel_id": "CHELP", "thread_id": message_id}
        return Message(
            thread.place if thread else Place(**where | (place or {})),
            message_id,
            Person(user) if isinstance(user, str) else user,
            text,
            more.pop("sent_at", self.now()),
            mentions_bot=mention,
            link=f"https://chat.test/{message_id}",
            **more,
        )

    async def send(self, text=QUESTION, **options):
        message = self.message(text, **options)
        await self.desk.receive(message)
        return message

    async def say(self, text=QUESTION, **options):
        """Sends a message, and waits for all that follows from it."""
        message = await self.send(text, **options)
        await self.settled()
        return message

    async def command(self, line, *, user="UADMIN", command_id=None, respond=None, **place):
        name, _, argument = line.partition(" ")
        private = []
        await self.desk.command(
            Command(
                Place(**{"platform": "slack", "channel_id": "CHELP"} | place),
                command_id or f"c{next(self._ids)}",
                Person(user) if isinstance(user, str) else user,
                name,
                argument,
                respond or _collect(private),
            )
        )
        return private

    async def click(self, sent, action, *, user="UANN", place=None):
        value = next(button.value for button in sent.post.buttons if button.action == action)
        private = []
        click = Click(place or sent.place, Person(user), action, value, _collect(private))
        await self.desk.click(click)
        return private[-1] if private else None

    def replies(self, message):
        return [sent for sent in self.platform.sent if sent.place == message.place]

    def texts(self, message):
        return [sent.post.text for sent in self.replies(message)]

    @property
    def staff_posts(self):
        return [sent for sent in self.platform.sent if sent.place.channel_id == "CSTAFF"]

    def rows(self, table=questions):
        with self.ledger.read() as db:
            return db.execute(select(table).order_by(*table.primary_key)).all()


def _collect(private):
    async def respond(post):
        private.append(post)

    return respond
