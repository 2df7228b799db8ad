"""The Slack app's definition. Imports no SDK."""

import json
from typing import Any
from urllib.parse import quote

from bots.chat import wording

ANSWER_CALLBACK = "answer_this"
APPROVE_CALLBACK = "approve_answer"
SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "follow threads in public channels",
    "channels:read": "tell whether a public channel is shared",
    "chat:write": "reply",
    "commands": "take /citedesk",
    "groups:history": "follow threads in private channels",
    "groups:read": "tell whether a private channel is shared",
    "im:history": "hear direct messages",
    "reactions:write": "show that it is working",
}
OPTIONAL_SCOPES = {
    "files:read": "read attached logs, documents and screenshots",
    "im:read": "find direct messages that were sent during an outage",
    "mpim:history": "follow threads in group direct messages",
    "mpim:read": "tell that a group direct message is not shared",
    "usergroups:read": "recognise staff by user group, and check the hand-off group",
}


def manifest() -> dict[str, Any]:
    command = {
        "command": f"/{wording.COMMAND}",
        "description": wording.COMMAND_HELP,
        "usage_hint": "ask QUESTION | quiz TOPIC | help",
        "should_escape": False,
    }
    shortcuts = [
        {"name": name, "type": "message", "callback_id": callback, "description": description}
        for name, callback, description in (
            (wording.ANSWER, ANSWER_CALLBACK, wording.ANSWER_HELP),
            (wording.APPROVE, APPROVE_CALLBACK, wording.APPROVE_HELP),
        )
    ]
    events = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"]
    return {
        "display_information": {
            "name": "citedesk",
            "description": "Answers from the help center, with sources.",
        },
        "features": {
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            "bot_user": {"display_name": "citedesk", "always_online": True},
            "shortcuts": shortcuts,
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": sorted(SCOPES | OPTIONAL_SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": events},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }


def create_app_link() -> str:
    """Opens Slack's "create an app" page with the manifest filled in."""
    text = json.dumps(manifest(), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(text, safe='')}"
