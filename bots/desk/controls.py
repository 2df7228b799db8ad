"""`/citedesk status`, `pause` and `resume`."""

import logging

from bots.contract import Command, Post
from bots.desk.context import Context
from bots.desk.status import status_lines
from bots.desk.syncs import Syncs
from bots.ledger import marks
from bots.ledger.records import channel_of
from bots.ledger.totals import totals
from rag.errors import UsageError
from rag.text.markdown import escape

log = logging.getLogger(__name__)


class Controls:
    def __init__(self, context: Context, syncs: Syncs | None) -> None:
        self._context = context
        self._syncs = syncs

    async def status(self, command: Command) -> None:
        here = escape(self._context.policy.describe_mode(command.place))
        await command.respond(Post(f"{await self.status_text()}\n- {here}"))

    async def status_text(self) -> str:
        context = self._context
        figures = await context.ledger.fetch(totals, context.clock())
        lines = (await self._syncs.status()).summary.splitlines() if self._syncs else []
        lines += status_lines(figures, context.policy.limits.daily_model_calls)
        lines += [
            f"{name.title()}: {'connected' if platform.connected else 'not connected'}."
            for name, platform in context.platforms.items()
        ]
        return "\n".join(f"- {escape(context.hide_secrets(line))}" for line in lines if line)

    async def pause(self, command: Command) -> None:
        scope = _scope(command)
        await self._context.ledger.change(marks.pause, scope, self._context.clock())
        log.info("Paused", extra={"channel": scope, "admin": command.person.id})
        where = "everywhere" if scope == marks.EVERYWHERE else "in this channel"
        await command.respond(Post(f"Paused {where}. `/citedesk resume` ends it."))

    async def resume(self, command: Command) -> None:
        ledger, scope = self._context.ledger, _scope(command)
        await ledger.change(marks.resume, scope)
        log.info("Resumed", extra={"channel": scope, "admin": command.person.id})
        self._context.signals.posts.set()
        if await ledger.fetch(marks.is_paused, command.place):
            await command.respond(Post("I'm paused everywhere. `/citedesk resume` ends that."))
        else:
            await command.respond(Post("Resumed. I'm answering again."))


def _scope(command: Command) -> str:
    scopes = {"": marks.EVERYWHERE, "all": marks.EVERYWHERE, "here": channel_of(command.place)}
    scope = scopes.get(command.argument.strip().lower())
    if scope is None:
        name = command.name
        raise UsageError(f"Use /citedesk {name} for everywhere, or /citedesk {name} here.")
    return scope
