"""The operator's choices: where the bot speaks, what it may show there, and who may steer it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal, cast, get_args

from bots.contract import Person, Place
from bots.desk.team import Team
from bots.ledger.records import channel_of

Mode = Literal["off", "mention", "auto", "shadow"]
MODES: tuple[Mode, ...] = get_args(Mode)
DEFAULT = "default"
DIRECT_MESSAGES = "dm"


@dataclass(frozen=True, slots=True)
class Channel:
    mode: Mode = "mention"
    internal_sources: frozenset[str] = frozenset()
    tools: frozenset[str] | None = None
    outside: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Limits:
    workers: int
    per_person_minute: int
    per_thread_hour: int
    queue: int
    daily_model_calls: int
    max_age: timedelta
    retention: timedelta | None


@dataclass(slots=True)
class SetFromChat:
    modes: Mapping[str, str] = field(default_factory=dict)
    """By `channel_of`, as last read from the ledger. They override the file's."""


@dataclass(frozen=True, slots=True)
class Policy:
    limits: Limits
    channels: Mapping[str, Channel] = field(default_factory=dict)
    admins: frozenset[str] = frozenset()
    staff: frozenset[str] = frozenset()
    staff_channels: tuple[str, ...] = ()
    handoff_groups: tuple[str, ...] = ()
    discord_servers: frozenset[str] = frozenset()
    team: Team = field(default_factory=Team)
    set_from_chat: SetFromChat = field(default_factory=SetFromChat)

    def channel(self, place: Place) -> Channel:
        channel = self._in_the_file(place)
        if mode := self.set_from_chat.modes.get(channel_of(place)):
            channel = replace(channel, mode=cast(Mode, mode))
        return channel if self.allows_server(place) else Channel(mode="off")

    def describe_mode(self, place: Place) -> str:
        said = f"Mode here: {self.channel(place).mode}"
        if channel_of(place) in self.set_from_chat.modes:
            said += f", set from chat; it overrides the file's {self._in_the_file(place).mode}"
        return f"{said}."

    def _in_the_file(self, place: Place) -> Channel:
        listed = self.channels.get(DIRECT_MESSAGES if place.direct else place.channel_id)
        channel = listed or self.channels.get(DEFAULT, Channel())
        if not listed or place.direct or place.external:
            return replace(channel, internal_sources=frozenset())
        return channel

    def allows_server(self, place: Place) -> bool:
        # The settings name a staff channel without its server.
        is_exempt = place.direct or (
            not place.server_id and place.channel_id in self.staff_channels
        )
        is_restricted = place.platform == "discord" and self.discord_servers and not is_exempt
        return not is_restricted or place.server_id in self.discord_servers

    def is_unlisted_shared(self, place: Place) -> bool:
        chosen = place.channel_id in self.channels or channel_of(place) in self.set_from_chat.modes
        return place.external and not place.direct and not chosen

    def is_admin(self, person: Person) -> bool:
        return not self.admins.isdisjoint({person.id, *person.role_ids})

    def is_staff(self, person: Person) -> bool:
        return self.is_admin(person) or not self.staff.isdisjoint({person.id, *person.role_ids})
