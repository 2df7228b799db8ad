import re
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from citedesk.settings.group import SettingsGroup


class ApiSettings(SettingsGroup):
    """The HTTP API and MCP"""

    api_port: int | None = Field(
        default=None, ge=1, le=65535, description="The port of the HTTP API; off unless set."
    )
    api_host: str = Field(default="127.0.0.1", description="The address that the API listens on.")
    api_token: SecretStr | None = Field(
        default=None, description="What callers send as a bearer token; the API needs one."
    )
    api_limit: int = Field(
        default=300,
        ge=1,
        description="How many questions all callers of the API, or of MCP, may ask in a minute.",
    )

    @field_validator("api_token")
    @classmethod
    def _is_token(cls, token: SecretStr | None) -> SecretStr | None:
        # A shorter one would not be hidden in logs.
        if token and not re.fullmatch(r"[!-~]{8,}", token.get_secret_value()):
            raise ValueError(
                "write at least 8 ASCII characters without spaces, as `openssl rand -hex 32` prints"
            )
        return token

    @model_validator(mode="after")
    def _is_guarded(self) -> Self:
        if self.api_port and not self.api_token:
            raise ValueError(
                "CITEDESK_API_PORT needs CITEDESK_API_TOKEN; `openssl rand -hex 32` makes one"
            )
        return self
