"""The few words that an adapter shows by itself: menus, forms and its own failures."""

from typing import NamedTuple


class Subcommand(NamedTuple):
    name: str
    description: str
    argument: str = ""
    argument_help: str = ""
    required: bool = False


class Field(NamedTuple):
    name: str
    label: str
    hint: str
    longest: int
    multiline: bool = False
    required: bool = False
    value: str = ""


COMMAND = "citedesk"
COMMAND_HELP = "Ask the help center"
SUBCOMMANDS = (
    Subcommand("ask", "Ask a question", "question", "What you want to know", required=True),
    Subcommand("quiz", "Practise a topic", "topic", "What to be asked about", required=True),
    Subcommand("help", "What this bot can do"),
    Subcommand("waiting", "Staff: the hand-offs that nobody has resolved"),
    Subcommand("incident", "Staff: set or end the incident notice", "notice", "Its text, or off"),
    Subcommand(
        "mode", "Admins: this channel's mode", "mode", "off, mention, auto, shadow or default"
    ),
    Subcommand("report", "Admins: send the report as a file", "days", "How many days it covers"),
    Subcommand("reingest", "Admins: sync the docs", "target", "A source, a page, or force"),
    Subcommand("status", "Admins: the index, the last sync and the queue"),
    Subcommand("pause", "Admins: stop answering", "where", "here: only in this channel"),
    Subcommand("resume", "Admins: answer again", "where", "here: only in this channel"),
    Subcommand("gaps", "Staff: what the docs don't answer"),
    Subcommand("draft", "Staff: draft an article for a gap", "gap", "Its id. Empty: list them"),
    Subcommand("rollback", "Admins: go back to the previous index"),
    Subcommand("lessons", "Staff: list or undo retractions and picks", "action", "undo NUMBER"),
    Subcommand("learn", "Admins: read past threads for answers", "threads", "How many, up to 500"),
    Subcommand("approved", "Staff: list or remove approved answers", "action", "remove NUMBER"),
)

APPROVE = "Approve as answer"
APPROVE_HELP = "Let the bot give this reply to others"
QUESTION_FIELD = Field(
    "question", "Question that it answers", "Empty: the one that was asked", 1000
)
ANSWER_FIELD = Field(
    "text", "Answer", "Empty: the reply, without mentions, greeting and e-mail addresses", 0, True
)
ANSWER_SHOWN = "Others will be given this. Take out whatever concerns only this customer"
ANSWER_TOO_LONG = (
    "Too long to show. Empty: all of it, without mentions, greeting and e-mail addresses"
)
EXPIRY_FIELD = Field("expires_in", "Expires after", "Such as 4h or 2d. Empty: never", 40)
APPROVE_LOST = "I can't read that message any more. Choose “Approve as answer” on it again."

ANSWER = "Answer this"
ANSWER_HELP = "Let the bot answer this message"
ANSWER_OUTSIDE = (
    "I'm not in this conversation, so I can't answer here. "
    "Invite me to the channel with `/invite`, or forward the message to me."
)
REPLY = "Reply to the customer"
REPLY_FIELD = Field(
    "reply",
    "Your reply",
    "The bot posts it in their conversation",
    3000,
    multiline=True,
    required=True,
)
