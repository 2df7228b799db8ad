"""`/citedesk mode`, and keeping this replica's policy in step with what the ledger says."""

import asyncio
import logging
from contextlib import suppress

from bots.contract import Command, Post
from bots.desk.context import Context
from bots.desk.policy import DEFAULT, MODES
from bots.ledger import overrides
from bots.ledger.database import LedgerError
from bots.ledger.records import channel_of
from rag.errors import UsageError

log = logging.getLogger(__name__)

USAGE = f"/citedesk mode {'|'.join([*MODES, DEFAULT])}"


class Modes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._loading = asyncio.Lock()

    async def load(self) -> None:
        async with self._loading:
            stored = await self._context.ledger.fetch(overrides.modes)
            self._context.policy.set_from_chat.modes = stored

    async def run(self) -> None:
        """Another replica may have taken the command."""
        while True:
            await asyncio.sleep(self._context.timings.poll)
            with suppress(LedgerError):
                await self.load()

    async def command(self, command: Command) -> None:
        context, place = self._context, command.place
        if wanted := command.argument.strip().lower():
            self._check(command, wanted)
            name = overrides.MODE + channel_of(place)
            await context.ledger.change(overrides.put, name, "" if wanted == DEFAULT else wanted)
            await self.load()
            fields = {"channel": channel_of(place), "admin": command.person.id}
            log.info("Mode set to %s", wanted, extra=fields)
        lines = [context.policy.describe_mode(place)]
        if wanted == "auto" and place.platform in context.hears_only_mentions:
            lines.append(
                "Until the Message Content intent is on, with "
                "`CITEDESK_DISCORD_MESSAGE_CONTENT=true`, I only see messages that mention me."
            )
        await command.respond(Post(" ".join(lines if wanted else [*lines, f"Use `{USAGE}`."])))

    def _check(self, command: Command, wanted: str) -> None:
        if wanted not in (*MODES, DEFAULT):
            raise UsageError(f"Use {USAGE}.")
        if command.place.direct:
            raise UsageError(
                "Use this in a channel. Direct messages have one mode, under [channels.dm] in "
                "citedesk.toml."
            )
        if wanted == "shadow" and not self._context.staff_places():
            raise UsageError(
                "Shadow mode sends drafts to the staff channel. Set CITEDESK_STAFF_CHANNEL."
            )
