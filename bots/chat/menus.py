"""The words of the "Answer this" shortcut and of the form for a staff reply."""

from bots.chat.wording import Field

ANSWER = "Answer this"
ANSWER_HELP = "Let the bot answer this message"
ANSWER_OUTSIDE = (
    "I'm not in this conversation, so I can't answer here. "
    "Type `/invite @citedesk` in a channel, or forward the message to me."
)
REPLY = "Reply to the customer"
REPLY_FIELD = Field("reply", "Your reply", "The bot posts it in their conversation", 3000)
