"""The one HTTP client of all sources: bounded in time and size, and tied to one origin."""

import asyncio
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result

from ingestion.sources.base import SourceError
from ingestion.sources.findings import too_large
from ingestion.sources.limits import Limits
from ingestion.sources.origin import within_origin
from rag.text.decoding import decode
from rag.urls import absolute, is_loopback

USER_AGENT = "citedesk"
MAX_REDIRECTS = 10
ATTEMPTS = 3
ATTEMPTS_WHEN_RATE_LIMITED = 6
MAX_WAIT_SECONDS = 120
TIMEOUTS_PER_REQUEST = 10
"""A request, with its redirects and attempts, may take this many times the timeout in all."""


class FetchError(Exception):
    """Its message is the reason that the ingest report gives."""


class TooLarge(FetchError):
    pass


class LeavesOrigin(FetchError):
    def __init__(self, url: str) -> None:
        super().__init__(f"leads to another site ({url.partition('?')[0]})")


@dataclass(frozen=True, slots=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes = b""
    charset: str = ""
    next_link: str = ""

    @property
    def text(self) -> str:
        """UTF-8 unless the server names another charset; empty for what is not text."""
        try:
            return decode(self.body, self.charset or "utf-8")
        except UnicodeError:
            return ""

    @property
    def redirect(self) -> str:
        if self.status not in (301, 302, 303, 307, 308):
            return ""
        return absolute(self.url, self.headers.get("location", ""))

    @property
    def is_rate_limited(self) -> bool:
        is_spent = self.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in self.headers
        return self.status == 429 or (self.status == 403 and is_spent)

    @property
    def is_temporary_failure(self) -> bool:
        return self.is_rate_limited or self.status == 408 or self.status >= 500

    @property
    def problem(self) -> str:
        phrase = (
            "rate limit" if self.is_rate_limited else httpx.codes.get_reason_phrase(self.status)
        )
        return f"HTTP {self.status} {phrase}".strip()


@dataclass(slots=True)
class _Stopwatch:
    """The time that one request has spent on the network; waits between attempts do not count."""

    seconds: float = 0


class Client:
    """Threads may share it. Close it after use.

    Requests run on an event loop, since a blocking httpx call can bound only each single read.
    """

    def __init__(
        self, origin: str, limits: Limits, headers: Mapping[str, str] | None = None
    ) -> None:
        self.origin = origin
        self.limits = limits
        self._loop = _network_loop()
        self._http = httpx.AsyncClient(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **(headers or {})},
            timeout=limits.timeout_seconds,
            verify=_certificates(),
            trust_env=not is_loopback(origin),
        )

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._http.aclose(), self._loop).result()

    def require_privacy(self) -> None:
        if not self.origin.startswith("https:") and not is_loopback(self.origin):
            raise SourceError(f"Credentials are sent only over https, not to {self.origin}.")

    def authorize(self, value: str, header: str = "Authorization") -> None:
        self.require_privacy()
        if not (value.isascii() and value.isprintable()):
            raise SourceError(
                f"The credential for {self.origin} has stray characters. Copy it again."
            )
        self._http.headers[header] = value

    def follow(self, url: str, may_fetch: Callable[[str], bool] = lambda url: True) -> Reply:
        """Follows redirects within the origin; one that `may_fetch` rules out is returned."""
        spent = _Stopwatch()
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._fetch(url, None, None, spent)
            if not reply.redirect or not may_fetch(reply.redirect):
                return reply
            url = reply.redirect
        raise FetchError(f"more than {MAX_REDIRECTS} redirects")

    def fetch(self, url: str, headers: Mapping[str, str] | None = None, json: Any = None) -> Reply:
        """One GET, or a POST of `json`, tried again after a passing failure. Raises FetchError."""
        return self._fetch(url, headers, json, _Stopwatch())

    def _fetch(
        self, url: str, headers: Mapping[str, str] | None, json: Any, spent: _Stopwatch
    ) -> Reply:
        if not within_origin(url, self.origin):
            raise LeavesOrigin(url)
        retrying = Retrying(
            retry=retry_if_exception_type(httpx.TransportError)
            | retry_if_result(lambda reply: reply.is_temporary_failure),
            wait=_seconds_to_wait,
            stop=_has_tried_enough,
            sleep=self.limits.sleep,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            request = self._http.build_request(
                "GET" if json is None else "POST", url, headers=headers, json=json
            )
            return retrying(self._attempt, url, request, spent)
        except httpx.TimeoutException:
            raise FetchError(f"no answer within {self.limits.timeout_seconds:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"connection failed ({str(error) or type(error).__name__})") from None

    def _attempt(self, url: str, request: httpx.Request, spent: _Stopwatch) -> Reply:
        allowed, began = self.limits.timeout_seconds * TIMEOUTS_PER_REQUEST, self.limits.clock()
        bounded = asyncio.wait_for(self._send(url, request), allowed - spent.seconds)
        try:
            return asyncio.run_coroutine_threadsafe(bounded, self._loop).result()
        except TimeoutError:
            raise FetchError(f"still not complete after {allowed:g} s") from None
        finally:
            spent.seconds += self.limits.clock() - began

    async def _send(self, url: str, request: httpx.Request) -> Reply:
        async with aclosing(await self._http.send(request, stream=True)) as response:
            return Reply(
                url,
                response.status_code,
                response.headers,
                await self._body(response),
                response.charset_encoding or "",
                response.links.get("next", {}).get("url", ""),
            )

    async def _body(self, response: httpx.Response) -> bytes:
        limit, declared = self.limits.file_bytes, response.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit and response.status_code != 304:
            raise TooLarge(too_large(limit))
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > limit:
                raise TooLarge(too_large(limit))
        # httpx would unpack a chunk whole, however large it turns out.
        is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
        return unpack(bytes(body), limit) if is_packed and body else bytes(body)


@cache
def _network_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="sources", daemon=True).start()
    return loop


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes longer than most requests."""
    return httpx.create_ssl_context()


def unpack(data: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        unpacked = unpacker.decompress(data, limit + 1)
    except zlib.error:
        raise FetchError("damaged compression") from None
    if len(unpacked) > limit:
        raise TooLarge(too_large(limit))
    if not unpacker.eof:
        raise FetchError("cut short")
    return unpacked


def _last_reply(state: RetryCallState) -> Reply | None:
    return state.outcome.result() if state.outcome and not state.outcome.failed else None


def _has_tried_enough(state: RetryCallState) -> bool:
    reply = _last_reply(state)
    attempts = ATTEMPTS_WHEN_RATE_LIMITED if reply and reply.is_rate_limited else ATTEMPTS
    return state.attempt_number >= attempts or _seconds_to_wait(state) > MAX_WAIT_SECONDS


def _seconds_to_wait(state: RetryCallState) -> float:
    reply = _last_reply(state)
    asked = reply.headers.get("retry-after", "").strip() if reply else ""
    if asked.replace(".", "", 1).isdecimal():
        return float(asked)
    if date := parsedate_tz(asked):
        return max(mktime_tz(date) - time.time(), 0)
    reset = reply.headers.get("x-ratelimit-reset", "") if reply and reply.is_rate_limited else ""
    if reset.isdecimal():
        return max(float(reset) - time.time(), 1)
    return 0.5 * 2.0 ** (state.attempt_number - 1)
