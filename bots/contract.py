"""What the desk and a platform's adapter say to each other."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from rag.errors import CitedeskError
from rag.exchange import OnStep

REPLY_ACTION = "staff_reply"
"""A button with this action opens a form, and its `Click` comes with the text that was sent."""
APPROVE_ACTION = "edit_approval"
"""This one opens the approval form, and its `Click` comes with the form's three fields."""


@dataclass(frozen=True, slots=True)
class Place:
    platform: str
    channel_id: str
    """The channel itself, also for a message in one of its threads."""
    thread_id: str = ""
    """The conversation. A message outside a thread starts one under its own id; a DM has none."""
    server_id: str = ""
    direct: bool = False
    external: bool = False
    """Shared with another organisation."""


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    role_ids: frozenset[str] = frozenset()
    is_bot: bool = False
    name: str = field(default="", compare=False)
    """As shown, and chosen by the person. Empty where the platform does not say."""


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    size: int = 0
    """In bytes, as the platform claims."""
    media_type: str = ""
    reference: str = field(default="", repr=False)
    """For `FetchesFiles.download`. It may be a signed address, so it is never shown or logged."""


@dataclass(frozen=True, slots=True)
class Message:
    place: Place
    id: str
    author: Person
    text: str
    """Plain text, without the bot's mention; a forum post's title comes first."""
    sent_at: datetime
    mentions_bot: bool = False
    mentions_others: bool = False
    attachments: int = 0
    link: str = ""
    text_withheld: bool = False
    """The platform kept the text from the bot."""
    files: tuple[Attachment, ...] = ()
    pointed_at: "Message | None" = None
    """What it replies to or forwards, or what "Answer this" was chosen on."""
    forwarded: bool = False
    """A copy, brought here by whoever points at it. Discord names no author, so that id is ""."""
    mentioned_ids: frozenset[str] = frozenset()
    """People, groups and roles other than the bot."""
    own: bool = False
    """The bot wrote it. Only in what is read back or pointed at."""
    by_shortcut: bool = False
    """Stands for "Answer this": it has no text, and its id is no message's."""


@dataclass(frozen=True, slots=True)
class Button:
    action: str
    """Lower-case letters and underscores, at most 24."""
    value: str
    """At most 64 characters."""
    label: str


@dataclass(frozen=True, slots=True)
class SourceLink:
    n: int
    title: str
    url: str = ""


@dataclass(frozen=True, slots=True)
class Basis:
    """What a text rests on, and so who may read it. Empty for the bot's own words."""

    documents: tuple[tuple[str, str, str], ...] = ()
    """Each is a source, a document's id, and a passage's digest or nothing."""
    internal_sources: tuple[str, ...] = ()
    """Those that were searched where it was said or written."""
    questions: tuple[str, ...] = ()
    """The keys of the questions whose words it repeats."""
    report_of: str = ""
    """On a report, which may name any article and repeat any question: the index's revision."""
    staff_only: bool = False
    """It gives the cause of a failure."""

    @classmethod
    def of_all(cls, parts: Iterable["Basis"]) -> "Basis":
        whole = cls()
        for part in parts:
            whole = cls(
                whole.documents + part.documents,
                whole.internal_sources + part.internal_sources,
                whole.questions + part.questions,
                whole.report_of or part.report_of,
                whole.staff_only or part.staff_only,
            )
        return whole


@dataclass(frozen=True, slots=True)
class Post:
    text: str
    """Markdown of any length. The adapter splits it and disarms every mention in it."""
    key: str = ""
    """Posting the same key to the same place again adds only the parts that are missing."""
    sources: tuple[SourceLink, ...] = ()
    buttons: tuple[Button, ...] = ()
    ping: str = ""
    """The one Slack group or Discord role that this post may ping."""
    language: str = "en"
    reply_to: str = ""
    """The id of the message that this answers; tells equal answers apart when resuming."""
    title: str = ""
    """Names the thread, where one has to be made for this post."""
    basis: Basis = Basis()
    """Checked by the desk as the post leaves. An adapter sees neither this nor `otherwise`."""
    otherwise: "Post | None" = None
    """Sent instead, with the same key and ping, if the readers may not see this one."""
    names_user: str = ""
    """A person's id, shown as their name above the text. It is no ping."""
    names_channel: str = ""
    """A channel's id, shown likewise."""


Respond = Callable[[Post], Awaitable[None]]
"""Replies so that only this person sees it. Raises DeliveryError once that has expired."""


@dataclass(frozen=True, slots=True)
class Command:
    """`/citedesk NAME ARGUMENT`. Its place has a thread only inside one."""

    place: Place
    id: str
    person: Person
    name: str
    argument: str
    respond: Respond


@dataclass(frozen=True, slots=True)
class Click:
    """A pressed button, already acknowledged."""

    place: Place
    person: Person
    action: str
    value: str
    respond: Respond
    id: str = ""
    """Equal when one click reaches several replicas."""
    text: str = ""
    """What was typed into the form of a `REPLY_ACTION` or `APPROVE_ACTION` button."""
    question: str = ""
    expires_in: str = ""
    """After the approval form, these and `text` are as in `Approval`."""


@dataclass(frozen=True, slots=True)
class Approval:
    """The "Approve as answer" shortcut on a message, after its form was sent."""

    message: Message
    person: Person
    question: str
    """What it answers; empty for the thread's own question."""
    expires_in: str
    """As typed, such as "4h"; empty for never."""
    respond: Respond
    id: str = ""
    private: bool = False
    """Not everyone in the workspace or server may read the message."""
    text: str = ""
    """The answer as edited. Empty where the form could not show it: the cleaned one is meant."""


