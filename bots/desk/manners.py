"""Whether a message is meant for the bot."""

import logging
import re

from sqlalchemy import Connection

from bots.contract import Message
from bots.desk.human_requests import asks_for_human
from bots.desk.policy import Mode, Policy
from bots.ledger import records, threads
from bots.ledger.records import Record
from bots.ledger.tables import Kind, State
from rag.routing.chatter import is_small_talk
from rag.routing.questions import is_vague, looks_like_question

log = logging.getLogger(__name__)

_CONTINUES = re.compile(
    r"(?:and|also) (?:on|for|in|with|if|the) |그럼 .*[은는]요?\W*$", re.IGNORECASE
)
_UNSOLVED = re.compile(r"\?|\bstill\b|n['’]?t work|\bnot work|안 ?[돼되됩]", re.IGNORECASE)


def is_addressed(message: Message) -> bool:
    return message.mentions_bot or message.place.direct


def is_reply(message: Message) -> bool:
    return message.place.thread_id not in ("", message.id)


def kind_of_opening(message: Message, mode: Mode) -> Kind | None:
    """For a message that addresses the bot or is not in a thread."""
    is_overheard = (
        mode in ("auto", "shadow")
        and not message.mentions_others
        and (looks_like_question(message.text) or asks_for_human(message.text))
    )
    if not is_addressed(message) and not is_overheard:
        return None
    if mode == "shadow":
        return Kind.SHADOW
    return Kind.DIRECT if is_addressed(message) or asks_for_human(message.text) else Kind.AUTO


def kind_of_reply(db: Connection, message: Message, policy: Policy) -> Kind | None:
    """For a message without a mention in a thread. Notes staff replies and others' talk."""
    place = message.place
    opening = records.opening(db, place)
    if opening is None:
        return None
    own = threads.latest_of(db, place, message.author.id)
    if policy.is_staff(message.author) and not _is_staff_asking(message, opening, own):
        for key in threads.staff_replied(db, place, message.sent_at):
            log.info("Cancelled: staff replied", extra={"question_id": key})
    elif own is None or message.mentions_others:
        threads.note(db, place, "others_at", message.sent_at)
    elif policy.channel(place).mode != "shadow":
        return _kind_of_follow_up(db, message, own)
    return None


def _is_staff_asking(message: Message, opening: Record, own: Record | None) -> bool:
    """Staff who began the thread with a question, or whom the bot asked back, are askers."""
    began = opening.user_id == message.author.id and opening.message_id == message.place.thread_id
    return began or (own is not None and _is_awaited(own))


def _kind_of_follow_up(db: Connection, message: Message, own: Record) -> Kind | None:
    thread, text = threads.get(db, message.place), message.text
    if thread.is_quiet(message.sent_at) or not text.strip():
        return None
    has_joined = thread.invited_at is not None or threads.has_answered(db, message.place)
    if has_joined and (_is_awaited(own) or asks_for_human(text)):
        return Kind.FOLLOW_UP
    if is_small_talk(text) or not (has_joined or own.state == State.QUEUED):
        return None
    if not _asks_on(text):
        return None if thread.is_crowded else Kind.AUTO
    return Kind.FOLLOW_UP if has_joined and not thread.is_crowded else Kind.AUTO


def _asks_on(text: str) -> bool:
    """A follow-up leans on the thread: "and on Free", "why?", "it still doesn't work"."""
    if looks_like_question(text) or _CONTINUES.match(text):
        return True
    return is_vague(text) and _UNSOLVED.search(text) is not None


def _is_awaited(own: Record) -> bool:
    was_shown = own.state in (State.POSTING, State.POSTED)
    return was_shown and (own.outcome == "clarify" or bool(own.memory.get("awaiting")))
