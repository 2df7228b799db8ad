"""The incident notice, which stands above every reply to a question while it lasts."""

import logging
import re
from datetime import timedelta

from sqlalchemy import Connection

from bots.contract import Command, Post
from bots.desk.context import Context
from bots.desk.masking import mask
from bots.ledger import overrides
from rag.errors import UsageError
from rag.exchange import Reply
from rag.text.catalogue import say
from rag.text.durations import UNIT_NAMES, parse_lifetime
from rag.text.markdown import quote

log = logging.getLogger(__name__)

LASTS = timedelta(hours=12)
LONGEST = 1000
ENDINGS = ("off", "end", "over", "stop", "clear", "resolved", "종료", "해제")
_WITH_LIFETIME = re.compile(
    rf"for\s+(\d+(?:\.\d+)? ?(?:{UNIT_NAMES}))[:,]?\s+(.+)", re.DOTALL | re.IGNORECASE
)
USAGE = "`/citedesk incident [for 4h] TEXT` sets it, and `/citedesk incident off` ends it."


def notice(db: Connection, context: Context, language: str) -> str:
    """Markdown; empty without an incident."""
    text = overrides.incident(db, context.clock())
    return text and f"**{say('incident', language)}**\n{quote(text)}"


def atop(db: Connection, context: Context, text: str, language: str) -> str:
    return "\n\n".join(filter(None, [notice(db, context, language), text]))


def above(db: Connection, context: Context, reply: Reply) -> str:
    is_to_a_question = reply.intent not in ("greeting", "quiz")
    return notice(db, context, reply.language) if is_to_a_question else ""


async def on_command(context: Context, command: Command) -> None:
    typed, now = command.argument.strip(), context.clock()
    if not typed:
        shown = await context.ledger.fetch(notice, context, "en")
        await command.respond(Post(f"{shown or 'There is no incident notice.'}\n\n{USAGE}"))
        return
    text, lasts = _read(typed)
    await context.ledger.change(overrides.put, overrides.INCIDENT, text, now + lasts)
    log.info("Incident notice %s", "set" if text else "ended", extra={"admin": command.person.id})
    told = "The incident notice has ended."
    if text:
        told = (
            f"For the next {lasts / timedelta(hours=1):.4g} hours this stands above my replies in "
            "every channel, and I don't answer from the docs unless I am asked. "
            f"`/citedesk incident off` ends it.\n{quote(text)}"
        )
    await command.respond(Post(told))


def _read(typed: str) -> tuple[str, timedelta]:
    if typed.lower().rstrip(".!") in ENDINGS:
        return "", LASTS
    lasts = None
    if match := _WITH_LIFETIME.fullmatch(typed):
        lasts, typed = parse_lifetime(match[1]), match[2]
    if len(typed) > LONGEST:
        raise UsageError(f"An incident notice has at most {LONGEST:,} characters.")
    return mask(typed), lasts or LASTS
