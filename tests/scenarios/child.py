"""`citedesk serve` as a child process that can reach only loopback."""

import asyncio
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp

from tests.standins.chat import PATIENCE, environment, until

ROOT = Path(__file__).parents[2]
# The sample help center answers these beyond doubt.
TURN_ON = "how do I turn on 2FA?"
REFUNDS = "How many days do I have to request a refund?"


class Serve:
    """It cannot download, so the local models must be in the cache already."""

    program = ("tests.standins.loopback", "serve")

    def __init__(self, folder, data_dir, *chats, **settings):
        self.folder, self.chats = folder, chats
        folder.mkdir(exist_ok=True)
        self.log_path = folder / "serve.log"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.settings = {
            **environment(*chats),
            "CITEDESK_DATA_DIR": str(data_dir),
            "CITEDESK_HEALTH_PORT": str(self.port),
            **settings,
        }
        self.process = None
        self.is_alone = True
        """No other replica holds a socket, so its end is awaited at the stand-ins too."""

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.kill()

    @property
    def log(self):
        return self.log_path.read_text()

    def logged(self, message):
        """The structured records whose message starts like this."""
        lines = [line for line in self.log.splitlines() if line[:1] + line[-1:] == "{}"]
        return [entry for entry in map(json.loads, lines) if entry["message"].startswith(message)]

    async def launch(self):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy")
            and not name.startswith(("CITEDESK_", "SLACK_", "DISCORD_", "OPENAI_"))
        }
        with self.log_path.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", *self.program),
                cwd=self.folder,
                env=inherited | self.settings | {"PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "1"},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    async def start(self):
        await self.launch()
        await self.ready()

    async def ready(self):
        async with asyncio.timeout(2 * PATIENCE):
            while await self.status("readyz") != 200:
                assert self.process.returncode is None, self.log
                await asyncio.sleep(0.1)

    async def status(self, path):
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}/{path}") as response:
                return response.status
        except aiohttp.ClientError:
            return None

    async def kill(self):
        """kill -9, with whatever it has started."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            await self.exited()

    async def terminate(self):
        self.process.terminate()
        return await self.exited()

    async def exited(self):
        status = await asyncio.wait_for(self.process.wait(), 2 * PATIENCE)
        self.process = None
        if self.is_alone:
            await until(lambda: not any(chat.open_sockets for chat in self.chats))
        return status
