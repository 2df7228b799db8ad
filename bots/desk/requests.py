"""Commands, clicks and approvals: who may, exactly once, and a private reply to any error."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import TypeVar

from bots.contract import (
    APPROVE_ACTION,
    Approval,
    Basis,
    Click,
    Command,
    DeliveryError,
    Person,
    Place,
    Post,
)
from bots.desk import drafts, incident
from bots.desk.asking import Asking
from bots.desk.clicks import AnswerButtons
from bots.desk.context import Context
from bots.desk.controls import Controls
from bots.desk.handoff_staff import StaffDesk
from bots.desk.masking import mask
from bots.desk.modes import Modes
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
        self,
        context: Context,
        plugin: Plugin,
        controls: Controls,
        modes: Modes,
        syncing: SyncDesk | None,
    ) -> None:
        self._context = context
        self._plugin = plugin
        self._syncing = syncing
        self._buttons = AnswerButtons(context, plugin)
        self._staff = StaffDesk(context)
        self._staff_actions: dict[str, Callable[[Click], Awaitable[None]]] = {
            **dict.fromkeys(self._staff.actions, self._staff.pressed),
            drafts.SEND: partial(drafts.on_send, context),
            **plugin.actions,
        }
        asking = Asking(context)
        self._open = {"ask": asking.ask, "quiz": asking.quiz, "help": self._help}
        self._commands = {
            "waiting": AdminCommand(
                "the hand-offs that nobody has resolved", self._staff.waiting, for_staff=True
            ),
            "incident": AdminCommand(
                "put a notice above every reply; `off` ends it",
                partial(incident.on_command, context),
                for_staff=True,
            ),
            **_admin_commands(controls, modes, syncing),
            **plugin.commands,
        }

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
        elif not (entry := self._commands.get(name)):
            unknown = say("unknown_command", "en", name=escape(shorten(mask(command.name), 40)))
            await command.respond(Post(f"{unknown} {self.help_text(command.person)}"))
        elif self._may_use(entry, command.person):
            await entry.run(command)
        else:
            await command.respond(_notice("staff_only" if entry.for_staff else "admins_only"))

    def _may_use(self, entry: AdminCommand, person: Person) -> bool:
        policy = self._context.policy
        return policy.is_staff(person) if entry.for_staff else policy.is_admin(person)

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
            if click.action == APPROVE_ACTION:
                click = replace(click, text=mask(click.text), question=mask(click.question))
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
            question, text = mask(approval.question), mask(approval.text)
            await self._plugin.approve(
                replace(approval, message=message, question=question, text=text)
            )

    async def _help(self, command: Command) -> None:
        await command.respond(Post(self.help_text(command.person)))

    def help_text(self, person: Person) -> str:
        sections = [say("command_help", "en")]
        for heading, for_staff in ("For staff:", True), ("For admins:", False):
            lines = [
                f"- `/citedesk {name}`: {entry.help}"
                for name, entry in self._commands.items()
                if entry.for_staff == for_staff and self._may_use(entry, person)
            ]
            if lines:
                sections.append("\n".join([heading, *lines]))
        return "\n\n".join(sections)


def _notice(key: str) -> Post:
    """A command or a click has no words that would tell its language."""
    return Post(say(key, "en"))


def _admin_commands(
    controls: Controls, modes: Modes, syncing: SyncDesk | None
) -> dict[str, AdminCommand]:
    commands = {
        "status": AdminCommand("the index, the queue and the connections", controls.status),
        "mode": AdminCommand(
            "this channel's: off, mention, auto, shadow or default", modes.command
        ),
        "pause": AdminCommand("stop answering; add `here` for this channel only", controls.pause),
        "resume": AdminCommand("answer again", controls.resume),
    }
    if syncing:
        reingest = "sync now; add a source or a page, or `force` to confirm a held sync"
        commands["reingest"] = AdminCommand(reingest, syncing.reingest)
        commands["rollback"] = AdminCommand("go back to the previous index", syncing.rollback)
    return commands
