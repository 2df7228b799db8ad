"""The real adapters, desk and ledger in the test's own process, with scripted answers."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

from bots.desk.context import Timings
from bots.ledger.database import Ledger
from citedesk.settings import load_settings
from citedesk.wiring.desk import build_desk
from citedesk.wiring.ledger import ledger_path
from rag.exchange import Citation, Reply
from rag.passage import Passage
from tests.bots.desk.office import settled
from tests.standins.adapters import adapter_for
from tests.standins.chat import environment, until

PASSAGE = Passage("docs", "refunds.md", "Refunds", "7 days.", url="https://help.example/refunds")
QUICK = Timings(lease=60, poll=0.02, drain=0.1, first_retry=0.02, longest_retry=0.1, pulse=0.1)
QUICK = replace(QUICK, pause=0, burst=0)  # Tests type faster than people.
MARKER_ID = "1"


def answer(text, passage=PASSAGE):
    return Reply("document", "answered", text, (Citation(1, passage, passage.text),), sure=True)


class ScriptedAnswerer:
    """Answers "About: QUESTION [1]" unless `script` is replaced. Clear `gate` to make it wait."""

    def __init__(self):
        self.script = lambda question: answer(f"About: {question.text} [1]")
        self.gate = asyncio.Event()
        self.gate.set()
        self.asked = []
        self.at_once = self.most_at_once = 0

    async def answer(self, question, on_step=None):
        self.asked.append(question)
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            await self.gate.wait()
        finally:
            self.at_once -= 1
        return self.script(question)


class Bot:
    """Set `settings`, `options` (the adapters'), `timings`, `config` or `parts` before `start`."""

    def __init__(self, folder, *chats):
        self.chats = chats
        self.answerer = ScriptedAnswerer()
        self.config = folder / "citedesk.toml"
        self.config.touch()
        self.settings = {
            "CITEDESK_DATA_DIR": str(folder / "data"),
            "CITEDESK_CONFIG": str(self.config),
            **environment(*chats),
        }
        self.options = {"slack": {}, "discord": {"message_content": True}}
        self.timings = QUICK
        self.parts = {}
        """More arguments for `build_desk`."""
        self.task = None
        self._in_hand = self._markers = 0

    async def start(self, *, connect=True, busy_seconds=30):
        settings = load_settings(self.settings)
        self.ledger_path = ledger_path(settings)
        self.ledger = Ledger.at_path(self.ledger_path, busy_seconds=busy_seconds)
        self.platforms = [adapter_for(chat, **self.options[chat.name]) for chat in self.chats]
        self.desk = build_desk(
            settings, self.ledger, self.answerer, self.platforms, timings=self.timings, **self.parts
        )
        for name in ("receive", "edited", "deleted"):
            setattr(self.desk, name, self._watched(getattr(self.desk, name)))
        self._stop = asyncio.Event()
        self.task = asyncio.create_task(self.desk.run(self._stop))
        if connect:
            await self.connected()
        return self

    async def connected(self):
        await until(lambda: self.task.done() or all(p.connected for p in self.platforms))
        assert not self.task.done(), self.task.result()
        for chat in self.chats:
            await chat.connected()
            while not await self.desk.catch_up_since(chat.name):  # The first start is on record.
                await asyncio.sleep(0.005)

    async def stop(self):
        """As on SIGTERM."""
        if task := self.task:
            self.task = None
            self._stop.set()
            try:
                await task
            finally:
                self.ledger.close()
            await until(lambda: not any(chat.open_sockets for chat in self.chats))

    async def restart(self):
        await self.stop()
        await self.start()

    def hurry(self, **timings):
        self.timings = replace(self.timings, **timings)

    async def heard_everything(self):
        """Returns once every event sent so far has been stored or turned down."""
        for chat in self.chats:
            if chat.name == "slack":
                await until(lambda chat=chat: not chat.unacknowledged, "acknowledgements")
            else:
                seen = self._markers
                marker = {"id": MARKER_ID, "channel_id": chat.CHANNEL, "guild_id": chat.SERVER}
                await chat.dispatch("MESSAGE_DELETE", marker)
                await until(lambda seen=seen: self._markers > seen and not self._in_hand)

    async def settled(self):
        """Returns once the bot has said all that it is going to, so silence can be asserted."""
        for _ in range(2):  # Its posts come back as events.
            await self.heard_everything()
            await settled(self.desk)

    def rows(self, query):
        with closing(sqlite3.connect(self.ledger_path)) as db:
            return db.execute(query).fetchall()

    def stores(self, text):
        """Whether any table of the ledger holds this text."""
        with closing(sqlite3.connect(self.ledger_path)) as db:
            return any(text in line for line in db.iterdump())

    def _watched(self, take):
        async def watched(*arguments):
            if arguments[-1] == MARKER_ID:
                self._markers += 1
                return
            self._in_hand += 1
            try:
                await take(*arguments)
            finally:
                self._in_hand -= 1

        return watched
