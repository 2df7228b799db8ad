"""Who is in the user groups that are listed as staff or admins. Events don't say."""

import asyncio
import logging
from collections.abc import Iterable

from bots.contract import Person
from bots.slack.api import SlackApi, SlackError

log = logging.getLogger(__name__)

REFRESH_SECONDS = 120.0


def is_group(identifier: str) -> bool:
    return identifier.startswith("S")


async def members_of(api: SlackApi, group: str) -> frozenset[str]:
    """Raises SlackError."""
    return frozenset((await api.once("usergroups.users.list", usergroup=group))["users"] or ())


class Groups:
    """Kept at hand, since a message has to be stored before it is acknowledged."""

    def __init__(self, api: SlackApi, identifiers: Iterable[str]) -> None:
        self._api = api
        self._members = dict.fromkeys(filter(is_group, identifiers), frozenset[str]())

    def person(self, user_id: str, *, is_bot: bool = False, name: str = "") -> Person:
        groups = frozenset(group for group, members in self._members.items() if user_id in members)
        return Person(user_id, groups, is_bot, name)

    async def refresh(self) -> None:
        for group in self._members:
            try:
                self._members[group] = await members_of(self._api, group)
            except SlackError as error:
                log.warning("The members of %s could not be read. %s", group, error)
                if error.kind != "retry":
                    self._members[group] = frozenset()

    async def keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            await self.refresh()
