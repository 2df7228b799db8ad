"""The Slack app's definition. Imports no SDK."""

import json
import re
import unicodedata
from typing import Any
from urllib.parse import quote

from bots.chat import wording

NAME = "citedesk"
DESCRIPTION = "Answers from the help center, with sources."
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
    "files:write": "send the report and draft articles as files",
    "im:read": "find direct messages that were sent during an outage",
    "mpim:history": "follow threads in group direct messages",
    "mpim:read": "tell that a group direct message is not shared",
    "usergroups:read": "recognise staff by user group, and check the hand-off group",
}


def handle_for(name: str) -> str:
    """What follows the @. Slack makes a user name of it, so it takes only plain Latin letters."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.]+", "-", plain).strip("-._") or NAME


def manifest(name: str = "", *, agent: bool = False) -> dict[str, Any]:
    """An `agent` has Slack's own suggested prompts, but workspace guests may not use it."""
    command = {
        "command": f"/{wording.COMMAND}",
        "description": wording.COMMAND_HELP,
        "usage_hint": "ask QUESTION | quiz TOPIC | help",
        "should_escape": False,
    }
    shortcuts = [
        {"name": label, "type": "message", "callback_id": callback, "description": description}
        for label, callback, description in (
            (wording.ANSWER, ANSWER_CALLBACK, wording.ANSWER_HELP),
            (wording.APPROVE, APPROVE_CALLBACK, wording.APPROVE_HELP),
        )
    ]
    events = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"]
    scopes = [*SCOPES, *OPTIONAL_SCOPES, *(["assistant:write"] if agent else [])]
    return {
        "display_information": {"name": name or NAME, "description": DESCRIPTION},
        "features": {
            **({"agent_view": {"agent_description": DESCRIPTION}} if agent else {}),
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": handle_for(name), "always_online": True},
            "shortcuts": shortcuts,
            "slash_commands": [command],
        },
        "oauth_config": {"scopes": {"bot": sorted(scopes)}},
        "settings": {
            "event_subscriptions": {"bot_events": ["app_home_opened", *events]},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }


def create_app_link(app: dict[str, Any]) -> str:
    """Opens Slack's "create an app" page with the manifest filled in."""
    text = json.dumps(app, separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(text, safe='')}"