@dataclass(frozen=True, slots=True)
class FormRequest:
    """Someone opens the approval form: on a message, or by an `APPROVE_ACTION` button."""

    place: Place
    person: Person
    message: Message | None = None
    value: str = ""
    """The button's."""


@dataclass(frozen=True, slots=True)
class FormDraft:
    """What the approval form starts with."""

    question: str = ""
    text: str = ""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes = field(repr=False)


class DeliveryError(CitedeskError):
    """`retry`: worth another try with `resume`. `gone`: the question was deleted. Else `final`."""

    def __init__(self, message: str, kind: Literal["retry", "gone", "final"]) -> None:
        super().__init__(message)
        self.kind = kind


FileFailure = Literal["too_large", "elsewhere", "gone", "no_access", "unavailable"]


class FileError(CitedeskError):
    """`elsewhere`: not on the platform's own hosts. `gone`: deleted, or its address expired.

    `no_access`: the bot lacks the scope or the right. `unavailable`: too slow, or an outage.
    """

    def __init__(self, kind: FileFailure) -> None:
        super().__init__(f"The file was not fetched: {kind}")
        self.kind = kind


class Inbox(Protocol):
    """The desk, as an adapter sees it."""

    async def receive(self, message: Message) -> None:
        """Every new message but the bot's own. Quick and repeatable; raises unless stored."""

    async def edited(self, message: Message) -> None: ...

    async def deleted(self, place: Place, message_id: str) -> None: ...

    async def command(self, command: Command) -> None:
        """May take as long as a sync, so the adapter runs it as a task of its own."""

    async def click(self, click: Click) -> None: ...

    async def approve(self, approval: Approval) -> None: ...

    async def catch_up_since(self, platform: str) -> datetime | None:
        """From when to read missed messages after a new connection; None on the first start."""


# What an inbox may be able to do besides. An adapter asks with `isinstance`.


@runtime_checkable
class TracksCatchUps(Protocol):
    def catching_up(self, platform: str) -> AbstractContextManager[None]:
        """Meanwhile `catch_up_since` stands still, so that a crash loses nothing that is unread."""

    async def has_had(self, place: Place, message_id: str) -> bool:
        """True for a question that need not be handed over again."""


@runtime_checkable
class FillsForms(Protocol):
    async def form_draft(self, request: FormRequest) -> FormDraft:
        """Empty for someone who is not staff. Not waited for beyond a second or two."""


@runtime_checkable
class Welcomes(Protocol):
    """`place` is this person's direct conversation with the bot."""

    async def home(self, place: Place, person: Person) -> Post:
        """The bot's own page, as this person may see it now."""

    async def suggestions(self, place: Place) -> Sequence[str]:
        """A few questions to start with."""


class Listener(Protocol):
    """An adapter without its means of posting, as all of the desk but its door sees it."""

    @property
    def name(self) -> str: ...

    @property
    def connected(self) -> bool: ...

    async def check(self) -> Mapping[str, str | None]:
        """Checks tokens, scopes and intents: each check's name with None, or with the fix."""

    async def run(self, inbox: Inbox) -> None:
        """Listens and reconnects until cancelled. Raises CitedeskError, with the fix, if final."""

    def owns(self, identifier: str) -> bool:
        """Whether a configured channel, group or role id has this platform's form."""

    def working(self, place: Place) -> AbstractAsyncContextManager[OnStep]:
        """Shows a working indicator, and the steps where it can. Never fails or delays a reply."""


class Platform(Listener, Protocol):
    """An adapter."""

    async def post(self, place: Place, post: Post, *, resume: bool = False) -> Sequence[str]:
        """Posts in the place's thread, making it if needed, or else in the channel.

        Returns an opaque reference for each part. With `resume`, an earlier try may have got
        through, so the adapter looks before it posts. Raises DeliveryError.
        """

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> Sequence[str]:
        """Replaces an earlier post. Raises DeliveryError."""

    async def open_thread(self, place: Place, post: Post) -> tuple[Place, str, str]:
        """Posts in the channel to start a conversation: its place, message id and link."""


# What an adapter may be able to do besides. The desk asks with `isinstance`.


@runtime_checkable
class ReadsHistory(Protocol):
    """Oldest first, the bot's own included, and only those before the message with id `before`.

    Both are bounded in time, and raise DeliveryError.
    """

    async def read_thread(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        """At most `limit`: the thread's opening message, and its latest."""

    async def read_channel(self, place: Place, limit: int, before: str = "") -> Sequence[Message]:
        """The latest outside threads."""


@runtime_checkable
class ReadsPastThreads(Protocol):
    def past_threads(
        self, place: Place, most: int, before: str = ""
    ) -> AsyncIterator[Sequence[Message]]:
        """At most `most` of the channel's threads, older than the thread with id `before`.

        The newest comes first, and each is as from `read_thread`, with a reply at least. Waits out
        rate limits, so it may take minutes. Raises DeliveryError.
        """


@runtime_checkable
class SendsFiles(Protocol):
    async def send_file(self, place: Place, file: File, post: Post) -> None:
        """For all who read the place, with the post's text, which is short, as its caption.

        Raises DeliveryError, which names the fix for a missing right or a file that is too large.
        """


@runtime_checkable
class FetchesFiles(Protocol):
    async def download(self, file: Attachment, most_bytes: int, seconds: float) -> bytes:
        """Raises FileError."""


@runtime_checkable
class MarksSolved(Protocol):
    async def mark_solved(self, place: Place) -> None:
        """Does nothing where the thread has no such mark. Raises DeliveryError."""
