"""The real desk, ledger and adapters around an answerer that takes no time.

`benchmarks.chaos --instant` runs this module in place of `citedesk serve`.
"""

import asyncio
import gc
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.served import Served
from citedesk.logs import configure_logging
from citedesk.settings import load_settings
from citedesk.wiring.desk import build_desk
from citedesk.wiring.ledger import open_ledger
from citedesk.wiring.platforms import build_platforms
from rag.exchange import OnStep, Question, Reply
from tests.bots.desk.office import ANSWER
from tests.scenarios.child import Serve
from tests.standins.chat import Said
from tests.standins.discord import DiscordStandIn
from tests.standins.loopback import loopback_only
from tests.standins.slack import SlackStandIn

_OPENING = "How long does the refund take"


def question(number: int) -> str:
    return f"{_OPENING} for parcel {number}?"


def answers(post: Said, asked: Said) -> bool:
    return _answer_to(asked.text) in post.text


def _answer_to(text: str) -> str:
    """It names the parcel, so that a reply under the wrong question shows."""
    return f"It takes 7 days{text.partition(_OPENING)[2].removesuffix('?')}."


class InstantAnswerer:
    async def answer(self, question: Question, on_step: OnStep | None = None) -> Reply:
        return replace(ANSWER, text=f"{_answer_to(question.text)} [1]")


class InstantServe(Serve):
    program = ("benchmarks.instant",)

    async def ready(self) -> None:
        for chat in self.chats:
            await chat.connected()


class NeverSyncing(Served):
    async def keep_syncing(self) -> None:
        """There is no index."""


@asynccontextmanager
async def served() -> AsyncIterator[Served]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        async with (
            SlackStandIn() as slack,
            DiscordStandIn() as discord,
            InstantServe(folder, folder / "data", slack, discord) as serve,
        ):
            yield NeverSyncing(serve, folder, [])
            if violations := slack.violations + discord.violations:
                raise SystemExit(f"The platforms would have refused: {violations}")


async def _serve() -> None:
    settings = load_settings()
    configure_logging(structured=True)
    with open_ledger(settings) as ledger:
        desk = build_desk(settings, ledger, InstantAnswerer(), build_platforms(settings))
        gc.freeze()
        await desk.run(asyncio.Event())


if __name__ == "__main__":
    with loopback_only():
        asyncio.run(_serve())
