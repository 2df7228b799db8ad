"""The link that adds the bot to a server. Imports no SDK."""

import base64

from rag.errors import UsageError

PERMISSIONS = {
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Embed Links": 1 << 14,
    "Read Message History": 1 << 16,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
}
OPTIONAL_PERMISSIONS = {"Attach Files": 1 << 15}


def invite_link(token: str) -> str:
    """A token starts with the bot's id, which is also its application's."""
    head = token.strip().partition(".")[0]
    try:
        application_id = base64.urlsafe_b64decode(head + "==")
    except ValueError:
        application_id = b""
    if not application_id.isdigit():
        raise UsageError(
            "That is not a Discord bot token. Copy it from the application's Bot page."
        )
    return invite_link_for(int(application_id))


def invite_link_for(application_id: int) -> str:
    permissions = sum((PERMISSIONS | OPTIONAL_PERMISSIONS).values())
    return (
        f"https://discord.com/oauth2/authorize?client_id={application_id}"
        f"&scope=bot+applications.commands&permissions={permissions}"
    )
