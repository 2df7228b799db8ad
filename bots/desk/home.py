"""The bot's own page, and the questions that it suggests."""

import asyncio
from collections.abc import Sequence

from bots.contract import Person, Place, Post
from bots.desk import incident
from bots.desk.context import Context
from bots.desk.controls import Controls
from rag.routing.introduction import Introduction


class Home:
    def __init__(self, context: Context, controls: Controls, introduction: Introduction) -> None:
        self._context, self._controls, self._introduction = context, controls, introduction

    async def page(self, place: Place, person: Person, commands: str) -> Post:
        context = self._context
        parts = [
            await context.ledger.fetch(incident.notice, context, "en"),
            await asyncio.to_thread(self._introduction.abilities, "en"),
            commands,
        ]
        if context.policy.is_staff(person):
            parts.append(f"**Status**\n{await self._controls.status_text()}")
        post = Post("\n\n".join(filter(None, parts)))
        return await context.door.clear(post, context.door.audience(place, person=person))

    async def suggestions(self) -> Sequence[str]:
        return await asyncio.to_thread(self._introduction.suggestions)
