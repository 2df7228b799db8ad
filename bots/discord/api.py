"""Making a discord.py client, and sorting its failures by what to do next."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from bots.chat.checks import StaffIds
from bots.contract import DeliveryError

UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
MISSING_PERMISSIONS = 50013
STARTER_NOT_READY = 40058
THREAD_ARCHIVED = 50083
REPLY_NEEDS_HISTORY = 160002
THREAD_EXISTS = 160004
BLOCKED_TITLE = (200000, 200001, 50035)
SPARE_SESSIONS = 20
"""Using up the day's sessions resets the token, and replicas may start at the same moment."""


@dataclass(frozen=True, slots=True)
class DiscordOptions:
    token: str = field(repr=False)
    api_url: str = "https://discord.com/api/v10"
    gateway_url: str = "wss://gateway.discord.gg/"
    proxy: str | None = field(default=None, repr=False)
    staff: StaffIds = field(default_factory=StaffIds)
    allowed_bots: frozenset[str] = frozenset()
    servers: frozenset[str] = frozenset()
    """Those to work in; empty for all."""
    message_content: bool = False
    silence_seconds: float = 60.0
    """A gateway that says nothing for this long is replaced."""
    store_seconds: float = 5.0
    """An outage of the ledger that ends within this time is not worth a notice to the asker."""


class DiscordError(DeliveryError):
    def __init__(
        self, cause: str, status: int = 0, code: int = 0, fields: Iterable[str] = ()
    ) -> None:
        kind: Literal["retry", "gone", "final"] = "final"
        if code in (UNKNOWN_CHANNEL, UNKNOWN_MESSAGE):
            kind = "gone"
        # A question outlives a bad token: it is answered once the token has been replaced.
        elif status in (0, 401, 429) or status >= 500 or code == STARTER_NOT_READY:
            kind = "retry"
        super().__init__(f"A call to Discord failed: {cause}", kind)
        self.status = status
        self.code = code
        self.fields = frozenset(fields)
        """Those of the request that Discord refused."""


patiently = retry(
    retry=retry_if_exception(lambda error: getattr(error, "kind", "") == "retry"),
    wait=wait_exponential(multiplier=0.2, exp_base=4),
    stop=stop_after_attempt(6),
    reraise=True,
)
"""Outlasts about a minute's outage, for reading what Discord will not send again."""


@contextmanager
def translated() -> Iterator[None]:
    """Raises DiscordError for whatever a REST call raises."""
    try:
        yield
    except discord.HTTPException as error:
        cause = f"{error.text} ({error.code})" if error.code else f"HTTP {error.status}"
        fields = getattr(error, "_errors", None) or ()
        raise DiscordError(cause, error.status, error.code, fields) from None
    # A call through a client that has just been closed raises a plain RuntimeError.
    except (aiohttp.ClientError, OSError, discord.RateLimited, RuntimeError) as error:
        raise DiscordError(type(error).__name__) from error


async def seconds_without_sessions(client: discord.Client) -> float:
    """How long to leave the gateway alone: 0 while enough are left. Raises DiscordError."""
    with translated():
        limit = (await client.http.request(Route("GET", "/gateway/bot")))["session_start_limit"]
    return max(limit["reset_after"], 1) / 1000 if limit["remaining"] <= SPARE_SESSIONS else 0.0


def client_arguments(options: DiscordOptions) -> dict[str, Any]:
    # discord.py has no option for either address, so these hold for the whole process.
    Route.BASE = options.api_url
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(options.gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    intents = discord.Intents(
        guilds=True, guild_messages=True, dm_messages=True, message_content=options.message_content
    )
    return {
        "intents": intents,
        "allowed_mentions": discord.AllowedMentions.none(),
        "proxy": options.proxy,
        "max_messages": None,
        "heartbeat_timeout": options.silence_seconds,
        "guild_ready_timeout": 0.2,
    }
