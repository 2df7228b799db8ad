"""Sends a file: Slack names an address, takes the bytes there, and then shares them."""

import aiohttp

from bots.chat.markup import render
from bots.contract import DeliveryError, File, Place, Post
from bots.slack.api import SlackApi, SlackError
from bots.slack.blocks import MRKDWN

UPLOAD_SECONDS = 120
_INVITE = "The bot is not in this conversation. Invite it, or ask it in a direct message."
_FIXES = {
    "missing_scope": (
        "The Slack app may not send files. Add the scope files:write under OAuth & Permissions, "
        "then reinstall the app."
    ),
    "not_in_channel": _INVITE,
    "channel_not_found": _INVITE,
    "file_upload_size_restricted": "The file is larger than this Slack workspace allows.",
    "file_uploads_disabled": "This Slack workspace has switched file uploads off.",
    "file_uploads_except_images_disabled": "This Slack workspace allows only images as files.",
    "storage_limit_reached": "This Slack workspace has no room for more files.",
}


async def send_file(api: SlackApi, place: Place, file: File, post: Post) -> None:
    try:
        slot = await api.call(
            "files.getUploadURLExternal", filename=file.name, length=len(file.content)
        )
        await _upload(slot["upload_url"], file.content, api.options.proxy)
        await api.call(
            "files.completeUploadExternal",
            files=[{"id": slot["file_id"], "title": file.name}],
            channel_id=place.channel_id,
            thread_ts=place.thread_id or None,
            initial_comment="\n".join(render(post, MRKDWN)) if post.text else None,
        )
    except SlackError as error:
        if error.code in _FIXES:
            raise DeliveryError(_FIXES[error.code], "final") from None
        raise


async def _upload(url: str, content: bytes, proxy: str | None) -> None:
    """The address is signed, so it gets no token, and no error names it."""
    timeout = aiohttp.ClientTimeout(total=UPLOAD_SECONDS)
    try:
        async with aiohttp.request("POST", url, data=content, proxy=proxy, timeout=timeout) as sent:
            status = sent.status
    except (aiohttp.ClientError, OSError) as error:
        raise SlackError("upload", type(error).__name__, passing=True) from None
    if status != 200:
        raise SlackError("upload", f"HTTP {status}", passing=status >= 500 or status == 429)
