"""The app's Home tab, and the suggested prompts of its Messages tab."""

import logging

from bots.contract import Inbox, Place, Welcomes
from bots.slack.api import Json, SlackApi, SlackError
from bots.slack.blocks import home_view
from bots.slack.events import NAME
from bots.slack.groups import Groups

log = logging.getLogger(__name__)

MOST_PROMPTS = 4


class Home:
    def __init__(self, api: SlackApi, inbox: Inbox, groups: Groups) -> None:
        self._api = api
        self._inbox = inbox
        self._groups = groups
        self._may_suggest = True

    async def opened(self, body: Json) -> None:
        """Written anew at each visit, for this person alone."""
        if not isinstance(self._inbox, Welcomes):
            return
        event = body["event"]
        place = Place(NAME, event.get("channel") or "", "", body.get("team_id", ""), direct=True)
        try:
            if event.get("tab") == "home":
                await self._publish(self._inbox, place, event["user"])
            elif event.get("tab") == "messages" and self._may_suggest:
                await self._suggest(self._inbox, place)
        except SlackError as error:
            # Only an app with the Agents feature has the scope for prompts.
            if error.code == "missing_scope":
                self._may_suggest = False
            else:
                log.warning("%s", error)

    async def _publish(self, desk: Welcomes, place: Place, user: str) -> None:
        post = await desk.home(place, self._groups.person(user))
        questions = (await desk.suggestions(place))[:MOST_PROMPTS]
        view = home_view(post, questions, place.channel_id or user)
        await self._api.once("views.publish", user_id=user, view=view)

    async def _suggest(self, desk: Welcomes, place: Place) -> None:
        if questions := (await desk.suggestions(place))[:MOST_PROMPTS]:
            await self._api.once(
                "assistant.threads.setSuggestedPrompts",
                channel_id=place.channel_id,
                prompts=[{"title": question, "message": question} for question in questions],
            )
