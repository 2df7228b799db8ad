"""The adapters whose tokens are set. An SDK is imported only when it is needed."""

from bots.chat.checks import StaffIds
from bots.contract import Platform
from citedesk.network import proxy_for
from citedesk.settings import Settings
from rag.errors import UsageError


def build_platforms(settings: Settings) -> list[Platform]:
    return [platform for build in (_slack, _discord) if (platform := build(settings))]


def _slack(settings: Settings) -> Platform | None:
    bot_token, app_token = settings.slack_bot_token, settings.slack_app_token
    if not (bot_token or app_token):
        return None
    if not (bot_token and app_token):
        missing = "SLACK_APP_TOKEN (xapp-…)" if bot_token else "SLACK_BOT_TOKEN (xoxb-…)"
        raise UsageError(f"Slack needs two tokens. Also set {missing}; see docs/slack.md.")

    from bots.slack.api import SlackOptions
    from bots.slack.platform import SlackPlatform

    options = SlackOptions(
        bot_token=bot_token.get_secret_value(),
        app_token=app_token.get_secret_value(),
        api_url=settings.slack_api_url.rstrip("/") + "/",
        proxy=proxy_for(settings.slack_api_url),
        staff=_staff_ids(settings),
        allowed_bots=frozenset(settings.allowed_bots),
    )
    return SlackPlatform(options)


def _discord(settings: Settings) -> Platform | None:
    if not settings.discord_token:
        return None

    from bots.discord.api import DiscordOptions
    from bots.discord.platform import DiscordPlatform

    options = DiscordOptions(
        token=settings.discord_token.get_secret_value(),
        api_url=settings.discord_api_url.rstrip("/"),
        gateway_url=settings.discord_gateway_url,
        proxy=proxy_for(settings.discord_api_url),
        message_content=settings.discord_message_content,
        staff=_staff_ids(settings),
        allowed_bots=frozenset(settings.allowed_bots),
        servers=frozenset(settings.discord_servers),
    )
    return DiscordPlatform(options)


def _staff_ids(settings: Settings) -> StaffIds:
    return StaffIds(settings.staff_channel, settings.handoff, settings.staff + settings.admins)
