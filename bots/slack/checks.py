"""What can be wrong with the Slack app's set-up, each with its fix."""

from bots.slack.api import TOKEN_ERRORS, SlackApi, SlackError
from bots.slack.manifest import SCOPES

BOT_TOKEN_FIX = (
    "Slack refused SLACK_BOT_TOKEN. Copy the Bot User OAuth Token (xoxb-…) from the app's "
    "OAuth & Permissions page, after installing the app."
)
APP_TOKEN_FIX = (
    "Slack refused SLACK_APP_TOKEN. Switch on Socket Mode, and create an app-level token (xapp-…) "
    "with the scope connections:write on the app's Basic Information page."
)


def refuses_app_token(error: SlackError) -> bool:
    return error.code in TOKEN_ERRORS or error.kind == "final"


async def check_setup(api: SlackApi) -> dict[str, str | None]:
    return await _check_bot_token(api) | {"Slack app token": await _check_app_token(api)}


async def _check_bot_token(api: SlackApi) -> dict[str, str | None]:
    try:
        response = await api.once("auth.test")
    except SlackError as error:
        fix = BOT_TOKEN_FIX if error.code in TOKEN_ERRORS else _unreachable(error)
        return {"Slack bot token": fix}
    if not response.get("bot_id"):
        return {"Slack bot token": BOT_TOKEN_FIX}
    header = response.headers.get("X-OAuth-Scopes")
    if header is None:
        return {"Slack bot token": None}
    granted = {scope.strip() for scope in header.split(",")}
    missing = [f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted]
    fix = f"Add {', '.join(missing)} under OAuth & Permissions, then reinstall the app."
    return {"Slack bot token": None, "Slack scopes": fix if missing else None}


async def _check_app_token(api: SlackApi) -> str | None:
    try:
        await api.once("apps.connections.open", app_token=api.options.app_token)
    except SlackError as error:
        return APP_TOKEN_FIX if refuses_app_token(error) else _unreachable(error)
    return None


def _unreachable(error: SlackError) -> str:
    return f"{error}. Check the network, HTTPS_PROXY and SLACK_API_URL."
