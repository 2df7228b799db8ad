"""The one way out. Whatever is shown to anyone is checked here, as it leaves.

A post says what it rests on (`Basis`), and its place says who will read it (`Audience`). Only the
door holds the platforms' means of posting, and every private reply is wrapped by it. A new way
out, such as a webhook, names its `Audience` and sends what `Door.clear` returns.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection

from bots.contract import (
    Basis,
    DeliveryError,
    File,
    Person,
    Place,
    Platform,
    Post,
    Respond,
    SendsFiles,
    SourceLink,
)
from bots.desk.policy import Policy
from bots.ledger import pairs, records
from bots.ledger.database import Ledger
from bots.ledger.records import APPROVED_SOURCE, Record
from bots.ledger.tables import Kind, State
from rag.errors import CitedeskError
from rag.index.reader import IndexReader, IndexView

UNASKED = (Kind.AUTO, Kind.SHADOW)


class WithheldError(DeliveryError):
    def __init__(self) -> None:
        super().__init__("It may no longer be shown there.", "final")


@dataclass(frozen=True)
class Audience:
    """Those who will read something. It reads the index once, on first use, which may block."""

    allowed: frozenset[str] | None
    """The internal sources that it may read; None for the operator, who may read all."""
    index: IndexReader | None = None
    channel_id: str = ""
    is_staff: bool = False

    def may_overhear(self, internal_sources: Iterable[str]) -> bool:
        """Whatever is said where internal sources are searched may give them away."""
        return self.allowed is None or self.allowed.issuperset(internal_sources)

    def may_read(self, *sources: str) -> bool:
        return self.may_overhear(self._internal.intersection(sources))

    def may_open(self, source: str, doc_id: str, digest: str = "") -> bool:
        """False once the document, or the passage with this digest, is hidden or gone."""
        return not self.index or bool(self._view and self._view.shows(source, doc_id, digest))

    def document_behind(self, link: SourceLink) -> tuple[str, str, str]:
        """As a basis names it; one that nobody may open if it is hidden from this audience."""
        for entry in self._view.documents().values() if self._view else ():
            if entry.url == link.url.partition("#")[0] and link.title.startswith(
                entry.title or entry.id
            ):
                return entry.source, entry.id, ""
        return "", link.title, ""

    def report_basis(self) -> Basis:
        """For a report that is about to be drawn up for this audience."""
        revision = self._view.revision if self._view else "no index"
        return Basis(internal_sources=tuple(sorted(self.allowed or ())), report_of=revision)

    @cached_property
    def _internal(self) -> frozenset[str]:
        return self.index.internal_sources() if self.index else frozenset()

    @cached_property
    def _view(self) -> IndexView | None:
        try:
            return self.index.view(self.allowed or frozenset()) if self.index else None
        except CitedeskError:
            return None


OPERATOR = Audience(None, is_staff=True)
ApprovedFor = Callable[[Connection, Audience], Collection[str]]
"""The document ids of the approved answers that this audience may read today."""


class Door:
    def __init__(
        self,
        ledger: Ledger,
        policy: Policy,
        platforms: Mapping[str, Platform],
        index: IndexReader | None,
    ) -> None:
        self._ledger, self._policy, self._platforms, self._index = ledger, policy, platforms, index
        self.approved_for: ApprovedFor | None = None

    def audience(self, *places: Place, person: Person | None = None) -> Audience:
        """Everyone in any of these places, or only this person there."""
        policy, channels = self._policy, {place.channel_id for place in places}
        listed = [policy.channel(place).internal_sources for place in places] or [frozenset()]
        is_for_staff = bool(channels) and channels.issubset(policy.staff_channels)
        is_staff = policy.is_staff(person) if person else is_for_staff
        channel_id = channels.pop() if len(channels) == 1 else ""
        return Audience(frozenset.intersection(*listed), self._index, channel_id, is_staff)

    async def allows(self, basis: Basis, audience: Audience) -> bool:
        if basis.staff_only and not audience.is_staff:
            return False
        if not audience.may_overhear(basis.internal_sources):
            return False
        # The bot's own words need no look-up, so it can still say that the ledger is down.
        is_plain = not (basis.documents or basis.questions or basis.report_of)
        return is_plain or await self._ledger.fetch(self._stands, basis, audience)

    def _stands(self, db: Connection, basis: Basis, audience: Audience) -> bool:
        if basis.report_of:
            drawn_up_for = Audience(frozenset(basis.internal_sources), self._index)
            if drawn_up_for.report_basis().report_of != basis.report_of:
                return False
        return all(pairs.is_kept(db, key) for key in basis.questions) and all(
            self.approved_for and doc_id in self.approved_for(db, audience)
            if source == APPROVED_SOURCE
            else audience.may_open(source, doc_id, digest)
            for source, doc_id, digest in basis.documents
        )

    async def clear(self, post: Post, audience: Audience) -> Post:
        """The fullest version of the post that they may read. Raises WithheldError if none."""
        if await self.allows(post.basis, audience):
            return replace(post, basis=Basis(), otherwise=None)
        if post.otherwise is None:
            raise WithheldError
        return await self.clear(replace(post.otherwise, key=post.key, ping=post.ping), audience)

    def may_answer(self, record: Record) -> bool:
        """Whether today's mode lets the bot speak under this question."""
        place = record.place
        if self._policy.is_unlisted_shared(place) and record.state != State.DECLINED:
            return False
        is_overheard = record.kind == Kind.AUTO and record.message_id == place.thread_id
        mode = self._policy.channel(place).mode
        if records.SENT_BY_STAFF in record.notes:
            return mode != "off"
        return mode == "auto" or (mode == "mention" and not is_overheard)

    @staticmethod
    def may_pass_on(said: Record, asker_id: str) -> bool:
        """Tools and search engines get only what the asker put to the bot."""
        return said.user_id == asker_id and said.kind not in UNASKED and not said.called_by

    async def post(
        self, place: Place, post: Post, about: Record | None = None, *, resume: bool = False
    ) -> Sequence[str]:
        # Whoever was promised a person gets one, whatever the mode has become.
        if about and about.place == place and not post.ping and not self.may_answer(about):
            raise WithheldError
        cleared = await self.clear(post, self.audience(place))
        return await self._platforms[place.platform].post(place, cleared, resume=resume)

    async def edit(self, place: Place, references: Sequence[str], post: Post) -> Sequence[str]:
        cleared = await self.clear(post, self.audience(place))
        return await self._platforms[place.platform].edit(place, references, cleared)

    async def open_thread(self, place: Place, post: Post) -> tuple[Place, str, str]:
        cleared = await self.clear(post, self.audience(place))
        return await self._platforms[place.platform].open_thread(place, cleared)

    async def send_file(self, place: Place, file: File, post: Post) -> None:
        """The post is the caption, and its basis is the file's too, so `otherwise` is not used."""
        platform = self._platforms[place.platform]
        if not isinstance(platform, SendsFiles):
            raise DeliveryError(f"Files cannot be sent to {place.platform.title()}.", "final")
        cleared = await self.clear(replace(post, otherwise=None), self.audience(place))
        await platform.send_file(place, file, cleared)

    def private(self, respond: Respond, place: Place, person: Person) -> Respond:
        async def checked(post: Post) -> None:
            await respond(await self.clear(post, self.audience(place, person=person)))

        return checked
