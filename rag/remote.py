"""One JSON request to a search service or geocoder, bounded in time and size."""

import asyncio
import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from rag.errors import CitedeskError

SECONDS = 10.0
MAX_BYTES = 5_000_000
LONGEST_PAUSE = 3.0
"""A longer Retry-After is not worth keeping the asker waiting."""
UNPROXIED: Mapping[str, None] = {f"all://{h}": None for h in ("localhost", "127.0.0.1", "[::1]")}
"""Mounts for an HTTP client: no proxy can reach this machine's own ports."""

T = TypeVar("T")
_certificates = functools.cache(httpx.create_ssl_context)


class RemoteError(CitedeskError):
    def __init__(self, message: str, status: int = 0, retry_after: float = inf) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class Remote:
    name: str
    base_url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    fixes: Mapping[int, str] = field(default_factory=dict)
    """What the operator should do about each status."""
    seconds: float = SECONDS

    async def fetch(
        self,
        path: str,
        shape: type[T],
        *,
        params: Mapping[str, str | int] | None = None,
        body: Mapping[str, Any] | None = None,
    ) -> T:
        """A POST if there is a body. Tries again once after a server error or a short limit."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(
                lambda error: getattr(error, "retry_after", inf) <= LONGEST_PAUSE
            ),
            wait=lambda state: getattr(
                state.outcome and state.outcome.exception(), "retry_after", 0
            ),
            stop=stop_after_attempt(2),
            reraise=True,
        )
        try:
            async with asyncio.timeout(self.seconds):
                content: bytes = await retrying(self._request, path, params, body)
            return TypeAdapter(shape).validate_python(json.loads(content))
        except TimeoutError:
            raise RemoteError(f"{self.name} did not answer within {self.seconds:g} s.") from None
        except httpx.HTTPError as error:
            raise RemoteError(f"Cannot reach {self.name} ({type(error).__name__}).") from None
        except (ValueError, RecursionError):
            raise RemoteError(f"{self.name} sent a reply that is not the expected JSON.") from None

    async def _request(
        self, path: str, params: Mapping[str, str | int] | None, body: Mapping[str, Any] | None
    ) -> bytes:
        client = httpx.AsyncClient(
            headers={"User-Agent": "citedesk", "Accept": "application/json", **self.headers},
            verify=_certificates(),
            mounts=UNPROXIED,
            follow_redirects=True,
            timeout=None,
        )
        url = self.base_url.rstrip("/") + path
        method = "GET" if body is None else "POST"
        async with client, client.stream(method, url, params=params, json=body) as response:
            if not response.is_success:
                raise self._refusal(response)
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise RemoteError(f"{self.name} sent more than {MAX_BYTES:,} bytes.")
            return bytes(content)

    def _refusal(self, response: httpx.Response) -> RemoteError:
        status = response.status_code
        pause = response.headers.get("Retry-After", "")
        retry_after = float(pause) if pause.isdecimal() else 0.0 if status >= 500 else inf
        fix = self.fixes.get(status, "Its rate limit is used up." if status == 429 else "")
        return RemoteError(f"{self.name} answered {status}. {fix}".strip(), status, retry_after)
