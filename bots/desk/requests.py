"""Commands, clicks and approvals: who may, exactly once, and a private reply to any error."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from bots.contract import Approval, Basis, Click, Command, DeliveryError, Place, Post
from bots.desk.asking import Asking
from bots.desk.clicks import AnswerButtons
from bots.desk.context import Context
from bots.desk.controls import Controls
from bots.desk.handoff_staff import StaffDesk
from bots.desk.masking import mask
from bots.desk.plugin import AdminCommand, Plugin
from bots.desk.syncs import CONFIRM, SyncDesk
from bots.ledger import marks
from rag.errors import CitedeskError
from rag.text.catalogue import say
from rag.text.markdown import escape, shorten

log = logging.getLogger(__name__)
Request = TypeVar("Request", Command, Click, Approval)

REPEATS_ARRIVE_WITHIN = timedelta(hours=1)


class Requests:
    def __init__(
        self, context: Context, plugin: Plugin, controls: Controls, syncing: SyncDesk | None
    ) -> None:
        self._context = context
        self._plugin = plugin
        self._syncing = syncing
        self._buttons = AnswerButtons(context, plugin)
        self._staff = StaffDesk(context)
        self._staff_actions = {
            **dict.fromkeys(self._staff.actions, self._staff.pressed),
            **plugin.actions,
        }
        asking = Asking(context)
        self._open = {"ask": asking.ask, "quiz": asking.quiz, "help": self._help}
        self._admin = {**_admin_commands(controls, syncing), **plugin.commands}

    async def command(self, command: Command) -> None:
        await self._serve(command, command.place, self._run_command)

    async def click(self, click: Click) -> None:
        await self._serve(click, click.place, self._run_click)

    async def approve(self, approval: Approval) -> None:
        await self._serve(approval, approval.message.place, self._run_approval)

    async def _serve(
        self, request: Request, place: Place, run: Callable[[Request], Awaitable[None]]
    ) -> None:
        context = self._context
        key = f"request:{place.platform}:{type(request).__name__}:{request.id}"
        respond = context.door.private(request.respond, place, request.person)
        request = replace(request, respond=respond)
        try:
            if request.id and not await context.ledger.change(
                marks.first, key, context.clock(), REPEATS_ARRIVE_WITHIN
            ):
                return
            if context.policy.allows_server(place):
                await run(request)
            else:
                await request.respond(_notice("off"))
        except Exception as error:
            log.exception("A %s failed", type(request).__name__.lower())
            post = _notice("request_failed")
            if isinstance(error, CitedeskError):
                text = f"That didn't work. {escape(context.hide_secrets(str(error)))}"
                post = Post(text, basis=Basis(staff_only=True), otherwise=post)
            with suppress(DeliveryError):
                await respond(post)

    async def _run_command(self, command: Command) -> None:
        name = command.name.lower()
        if name in self._open:
            await self._open[name](command)
        elif name == "waiting":
            is_staff = self._context.policy.is_staff(command.person)
            await (
                self._staff.waiting(command) if is_staff else command.respond(_notice("staff_only"))
            )
        elif name not in self._admin:
            unknown = say("unknown_command", "en", name=escape(shorten(mask(command.name), 40)))
            await command.respond(Post(f"{unknown} {self._help_text(command)}"))
        elif self._context.policy.is_admin(command.person):
            await self._admin[name].run(command)
        else:
            await command.respond(_notice("admins_only"))

    async def _run_click(self, click: Click) -> None:
        policy = self._context.policy
        if click.action in self._buttons.actions:
            await self._buttons.pressed(click)
        elif click.action == CONFIRM and self._syncing:
            is_admin = policy.is_admin(click.person)
            await (
                self._syncing.confirm(click) if is_admin else click.respond(_notice("admins_only"))
            )
        elif action := self._staff_actions.get(click.action):
            is_staff = policy.is_staff(click.person)
            await (action(click) if is_staff else click.respond(_notice("staff_only")))
        else:
            await click.respond(_notice("stale_button"))

    async def _run_approval(self, approval: Approval) -> None:
        if not self._context.policy.is_staff(approval.person):
            await approval.respond(_notice("staff_only"))
        elif self._plugin.approve is None:
            await approval.respond(Post("Approved answers are not set up."))
        else:
            message = replace(approval.message, text=mask(approval.message.text))
            masked = replace(approval, message=message, question=mask(approval.question))
            await self._plugin.approve(masked)

    async def _help(self, command: Command) -> None:
        await command.respond(Post(self._help_text(command)))

    def _help_text(self, command: Command) -> str:
        text = say("command_help", "en")
        if self._context.policy.is_staff(command.person):
            text += "\n\nFor staff:\n- `/citedesk waiting`: the hand-offs that nobody has resolved"
        if not self._context.policy.is_admin(command.person):
            return text
        lines = [f"- `/citedesk {name}`: {entry.help}" for name, entry in self._admin.items()]
        return "\n".join([text, "", "For admins:", *lines])


def _notice(key: str) -> Post:
    """A command or a click has no words that would tell its language."""
    return Post(say(key, "en"))


def _admin_commands(controls: Controls, syncing: SyncDesk | None) -> dict[str, AdminCommand]:
    commands = {
        "status": AdminCommand("the index, the queue and the connections", controls.status),
        "pause": AdminCommand("stop answering; add `here` for this channel only", controls.pause),
        "resume": AdminCommand("answer again", controls.resume),
    }
    if syncing:
        reingest = "sync now; add a source or a page, or `force` to confirm a held sync"
        commands["reingest"] = AdminCommand(reingest, syncing.reingest)
        commands["rollback"] = AdminCommand("go back to the previous index", syncing.rollback)
    return commands
