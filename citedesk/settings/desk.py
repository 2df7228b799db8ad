from pydantic import Field

from citedesk.settings.group import CommaList, SettingsGroup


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
