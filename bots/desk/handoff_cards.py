"""What staff and their ticket system are shown of a hand-off, in its conversation's language."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bots.contract import REPLY_ACTION, Basis, Button, Place, Post
from bots.desk import posts
from bots.desk.policy import Policy
from bots.ledger import cases, records
from bots.ledger.cases import Handoff
from bots.ledger.records import Record
from bots.ledger.tables import Kind
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import escape, link, literal, quote, shorten, unmarked, unwrapped
from rag.text.marks import without_marks

CLAIM, RESOLVE = "claim", "resolve"
SUMMARY_QUESTIONS = 3
QUESTION_CHARACTERS = 400
ANSWER_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Summary:
    """A case's opening question and its latest ones."""

    thread: Sequence[Record]
    language: str
    words_basis: Basis
    basis: Basis
    """With the bot's answers."""

    def post(self, frame: Post, word: Callable[[Sequence[Record], bool], str]) -> Post:
        """With the bot's answers; failing that with the questions; failing that, with neither."""
        bare = replace(frame, text=word((), False))
        asked = replace(
            frame, text=word(self.thread, False), basis=self.words_basis, otherwise=bare
        )
        return replace(frame, text=word(self.thread, True), basis=self.basis, otherwise=asked)


def summarise(db: Connection, policy: Policy, record: Record) -> Summary:
    said = [one for one in cases.questions_up_to(db, record) if one.text]
    opening, *later = [one for one in said if one.intent != "greeting"] or [record]
    thread = [opening, *later[1 - SUMMARY_QUESTIONS :]]
    cited = records.citations_of(db, [one.id for one in thread])
    # A request for a person is not searched, so it does not say what its channel may read.
    here = Basis(internal_sources=tuple(policy.channel(record.place).internal_sources))
    return Summary(
        thread,
        record.language or detect_language(record.text or thread[-1].text),
        Basis.of_all([here, *map(posts.words_basis, thread)]),
        Basis.of_all([here, *(posts.stored_basis(one, cited[one.id]) for one in thread)]),
    )


def card(handoff: Handoff, summary: Summary, place: Place) -> Post:
    """In the thread itself it is one line, since all the rest can be read there."""
    record, language = handoff.record, summary.language
    if place == record.place:
        is_waiting = handoff.state == "waiting"
        text = say("human_wanted", language) if is_waiting else state_of(handoff, language)
        return replace(posts.in_thread(record, text, language), buttons=_buttons(handoff, language))
    head = headline(handoff, state_of(handoff, language), language, place)

    def word(thread: Sequence[Record], with_answers: bool) -> str:
        lines = [head.text] if thread else [head.text, say("card_withheld", language)]
        for asked in thread:
            lines.append(asked.text and quote(shorten(asked.text, QUESTION_CHARACTERS)))
            lines.append(_what_the_bot_did(asked, language) if with_answers else "")
        return "\n\n".join(filter(None, lines))

    return summary.post(head, word)


def headline(handoff: Handoff, title: str, language: str, place: Place) -> Post:
    """A platform can name only its own people and channels."""
    record = handoff.record
    is_local = place.platform == record.place.platform
    return Post(
        f"**{title}** · {where(record, language, named=not is_local)}",
        buttons=_buttons(handoff, language),
        language=language,
        names_user=record.user_id * is_local,
        names_channel=record.place.channel_id * (is_local and not record.place.direct),
    )


def where(record: Record, language: str, *, named: bool) -> str:
    place = record.place
    names = [record.user_name or record.user_id, place.platform.title()] * named
    if place.direct:
        way = say("card_direct", language)
    else:
        names += [f"#{place.channel_id}"] * named
        has_link = record.link and record.kind != Kind.PRIVATE
        way = link(say("card_thread", language), record.link) if has_link else ""
        way = say("card_private", language) if record.kind == Kind.PRIVATE else way
    return " · ".join(filter(None, [*map(literal, names), way]))


def state_of(handoff: Handoff, language: str) -> str:
    if handoff.closed_as:
        return say(f"card_{handoff.closed_as}", language)
    if handoff.state == "waiting":
        return say("card_escalated" if handoff.escalated else "card_waiting", language)
    name = handoff.claimed_by_name or handoff.claimed_by or say("card_someone", language)
    return say("card_claimed", language, name=literal(name))


def event(handoff: Handoff, summary: Summary) -> Post:
    """The webhook's body."""
    record, place = handoff.record, handoff.record.place

    def word(thread: Sequence[Record], with_answers: bool) -> str:
        data = {
            "id": record.key,
            "reason": "escalated" if handoff.escalated else "asked",
            "platform": place.platform,
            "channel_id": place.channel_id,
            "thread_id": place.thread_id,
            "direct": place.direct,
            "link": record.link,
            "user_id": record.user_id,
            "user_name": record.user_name,
            "language": summary.language,
            "question": thread[0].text if thread else None,
            "messages": [
                {"text": one.text, "answer": (with_answers and one.outcome and one.answer) or None}
                for one in thread
            ],
        }
        at = handoff.requested_at.isoformat()
        return json.dumps({"type": "handoff.requested", "timestamp": at, "data": data})

    return summary.post(Post(""), word)


def _buttons(handoff: Handoff, language: str) -> tuple[Button, ...]:
    offered = {
        CLAIM: handoff.state == "waiting",
        REPLY_ACTION: handoff.record.place.direct and not handoff.closed_at,
        RESOLVE: not handoff.closed_at,
    }
    key = handoff.record.key
    return tuple(Button(name, key, say(name, language)) for name in offered if offered[name])


def _what_the_bot_did(asked: Record, language: str) -> str:
    if asked.outcome in ("not_found", "out_of_scope", "error"):
        return say(f"card_{asked.outcome}", language)
    words = shorten(without_marks(unmarked(unwrapped(asked.answer))), ANSWER_CHARACTERS)
    return say("card_bot_said", language, words=escape(words)) if asked.outcome and words else ""
