"""Opening a source with the credentials and limits from the settings.

Each kind is imported when it is opened, so that syncing a folder loads no HTTP or HTML library.
"""

from pydantic import SecretStr

from citedesk.settings import Settings
from ingestion.sources.base import Source, SourceSpec
from ingestion.sources.folder import FolderSource
from ingestion.sources.limits import MB, Limits
from ingestion.sources.spec import kind_of


def open_source(settings: Settings, spec: SourceSpec) -> Source:
    """Fetches nothing yet; `read` does."""
    kind, limits = kind_of(spec.location), source_limits(settings)
    if kind == "folder":
        return FolderSource(spec, limits)
    if kind == "github":
        return open_repository(settings, spec, limits)
    if kind == "website":
        from ingestion.sources.web.source import WebsiteSource

        return WebsiteSource(spec, limits)
    return _help_center(settings, kind, spec, limits)


def open_repository(
    settings: Settings, spec: SourceSpec, limits: Limits, with_code: bool = False
) -> Source:
    from ingestion.sources.services.api import Login
    from ingestion.sources.services.github import GitHubSource

    login = Login(_reveal(settings.github_token))
    return GitHubSource(spec, limits, settings.github_api_url, login, with_code)


def source_limits(settings: Settings) -> Limits:
    return Limits(
        file_bytes=int(settings.max_file_mb * MB),
        pages=settings.max_pages,
        connections=settings.crawl_connections,
        timeout_seconds=settings.fetch_seconds,
    )


def _help_center(settings: Settings, kind: str, spec: SourceSpec, limits: Limits) -> Source:
    from ingestion.sources.services import (
        confluence,
        discourse,
        freshdesk,
        intercom,
        notion,
        zendesk,
    )
    from ingestion.sources.services.api import Login

    if kind == "intercom":
        return intercom.IntercomSource(spec, limits, Login(_reveal(settings.intercom_token)))
    if kind == "freshdesk":
        return freshdesk.FreshdeskSource(spec, limits, Login(_reveal(settings.freshdesk_api_key)))
    if kind == "notion":
        return notion.NotionSource(spec, limits, Login(_reveal(settings.notion_token)))
    if kind == "discourse":
        user, key = settings.discourse_api_username, _reveal(settings.discourse_api_key)
        return discourse.DiscourseSource(spec, limits, Login(user=user, secret=key))
    if kind == "confluence":
        email, token = settings.confluence_email or "", _reveal(settings.confluence_token)
        return confluence.ConfluenceSource(spec, limits, Login(user=email, secret=token))
    client = settings.zendesk_client_id or "", _reveal(settings.zendesk_client_secret)
    return zendesk.ZendeskSource(spec, limits, Login(_reveal(settings.zendesk_token), *client))


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
