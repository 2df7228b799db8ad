"""What the adapters' checks are given, and how they answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable


class Advice(str):
    """A check's result that is worth a note, and is no failure."""


@runtime_checkable
class ChecksStaff(Protocol):
    async def check_staff(self) -> Mapping[str, str | None]:
        """The staff channel's and the hand-off's part of `check`, over the running client."""


@dataclass(frozen=True, slots=True)
class StaffIds:
    channels: tuple[str, ...] = ()
    handoff: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    """Staff and admins: people, groups and roles."""

    def only(self, owns: Callable[[str], bool]) -> "StaffIds":
        lists = (self.channels, self.handoff, self.members)
        return StaffIds(*(tuple(filter(owns, ids)) for ids in lists))
