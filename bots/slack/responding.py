"""Replies that only one person sees."""

from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bots.contract import Post
from bots.slack.api import TIMEOUT_SECONDS, Json, SlackApi, SlackError
from bots.slack.blocks import messages


@dataclass(frozen=True, slots=True)
class PrivateReply:
    api: SlackApi
    channel: str
    user: str
    response_url: str = ""
    thread: str = ""

    async def __call__(self, post: Post) -> None:
        for part in messages(post):
            body = {"text": part["text"], "blocks": part["blocks"], "parse": part["parse"]}
            if self.thread:
                # The address documents threads only for what everyone sees.
                with suppress(SlackError):
                    await self._send_by_api(body | {"thread_ts": self.thread})
                    continue
            # The address works where the bot is not a member, but only 5 times in 30 minutes.
            if not (self.response_url and await self._send_to_url(body)):
                await self._send_by_api(body)

    async def _send_by_api(self, body: Json) -> None:
        await self.api.call("chat.postEphemeral", channel=self.channel, user=self.user, **body)

    async def _send_to_url(self, body: Json) -> bool:
        client = AsyncWebhookClient(self.response_url, TIMEOUT_SECONDS, retry_handlers=[])
        client.proxy = self.api.options.proxy
        private = {"response_type": "ephemeral", "replace_original": False}
        try:
            response = await client.send_dict(body | private)
        except (aiohttp.ClientError, OSError):
            return False
        return response.status_code == 200
