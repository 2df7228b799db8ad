"""A real `citedesk serve` on both loopback stand-ins, over a copy of some docs."""

import argparse
import asyncio
import json
import re
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.speed.process import citedesk
from citedesk.wiring.index import SAMPLE
from tests.scenarios.child import Serve
from tests.standins.chat import Interaction
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

SAMPLE_QUESTIONS = Path(__file__).parent / "quality" / "sample-en.jsonl"
_LINE_END = re.compile(r"(?: \(edition \d+\))?\.$", re.MULTILINE)


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        help="a folder with Markdown in docs/, and questions.jsonl; default: the English sample",
    )
    return parser


class Served:
    def __init__(self, serve: Serve, docs: Path, questions: list[str]) -> None:
        self.serve, self.questions = serve, questions
        self.slack, self.discord = serve.chats
        self.syncs_finished = 0
        self._docs = docs
        self._edition = 0
        self._sync: Interaction | None = None

    @property
    def is_syncing(self) -> bool:
        return self._sync is not None and len(self._sync.private) < 2

    async def keep_syncing(self) -> None:
        """Unless a sync is under way, edits nearly every passage and has an admin re-ingest."""
        if not self.is_syncing:
            self.note_finished_sync()
            await asyncio.to_thread(self.edit_docs)
            self._sync = await self.slack.command("reingest force", user=self.slack.ADMIN)

    def note_finished_sync(self) -> None:
        if self._sync and not self.is_syncing:
            if "Sync done" not in self._sync.private[-1].text:
                raise SystemExit(f"The re-ingest failed: {self._sync.private[-1].text}")
            self._sync = None
            self.syncs_finished += 1

    async def kill(self) -> None:
        await self.serve.kill()
        self.note_finished_sync()
        self._sync = None

    def peak_megabytes(self) -> int:
        """Of the `serve` process itself; a sync is a process of its own."""
        return _megabytes(self.serve.process.pid)

    def megabytes(self) -> int:
        return _megabytes(self.serve.process.pid, "VmRSS")

    def open_handles(self) -> dict[str, int]:
        process = Path(f"/proc/{self.serve.process.pid}")
        return {
            "threads": len(list((process / "task").iterdir())),
            "files": len(list((process / "fd").iterdir())),
            "maps": (process / "maps").read_text().count("\n"),
        }

    def sync_peak_megabytes(self) -> int:
        """0 while no sync runs."""
        pid = self.serve.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return max(map(_megabytes, children), default=0)

    def edit_docs(self) -> None:
        self._edition += 1
        for page in self._docs.rglob("*.md*"):
            text = _LINE_END.sub(f" (edition {self._edition}).", page.read_text("utf-8"))
            page.write_text(text, "utf-8")


@asynccontextmanager
async def served(data: Path | None, **settings: str) -> AsyncIterator[Served]:
    """Indexed, and not yet started."""
    lines = (data / "questions.jsonl" if data else SAMPLE_QUESTIONS).read_text("utf-8").splitlines()
    questions = [row["question"] for row in map(json.loads, lines) if not row.get("history")]
    with tempfile.TemporaryDirectory() as name:
        folder, korean = Path(name), None if data else shutil.ignore_patterns("ko")
        docs = shutil.copytree(
            data / "docs" if data else SAMPLE,
            folder / "docs",
            ignore=korean,
            copy_function=shutil.copyfile,
        )
        citedesk(folder / "data", "ingest", docs)
        citedesk(folder / "data", "ask", questions[0])  # Fetches the models, which `serve` may not.
        async with (
            SlackStandIn() as slack,
            DiscordStandIn() as discord,
            Serve(folder, folder / "data", slack, discord, **settings) as serve,
        ):
            yield Served(serve, docs, questions)
            if violations := slack.violations + discord.violations:
                raise SystemExit(f"The platforms would have refused: {violations}")


def _megabytes(pid: int | str, measure: str = "VmHWM") -> int:
    try:
        found = re.search(rf"{measure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) // 1024 if found else 0
