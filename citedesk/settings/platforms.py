from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, field_validator

from citedesk.settings.group import SettingsGroup, WebAddress
from rag.urls import require_url

SocketAddress = Annotated[str, AfterValidator(lambda url: require_url(url, ("wss", "ws")))]


class PlatformSettings(SettingsGroup):
    """Slack and Discord"""

    slack_bot_token: SecretStr | None = Field(
        None, alias="SLACK_BOT_TOKEN", description="Slack's Bot User OAuth Token (xoxb-…)."
    )
    slack_app_token: SecretStr | None = Field(
        None,
        alias="SLACK_APP_TOKEN",
        description="Slack's app-level token (xapp-…) with the scope connections:write.",
    )
    slack_api_url: WebAddress = Field(
        "https://slack.com/api/",
        alias="SLACK_API_URL",
        description="Slack's API, ending in /api/; for GovSlack, proxies and tests.",
    )
    discord_token: SecretStr | None = Field(
        None, alias="DISCORD_TOKEN", description="The Discord bot's token."
    )
    discord_message_content: bool = Field(
        False,
        description="Ask for Discord's privileged Message Content intent: "
        "needed for auto channels and for follow-ups without a mention.",
    )
    discord_api_url: WebAddress = Field(
        "https://discord.com/api/v10",
        alias="DISCORD_API_URL",
        description="Discord's API, ending in /api/v10; for proxies and tests.",
    )
    discord_gateway_url: SocketAddress = Field(
        "wss://gateway.discord.gg/",
        alias="DISCORD_GATEWAY_URL",
        description="Discord's gateway; for proxies and tests.",
    )

    @property
    def has_chat_tokens(self) -> bool:
        return bool(self.slack_bot_token or self.slack_app_token or self.discord_token)

    @field_validator("slack_bot_token", "slack_app_token", "discord_token")
    @classmethod
    def _is_one_word(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not all("!" <= char <= "~" for char in token.get_secret_value()):
            raise ValueError("a token has no spaces or special characters; copy it again")
        return token
