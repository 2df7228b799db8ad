"""Fetches a message's file from the platform's own hosts, and from nowhere else."""

import asyncio
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from bots.contract import Attachment, FileError, FileFailure
from rag.urls import absolute, web_url

MOST_REQUESTS = 4
_FAILURES: dict[int, FileFailure] = {401: "no_access", 403: "no_access", 404: "gone", 410: "gone"}


@dataclass(frozen=True, slots=True)
class Downloader:
    hosts: tuple[str, ...]
    api_url: str
    proxy: str | None = field(repr=False)
    token: str = field(default="", repr=False)

    async def download(self, file: Attachment, most_bytes: int, seconds: float) -> bytes:
        """Raises FileError."""
        if file.size > most_bytes:
            raise FileError("too_large")
        headers = {"Accept-Encoding": "identity"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        try:
            async with (
                asyncio.timeout(seconds),
                aiohttp.ClientSession(headers=headers, auto_decompress=False) as session,
            ):
                return await self._fetch(session, file, most_bytes)
        except (aiohttp.ClientError, OSError):
            raise FileError("unavailable") from None  # The cause names a signed address.

    async def _fetch(self, session: aiohttp.ClientSession, file: Attachment, most: int) -> bytes:
        address = file.reference
        for _ in range(MOST_REQUESTS):
            url = self._own(address)
            async with session.get(url, proxy=self.proxy, allow_redirects=False) as response:
                if not 300 <= response.status < 400:
                    return await _body(response, file, most)
                address = absolute(address, response.headers.get("Location", ""))
        raise FileError("unavailable")

    def _own(self, address: str) -> URL:
        url, api = web_url(address), URL(self.api_url)
        if url and "redir" in url.query:  # Slack's login page.
            raise FileError("no_access")
        own = {("https", host, 443) for host in self.hosts} | {(api.scheme, api.host, api.port)}
        if not url or url.user or (url.scheme, url.host, url.port) not in own:
            raise FileError("elsewhere")
        # With the token, fetching one of the API's own addresses would call that method.
        if api.path != "/" and url.path.startswith(api.path):
            raise FileError("elsewhere")
        return url


async def _body(response: aiohttp.ClientResponse, file: Attachment, most: int) -> bytes:
    if response.status != 200:
        raise FileError(_FAILURES.get(response.status, "unavailable"))
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > most:
            raise FileError("too_large")
    if response.content_type == "text/html" and len(body) != file.size:  # A login page.
        raise FileError("no_access")
    return bytes(body)
