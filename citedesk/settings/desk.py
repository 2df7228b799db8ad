import base64
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from citedesk.settings.group import CommaList, SettingsGroup
from rag.urls import web_url

WEBHOOK_KEY_BYTES = range(24, 65)


def webhook_key(secret: SecretStr) -> bytes:
    written = secret.get_secret_value().removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(written + "=" * (-len(written) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) not in WEBHOOK_KEY_BYTES:
        raise ValueError(
            "write whsec_ and then 24 to 64 bytes in base64, as `openssl rand -base64 32` prints"
        )
    return key


class DeskSettings(SettingsGroup):
    """People, limits and health"""

    admins: CommaList = Field(
        default=(), description="Admins: Slack user or group ids, and Discord user or role ids."
    )
    staff: CommaList = Field(
        default=(), description="Who counts as staff, with ids as for admins. Admins do too."
    )
    staff_channel: CommaList = Field(
        default=(), description="The channel id for drafts, alerts and digests; one per platform."
    )
    handoff: CommaList = Field(
        default=(), description="The Slack group id or Discord role id to ping for a human."
    )
    handoff_remind_minutes: float = Field(
        default=30,
        ge=0,
        le=60 * 24 * 30,
        description="An unclaimed hand-off pings once more after this many minutes; 0 never does.",
    )
    handoff_webhook_url: SecretStr | None = Field(
        default=None, description="Each hand-off is also posted here, for a ticket system."
    )
    handoff_webhook_secret: SecretStr | None = Field(
        default=None,
        description="Signs those posts as Standard Webhooks specifies: whsec_ and a base64 key.",
    )
    allowed_bots: CommaList = Field(
        default=(), description="The ids of the workflows, webhooks and bots that may ask."
    )
    discord_servers: CommaList = Field(
        default=(), description="The ids of the Discord servers to work in; unset allows all."
    )
    workers: int = Field(
        default=8, ge=1, le=256, description="How many questions each replica answers at once."
    )
    user_limit: int = Field(
        default=20, ge=1, description="How many questions one person may ask in a minute."
    )
    thread_limit: int = Field(
        default=100, ge=1, description="How many questions one thread may ask in an hour."
    )
    queue_limit: int = Field(
        default=2000,
        ge=1,
        description="How many questions may wait for a reply; one channel may fill half of that.",
    )
    daily_model_calls: int = Field(
        default=5000,
        ge=0,
        description="The cap on model calls in a UTC day, after which excerpts take over.",
    )
    max_age_hours: float = Field(
        default=24,
        gt=0,
        le=24 * 30,
        description="Messages that reach the bot later than this, after an outage, are ignored.",
    )
    retention_days: int = Field(
        default=365,
        ge=0,
        le=36500,
        description="Questions are deleted after this many days; 0 keeps them for ever.",
    )
    lease_seconds: float = Field(
        default=12,
        ge=1,
        le=3600,
        description="How long a stopped replica's questions wait before another takes them over.",
    )
    drain_seconds: float = Field(
        default=8,
        ge=0,
        le=3600,
        description="How long work in progress may go on after SIGTERM; the rest is kept.",
    )
    health_port: int | None = Field(
        default=None,
        ge=1,
        le=65535,
        description="The port of /healthz, /readyz and /metrics; off unless set.",
    )
    health_host: str = Field(
        default="127.0.0.1", description="The address that the health port listens on."
    )

    @field_validator("handoff_webhook_url")
    @classmethod
    def _is_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not web_url(url.get_secret_value()):
            raise ValueError("write an address that starts with https:// or http://")
        return url

    @field_validator("handoff_webhook_secret")
    @classmethod
    def _is_key(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret:
            webhook_key(secret)
        return secret

    @model_validator(mode="after")
    def _webhook_is_signed(self) -> Self:
        if self.handoff_webhook_url and not self.handoff_webhook_secret:
            raise ValueError("CITEDESK_HANDOFF_WEBHOOK_URL needs CITEDESK_HANDOFF_WEBHOOK_SECRET")
        return self
