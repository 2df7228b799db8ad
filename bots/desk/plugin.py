"""How a feature outside the desk adds commands, buttons and jobs to it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Protocol

from bots.contract import (
    Approval,
    Button,
    Click,
    Command,
    File,
    FormDraft,
    FormRequest,
    Message,
    Person,
    Place,
    Post,
)
from bots.desk.door import ApprovedFor, Audience
from bots.ledger.records import Record
from rag.exchange import Question, Reply
from rag.routing.understanding import Understanding


class Host(Protocol):
    """The desk, as a plug-in sees it. Posts are stored first and arrive once for each key.

    Give each post, and each private reply, the `basis` of whatever it quotes or names.
    """

    def is_staff(self, person: Person) -> bool: ...

    def audience(self, place: Place) -> Audience:
        """Those who read this place today."""

    def staff_audience(self) -> Audience:
        """Those who read any staff channel."""

    async def may_answer(self, record: Record) -> bool:
        """False where the bot is off, in shadow or paused."""

    async def question(self, record: Record) -> Question:
        """The stored question as it would be asked today, with its history and no model."""

    async def tell_staff(self, post: Post, about: Record | None = None) -> bool:
        """Posts in every staff channel, or in the one nearest to `about`. False if none is set."""

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        """At once, with the post as its caption and its basis. Raises DeliveryError."""

    def past_threads(self, place: Place, most: int) -> AsyncIterator[Sequence[Message]]:
        """The channel's newest threads, at the platform's pace. Raises DeliveryError."""

    async def understand(self, text: str) -> Understanding: ...

    async def follow_up(self, record: Record, reply: Reply, preface: str, key: str) -> bool:
        """Posts a newer reply in the question's thread. False if it is gone or unwanted there."""

    async def edit_answer(self, record: Record, reply: Reply | None, preface: str) -> None:
        """Replaces the posted and the stored answer; None retracts it. Raises DeliveryError."""


@dataclass(frozen=True, slots=True)
class AdminCommand:
    help: str
    run: Callable[[Command], Awaitable[None]]
    for_staff: bool = False


@dataclass(frozen=True, slots=True)
class Job:
    """Run by one replica at a time: at the first start, then `every` after each run's end."""

    name: str
    every: timedelta
    run: Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Plugin:
    """The desk checks rights, drops repeats and reports errors before and around each handler."""

    commands: Mapping[str, AdminCommand] = field(default_factory=dict)
    actions: Mapping[str, Callable[[Click], Awaitable[None]]] = field(default_factory=dict)
    """For staff only."""
    staff_buttons: Callable[[Record], Sequence[Button]] = lambda record: ()
    """Shown to staff under "Why this answer?"."""
    approve: Callable[[Approval], Awaitable[None]] | None = None
    """For staff only. The approval's texts are already masked."""
    form_draft: Callable[[FormRequest], Awaitable[FormDraft]] | None = None
    """For staff only. It masks what it returns."""
    approved_for: ApprovedFor | None = None
    deleted: Callable[[Place, str], Awaitable[None]] | None = None
    """Told the id of every deleted message, on every replica that sees it."""
    jobs: Sequence[Job] = ()


PluginBuilder = Callable[[Host], Plugin]
