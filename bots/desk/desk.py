"""The desk: between the adapters on one side and the graph and the ledger on the other."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from bots.contract import (
    Approval,
    Click,
    Command,
    FormDraft,
    FormRequest,
    Message,
    Person,
    Place,
    Post,
)
from bots.desk.answering import Answering
from bots.desk.connections import Connections
from bots.desk.context import Context
from bots.desk.controls import Controls
from bots.desk.courier import Courier
from bots.desk.home import Home
from bots.desk.host import DeskHost
from bots.desk.intake import Intake
from bots.desk.jobs import Jobs
from bots.desk.modes import Modes
from bots.desk.plugin import Job, Plugin, PluginBuilder
from bots.desk.requests import Requests
from bots.desk.syncs import SyncDesk, Syncs
from rag.exchange import Answerer
from rag.routing.introduction import Introduction

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


def _worded(
    method: Callable[Concatenate["Desk", P], Awaitable[T]],
) -> Callable[Concatenate["Desk", P], Coroutine[Any, Any, T]]:
    """An adapter may call from a task that knows nothing of the operator's wording."""

    @wraps(method)
    async def run(desk: "Desk", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with desk.context.wording.in_use():
            return await method(desk, *args, **kwargs)

    return run


class Desk:
    def __init__(
        self,
        context: Context,
        answerer: Answerer,
        syncs: Syncs | None = None,
        plugin: PluginBuilder | None = None,
        introduction: Introduction | None = None,
    ) -> None:
        self.context = context
        self.host = DeskHost(context)
        self.stopping = False
        self._plugin = plugin(self.host) if plugin else Plugin()
        context.door.approved_for = self._plugin.approved_for
        self._syncing = SyncDesk(context, syncs) if syncs else None
        self._intake = Intake(context)
        self._modes = Modes(context)
        controls = Controls(context, syncs)
        self._requests = Requests(context, self._plugin, controls, self._modes, self._syncing)
        self._home = Home(context, controls, introduction or Introduction(None))
        self._connections = Connections(context)
        self._answering = Answering(context, answerer)
        self._courier = Courier(context)
        jobs = list(self._plugin.jobs)
        if self._syncing:
            every = timedelta(seconds=context.timings.pulse)
            jobs.append(Job("sync news", every, self._syncing.announce))
        self._jobs = Jobs(context, jobs)

    @_worded
    async def receive(self, message: Message) -> None:
        await self._intake.receive(message)

    @_worded
    async def edited(self, message: Message) -> None:
        await self._intake.edited(message)

    async def deleted(self, place: Place, message_id: str) -> None:
        await self._intake.deleted(place, message_id)
        if self._plugin.deleted:
            await self._plugin.deleted(place, message_id)

    @_worded
    async def command(self, command: Command) -> None:
        await self._requests.command(command)

    @_worded
    async def click(self, click: Click) -> None:
        await self._requests.click(click)

    @_worded
    async def approve(self, approval: Approval) -> None:
        await self._requests.approve(approval)

    async def form_draft(self, request: FormRequest) -> FormDraft:
        is_staff, fill = self.context.policy.is_staff(request.person), self._plugin.form_draft
        return await fill(request) if fill and is_staff else FormDraft()

    @_worded
    async def home(self, place: Place, person: Person) -> Post:
        return await self._home.page(place, person, self._requests.help_text(person))

    @_worded
    async def suggestions(self, place: Place) -> Sequence[str]:
        return await self._home.suggestions()

    async def catch_up_since(self, platform: str) -> datetime | None:
        return await self._connections.heard_until(platform)

    def catching_up(self, platform: str) -> AbstractContextManager[None]:
        return self._connections.catching_up(platform)

    async def has_had(self, place: Place, message_id: str) -> bool:
        return await self._intake.has_had(place, message_id)

    @_worded
    async def run(self, stop: asyncio.Event) -> None:
        """Serves until `stop`, then drains. Raises CitedeskError once every platform has failed."""
        await self._modes.load()
        stopped = asyncio.create_task(stop.wait())
        platforms = asyncio.create_task(self._connections.run(self))
        workers = [asyncio.create_task(work) for work in self._work()]
        try:
            ended, _ = await asyncio.wait(
                [stopped, platforms, *workers], return_when=asyncio.FIRST_COMPLETED
            )
            self.stopping = True
            for task in ended:
                task.result()
            await self._drain()
        finally:
            # The platforms go last, because a post in progress needs its client.
            await _cancel(stopped, *workers)
            await _cancel(platforms)

    def _work(self) -> list[Coroutine[Any, Any, None]]:
        parts = self._intake, self._answering, self._courier, self._jobs, self._modes, self._syncing
        return [self._connections.keep_pulse(), *(part.run() for part in parts if part)]

    async def _drain(self) -> None:
        log.info("Stopping: work in hand is finished or kept for the next start")
        self._answering.accepting = self._jobs.accepting = False
        with suppress(TimeoutError):
            async with asyncio.timeout(self.context.timings.drain):
                await self._answering.finish()
                await self._courier.finish()


async def _cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
