"""What can be wrong with the Slack app's set-up, each with its fix."""

from bots.chat.checks import Advice, StaffIds
from bots.slack.api import TOKEN_ERRORS, SlackApi, SlackError
from bots.slack.groups import is_group, members_of
from bots.slack.manifest import OPTIONAL_SCOPES, SCOPES

BOT_TOKEN_FIX = (
    "Slack refused SLACK_BOT_TOKEN. Copy the Bot User OAuth Token (xoxb-…) from the app's "
    "OAuth & Permissions page, after installing the app."
)
APP_TOKEN_FIX = (
    "Slack refused SLACK_APP_TOKEN. Switch on Socket Mode, and create an app-level token (xapp-…) "
    "with the scope connections:write on the app's Basic Information page."
)
_MEMBER = ("U", "W")


def refuses_app_token(error: SlackError) -> bool:
    return error.code in TOKEN_ERRORS or error.kind == "final"


async def check_setup(api: SlackApi, staff: StaffIds) -> dict[str, str | None]:
    found = await _check_bot_token(api) | {"Slack app token": await _check_app_token(api)}
    if found["Slack bot token"] is None:
        found |= await check_staff(api, staff)
        for group in filter(is_group, staff.members):
            found[f"Slack staff group {group}"] = await _check_group(api, group)
    return found


async def check_staff(api: SlackApi, staff: StaffIds) -> dict[str, str | None]:
    """A member's id goes unchecked: that would take a scope that reads everyone's profile."""
    found = {}
    for channel in staff.channels:
        if not channel.startswith(_MEMBER):
            found[f"Slack staff channel {channel}"] = await _check_channel(api, channel)
    for group in staff.handoff:
        if not group.startswith(_MEMBER):
            found[f"Slack hand-off {group}"] = await _check_group(api, group)
    return found


async def _check_channel(api: SlackApi, channel: str) -> str | None:
    invite = "Check CITEDESK_STAFF_CHANNEL, and add the bot there with `/invite`."
    try:
        info = (await api.once("conversations.info", channel=channel))["channel"] or {}
    except SlackError as error:
        return _refusal(error, invite)
    if info.get("is_archived"):
        return "It is archived. Unarchive it, or change CITEDESK_STAFF_CHANNEL."
    if info.get("is_read_only"):
        return "The bot may not post there. Allow it under the channel's posting permissions."
    return None if info.get("is_member") or info.get("is_im") else f"The bot is not in it. {invite}"


async def _check_group(api: SlackApi, group: str) -> str | None:
    fix = "Use the id of an enabled user group (S…) or, on the free plan, of a member (U…)."
    if not is_group(group):
        return f"It cannot be pinged. {fix}"
    try:
        return None if await members_of(api, group) else "The group has no members. Add some."
    except SlackError as error:
        if error.code == "missing_scope":
            unknown = f"the bot cannot tell whether {group} exists, or count its members as staff"
            return Advice(f"Without the scope usergroups:read, {unknown}.")
        return _refusal(error, fix)


def _refusal(error: SlackError, fix: str) -> str:
    if error.kind == "retry" or error.code == "missing_scope":
        return Advice(f"Not checked. {error}.")
    return f"{error}. {fix}"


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
    return {"Slack bot token": None, "Slack scopes": _check_scopes(granted)}


def _check_scopes(granted: set[str]) -> str | None:
    wanted = SCOPES | OPTIONAL_SCOPES
    missing = [f"{scope} (to {use})" for scope, use in wanted.items() if scope not in granted]
    if not missing:
        return None
    fix = f"Add {', '.join(missing)} under OAuth & Permissions"
    if "mpim:history" not in granted:
        fix += ", and the bot event message.mpim under Event Subscriptions"
    fix += ", then reinstall the app."
    if not granted >= {"files:read", "files:write"}:
        fix += " Pasting the current manifest does that, and adds the Home tab and “Answer this”."
    return Advice(f"The bot works, and could do more. {fix}") if granted >= set(SCOPES) else fix


async def _check_app_token(api: SlackApi) -> str | None:
    try:
        await api.once("apps.connections.open", app_token=api.options.app_token)
    except SlackError as error:
        return APP_TOKEN_FIX if refuses_app_token(error) else _unreachable(error)
    return None


def _unreachable(error: SlackError) -> str:
    return f"{error}. Check the network, HTTPS_PROXY and SLACK_API_URL."
