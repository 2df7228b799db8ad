"""The Bolt app: what is stored before the acknowledgement, and what follows it."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.logger.messages import warning_client_prioritized_and_token_skipped

from bots.chat.tasks import Tasks
from bots.contract import APPROVE_ACTION, REPLY_ACTION
from bots.slack.api import Json, SlackApi
from bots.slack.home import Home
from bots.slack.intake import Intake
from bots.slack.interactions import Interactions
from bots.slack.manifest import ANSWER_CALLBACK, APPROVE_CALLBACK

STORING_SECONDS = 1.5
"""Half of the time that Slack allows for an acknowledgement."""
_QUESTION = re.compile(r"\s*(?:ask|quiz)\s", re.I)
_ANY = re.compile(".*")


def build_app(
    api: SlackApi, intake: Intake, interactions: Interactions, home: Home, tasks: Tasks
) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's own check would acknowledge, and so lose, each event while auth.test fails.
        return AuthorizeResult(enterprise_id=None, team_id=None, bot_token=api.options.bot_token)

    async def store_events(body: Json, next_: Callable[[], Awaitable[None]]) -> BoltResponse | None:
        # Middleware runs before the acknowledgement and, by raising, withholds it.
        if body.get("type") != "event_callback":
            await next_()
            return None
        if (body.get("event") or {}).get("type") == "app_home_opened":
            tasks.start(home.opened(body), "Slack's Home tab")
        await intake.take(body)
        return BoltResponse(status=200, body="")

    def acknowledged(
        handle: Callable[[Json], Coroutine[Any, Any, None]],
    ) -> Callable[..., Awaitable[None]]:
        async def listener(ack: AsyncAck, body: Json) -> None:
            await ack()
            tasks.start(handle(body), f"Slack's {handle.__name__}")

        return listener

    async def command(ack: AsyncAck, body: Json) -> None:
        work = tasks.start(interactions.command(body), "Slack's command")
        if _QUESTION.match(body.get("text") or ""):
            # If the bot dies before the question is stored, Slack tells the asker that it failed.
            await asyncio.wait([work], timeout=STORING_SECONDS)
        await ack()

    logging.getLogger("slack_bolt.AsyncApp").addFilter(_is_worth_logging)
    app = AsyncApp(
        name="citedesk",
        client=api.new_client(),
        authorize=authorize,
        request_verification_enabled=False,
        ignoring_self_events_enabled=False,
    )
    app.use(store_events)
    app.command(_ANY)(command)
    app.block_action(_ANY)(acknowledged(interactions.click))
    app.message_shortcut(APPROVE_CALLBACK)(acknowledged(interactions.open_form))
    app.view_submission(APPROVE_CALLBACK)(acknowledged(interactions.submit_form))
    app.message_shortcut(ANSWER_CALLBACK)(acknowledged(interactions.answer_this))
    for action in (REPLY_ACTION, APPROVE_ACTION):
        app.view_submission(action)(acknowledged(interactions.submit_click))
    return app


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Bolt finds SLACK_BOT_TOKEN in the environment by itself, and warns that it is unused."""
    return record.msg != warning_client_prioritized_and_token_skipped()
