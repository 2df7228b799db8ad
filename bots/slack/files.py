"""The files on Slack's messages."""

import asyncio

from bots.chat.downloading import Downloader
from bots.contract import Attachment, FileError
from bots.slack.api import Json, SlackApi, SlackError

HOSTS = ("files.slack.com", "files-origin.slack.com", "files.slack-gov.com")
_EXTERNAL = "external"
_BY_ID = "id:"


def attachment_of(file: Json) -> Attachment:
    """A deleted file, or one beyond the free plan's limit, has no address."""
    reference = file.get("url_private_download") or file.get("url_private") or ""
    if file.get("is_external"):
        reference = _EXTERNAL
    elif file.get("file_access") == "check_file_info":  # In a Slack Connect channel.
        reference = f"{_BY_ID}{file.get('id')}"
    name = file.get("name") or file.get("title") or "file"
    return Attachment(name, file.get("size") or 0, file.get("mimetype") or "", reference)


async def download(api: SlackApi, file: Attachment, most_bytes: int, seconds: float) -> bytes:
    if file.reference.startswith(_BY_ID):
        file = await _described(api, file.reference.removeprefix(_BY_ID), seconds)
    if not file.reference:
        raise FileError("gone")
    options = api.options
    downloader = Downloader(HOSTS, options.api_url, options.proxy, options.bot_token)
    return await downloader.download(file, most_bytes, seconds)


async def _described(api: SlackApi, file_id: str, seconds: float) -> Attachment:
    try:
        async with asyncio.timeout(seconds):
            return attachment_of((await api.call("files.info", file=file_id))["file"])
    except TimeoutError:
        raise FileError("unavailable") from None
    except SlackError as error:
        if error.code in ("file_deleted", "file_not_found"):
            raise FileError("gone") from None
        raise FileError("unavailable" if error.kind == "retry" else "no_access") from None
