"""Slack's Web API: paced, patient with 429s, and with every failure sorted by what to do next."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

import aiohttp
from cachetools import LRUCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.chat.checks import StaffIds
from bots.contract import DeliveryError

Json = dict[str, Any]

TIMEOUT_SECONDS = 20
BURST = 3
RATE_LIMITED_TRIES = 5
LONGEST_RETRY_AFTER = 300
TOKEN_ERRORS = frozenset(
    {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
    | {"not_allowed_token_type"}
)
_PASSING_ERRORS = frozenset(
    {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited"}
)
_GONE_ERRORS = frozenset({"thread_not_found", "message_not_found"})


@dataclass(frozen=True, slots=True)
class SlackOptions:
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)
    api_url: str = AsyncWebClient.BASE_URL
    proxy: str | None = field(default=None, repr=False)
    staff: StaffIds = field(default_factory=StaffIds)
    allowed_bots: frozenset[str] = frozenset()
    post_interval: float = 1.0
    """Seconds between posts in one channel, after a short burst."""
    ping_interval: float = 5.0


class SlackError(DeliveryError):
    def __init__(self, method: str, code: str, *, passing: bool = False) -> None:
        kind: Literal["retry", "gone", "final"] = "gone" if code in _GONE_ERRORS else "final"
        # A question outlives a bad token: it is answered once the token has been replaced.
        if passing or code in _PASSING_ERRORS or code in TOKEN_ERRORS:
            kind = "retry"
        super().__init__(f"Slack's {method} failed: {code}", kind)
        self.code = code


class Pacer:
    """Spaces the turns of each key apart, after a short burst."""

    def __init__(self, interval: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._interval = interval
        self._clock = clock
        self._booked_until: LRUCache[str, float] = LRUCache(5000)

    def book(self, key: str) -> float:
        """Takes the next turn, and returns the seconds until it comes."""
        now = self._clock()
        start = max(now, self._booked_until.get(key, now))
        self._booked_until[key] = start + self._interval
        return max(0.0, start - now - (BURST - 1) * self._interval)

    def hold(self, key: str, seconds: float) -> None:
        reopens = self._clock() + seconds + (BURST - 1) * self._interval
        self._booked_until[key] = max(reopens, self._booked_until.get(key, reopens))


class SlackApi:
    def __init__(self, options: SlackOptions) -> None:
        self.options = options
        self.client = self.new_client(options.bot_token)
        self.token_refused = asyncio.Event()
        self._pacer = Pacer(options.post_interval)
        self._reopens: dict[str, float] = {}

    def new_client(self, token: str | None = None) -> AsyncWebClient:
        # The SDK's default handler repeats a post whose connection dropped, which doubles it.
        client = AsyncWebClient(
            token, self.options.api_url, timeout=TIMEOUT_SECONDS, retry_handlers=[]
        )
        client.proxy = self.options.proxy  # The SDK's own choice ignores NO_PROXY.
        return client

    @asynccontextmanager
    async def pooled(self) -> AsyncIterator[None]:
        """Reuses connections meanwhile; otherwise each call opens its own."""
        timeout = aiohttp.ClientTimeout(total=TIMEOUT_SECONDS)
        async with aiohttp.ClientSession(timeout=timeout) as self.client.session:
            yield

    async def call(self, method: str, *, patience: float = inf, **arguments: Any) -> Json:
        """Waits its turn, and waits out rate limits shorter than `patience`. Raises SlackError."""
        channel, is_post = arguments.get("channel", ""), method == "chat.postMessage"
        # Not tenacity: a post's wait is its channel's, and is shared through the pacer.
        for _ in range(RATE_LIMITED_TRIES):
            if is_post:
                await asyncio.sleep(self._pacer.book(channel))
            elif (wait := self._reopens.get(method, 0) - time.monotonic()) > patience:
                break
            elif wait > 0:
                await asyncio.sleep(wait)
            try:
                return _data(await self.once(method, **arguments))
            except _RateLimitedError as limit:
                if is_post:
                    self._pacer.hold(channel, limit.seconds)
                else:
                    self._reopens[method] = time.monotonic() + limit.seconds
        raise SlackError(method, "ratelimited")

    async def pages(self, method: str, most: int, **arguments: Any) -> AsyncIterator[Json]:
        cursor = None
        for _ in range(most):
            page = await self.call(method, **arguments, cursor=cursor)
            yield page
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    async def once(self, method: str, **arguments: Any) -> AsyncSlackResponse:
        """One try, for what is useless when late. Raises SlackError."""
        send = getattr(self.client, method.replace(".", "_"))
        try:
            return await _translated(method, send(**arguments))
        except SlackError as error:
            if error.code in TOKEN_ERRORS and "app_token" not in arguments:
                self.token_refused.set()
            raise


class _RateLimitedError(SlackError):
    def __init__(self, method: str, retry_after: str) -> None:
        super().__init__(method, "ratelimited")
        self.seconds = min(int(retry_after), LONGEST_RETRY_AFTER) if retry_after.isdecimal() else 1


def _data(response: AsyncSlackResponse) -> Json:
    return response.data if isinstance(response.data, dict) else {}


async def _translated(method: str, call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    try:
        return await call
    except (aiohttp.ClientError, OSError) as error:
        raise SlackError(method, type(error).__name__, passing=True) from error
    except SlackApiError as error:
        response = error.response
        if not isinstance(response, AsyncSlackResponse):
            raise SlackError(method, "unreadable response", passing=True) from None
        code, status = _data(response).get("error", ""), response.status_code
        if status == 429 or code in ("ratelimited", "rate_limited"):
            raise _RateLimitedError(method, response.headers.get("Retry-After", "")) from None
        passing = status >= 500 or (status == 200 and not code)
        raise SlackError(method, code or f"HTTP {status}", passing=passing) from None
