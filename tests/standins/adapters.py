"""Runs a real adapter against its stand-in."""

import asyncio
from contextlib import asynccontextmanager, suppress

from bots.contract import Place
from bots.discord.api import DiscordOptions
from bots.discord.platform import DiscordPlatform
from bots.slack.api import SlackOptions
from bots.slack.platform import SlackPlatform
from citedesk.settings import load_settings
from citedesk.wiring.platforms import build_platforms
from tests.standins.chat import environment, until


def adapter_for(chat, **options):
    """As `build_platforms` makes it, but with no pacing unless `post_interval` is given."""
    if chat.name == "slack":
        tokens = {"bot_token": chat.bot_token, "app_token": chat.app_token}
        defaults = {**tokens, "api_url": f"{chat.url}/api/", "post_interval": 0}
        return SlackPlatform(SlackOptions(**defaults | options))
    urls = {"api_url": f"{chat.url}/api/v10", "gateway_url": chat.gateway_url}
    return DiscordPlatform(DiscordOptions(**{"token": chat.token, **urls} | options))


def adapter_from_settings(chat, **settings):
    """With the stand-in's people, as `serve` and `doctor` make it."""
    [adapter] = build_platforms(load_settings(environment(chat) | settings))
    return adapter


def place_of(chat, said):
    return Place(chat.name, said.channel, said.conversation, getattr(chat, "SERVER", ""))


class RecordingInbox:
    def __init__(self):
        self.received, self.edits, self.deletions = [], [], []
        self.commands, self.clicks, self.approvals = [], [], []
        self.since = None

    async def receive(self, message):
        self.received.append(message)

    async def edited(self, message):
        self.edits.append(message)

    async def deleted(self, place, message_id):
        self.deletions.append((place, message_id))

    async def command(self, command):
        self.commands.append(command)

    async def click(self, click):
        self.clicks.append(click)

    async def approve(self, approval):
        self.approvals.append(approval)

    async def catch_up_since(self, platform):
        return self.since

    async def heard(self, said):
        """Waits for the message as the desk would get it."""
        return (await until(lambda: [m for m in self.received if m.id == said.id], said))[0]


@asynccontextmanager
async def listening(chat, inbox, adapter=None, **options):
    adapter = adapter or adapter_for(chat, **options)
    sockets = chat.open_sockets
    task = asyncio.create_task(adapter.run(inbox))
    try:
        await until(lambda: task.done() or (adapter.connected and chat.open_sockets > sockets))
        yield adapter
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
