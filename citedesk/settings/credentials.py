from pydantic import Field, SecretStr

from citedesk.settings.group import SettingsGroup, WebAddress


class CredentialSettings(SettingsGroup):
    """Credentials and limits for sources"""

    zendesk_token: SecretStr | None = Field(
        default=None,
        alias="ZENDESK_OAUTH_TOKEN",
        description="An OAuth access token for a private Zendesk help center.",
    )
    zendesk_client_id: str | None = Field(
        default=None,
        alias="ZENDESK_CLIENT_ID",
        description="A Zendesk OAuth client, which gets a fresh token for each sync.",
    )
    zendesk_client_secret: SecretStr | None = Field(
        default=None, alias="ZENDESK_CLIENT_SECRET", description="That OAuth client's secret."
    )
    intercom_token: SecretStr | None = Field(
        default=None,
        alias="INTERCOM_TOKEN",
        description="An Intercom token that may list articles.",
    )
    freshdesk_api_key: SecretStr | None = Field(
        default=None, alias="FRESHDESK_API_KEY", description="A Freshdesk agent's API key."
    )
    confluence_email: str | None = Field(
        default=None, alias="CONFLUENCE_EMAIL", description="The Confluence account to read as."
    )
    confluence_token: SecretStr | None = Field(
        default=None, alias="CONFLUENCE_API_TOKEN", description="That account's API token."
    )
    discourse_api_key: SecretStr | None = Field(
        default=None,
        alias="DISCOURSE_API_KEY",
        description="A read-only Discourse key. Only an internal source uses it.",
    )
    discourse_api_username: str = Field(
        default="system", alias="DISCOURSE_API_USERNAME", description="The user to read as."
    )
    notion_token: SecretStr | None = Field(
        default=None, alias="NOTION_TOKEN", description="A Notion integration's secret."
    )
    github_token: SecretStr | None = Field(
        default=None,
        alias="GITHUB_TOKEN",
        description="Raises GitHub's rate limit; needed for a private repository.",
    )
    github_api_url: WebAddress = Field(
        default="https://api.github.com",
        alias="GITHUB_API_URL",
        description="GitHub's API; for GitHub Enterprise Server, https://HOST/api/v3.",
    )
    max_file_mb: float = Field(
        default=50, gt=0, le=2000, description="A larger file, page or API reply is skipped."
    )
    max_pages: int = Field(
        default=20_000, gt=0, description="The most addresses fetched from one website in a sync."
    )
    crawl_connections: int = Field(
        default=4, gt=0, le=32, description="How many pages of one website are fetched at once."
    )
    fetch_seconds: float = Field(
        default=30, gt=0, le=3600, description="How long a source's server may stay silent."
    )
