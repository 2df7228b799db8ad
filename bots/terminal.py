"""The bot in a terminal."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown

from rag.exchange import Answerer, Citation, Question, Reply, Turn
from rag.text.catalogue import say
from rag.text.markdown import CONTROL

EXIT_WORDS = frozenset({"exit", "quit", "종료"})
HISTORY_TURNS = 12
SECONDS_PER_WORD = 0.015


def printable(text: str) -> str:
    """A document could otherwise move the cursor or retitle the window."""
    return CONTROL.sub("", text)


def source_lines(reply: Reply) -> list[str]:
    """Citations that would read the same share a line."""
    marks: dict[str, str] = {}
    for cited in reply.citations:
        source = f"{cited.passage.cited_as}: {cited.passage.url or cited.passage.doc_id}"
        marks[source] = f"{marks.get(source, '')}[{cited.n}]"
    return [f"{numbers} {source}" for source, numbers in marks.items()]


def _offered(reply: Reply) -> dict[str, Reply]:
    """What typing an article's number shows."""
    articles = enumerate(zip(reply.related, reply.excerpts, strict=False), 1)
    return {
        str(n): Reply("document", "answered", excerpt, (Citation(1, passage, excerpt),))
        for n, (passage, excerpt) in articles
    }


class Terminal:
    """One conversation. Replies go to stdout, and the steps to stderr."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._history: deque[Turn] = deque(maxlen=HISTORY_TURNS)
        self._memory: Mapping[str, Any] = {}
        self._offered: dict[str, Reply] = {}
        self._out = Console(markup=False, highlight=False, emoji=False)
        self._steps = Console(stderr=True, markup=False, highlight=False, emoji=False, style="dim")

    def chat(self, greeting: str = "") -> None:
        """Greets, then answers until the person leaves."""
        self._say(greeting or "\n".join(say("terminal_greeting", one) for one in ("en", "ko")))
        with asyncio.Runner() as runner:
            while text := self._read():
                self._show(self._offered.get(text) or runner.run(self._ask(text)))

    def exchange(self, opening: str) -> Reply:
        """Sends `opening`, and goes on while the bot awaits a reply. Returns its last one."""
        with asyncio.Runner() as runner:
            text = opening
            while True:
                reply = runner.run(self._ask(text))
                self._show(reply)
                if not (reply.memory.get("awaiting") and (text := self._read())):
                    return reply

    def _read(self) -> str:
        """The next line that says something; empty when the person leaves."""
        try:
            while not (line := input("\n> ").strip()):
                pass
        except (EOFError, KeyboardInterrupt):
            self._say("")
            return ""
        return "" if line.casefold().strip("/.!") in EXIT_WORDS else line

    async def _ask(self, text: str) -> Reply:
        question = Question(text, tuple(self._history), memory=self._memory)
        reply = await self._answerer.answer(question, self._show_step)
        self._history += [Turn("user", text), Turn("assistant", reply.text)]
        self._memory, self._offered = reply.memory, _offered(reply)
        return reply

    def _show_step(self, step: str) -> None:
        self._steps.print(f"  {printable(step)}")

    def _show(self, reply: Reply) -> None:
        text = printable(reply.text)
        if not self._out.is_terminal:
            self._say(text)
        elif reply.intent == "quiz":
            self._type_out(text)
        else:
            self._out.print(Markdown(text, hyperlinks=False))
        if sources := source_lines(reply):
            self._say("\n" + printable("\n".join(sources)))
        if reply.excerpts:
            self._say("\n" + say("terminal_excerpt", reply.language))
        if reply.offers_person and reply.act != "wants_person":
            self._say("\n" + say("terminal_no_human", reply.language))
        if reply.fault:
            self._show_step(reply.fault)

    def _type_out(self, text: str) -> None:
        with Live(console=self._out, auto_refresh=False) as live:
            for word in re.finditer(r"\S+", text):
                live.update(Markdown(text[: word.end()], hyperlinks=False), refresh=True)
                time.sleep(SECONDS_PER_WORD)

    def _say(self, text: str) -> None:
        self._out.print(text, soft_wrap=True)
