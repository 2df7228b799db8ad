"""Turns replies and notices into posts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bots.contract import Basis, Button, Post, SourceLink
from bots.ledger.records import APPROVED_SOURCE, Record, is_from_command, related_of
from rag.exchange import Citation, Reply
from rag.passage import Passage
from rag.text.catalogue import say
from rag.text.language import detect_language
from rag.text.markdown import link, quote, shorten

NOTES = ("attachment", "cut", "masked")
VOTES = ("helpful", "unhelpful")
TITLE_CHARACTERS = 90
LABEL_CHARACTERS = 32
WITHHELD = (
    "What was said there is not repeated here: it rests on something that this channel may not "
    "read, or has been erased."
)
LIST_THE_SOURCES = (
    "To read that channel's drafts here, give this channel the same `internal_sources` in "
    "`citedesk.toml`."
)


def words_basis(record: Record) -> Basis:
    """Of the question alone."""
    return Basis(internal_sources=tuple(record.internal_sources), questions=(record.key,))


def stored_basis(record: Record, cited: Sequence[Citation]) -> Basis:
    """Of the question with its stored reply."""
    # What a tool or the web said is in no index.
    passages = [one.passage for one in cited] if record.intent in ("document", "quiz") else []
    quoted = [(passage.source, passage.doc_id, passage.digest) for passage in passages]
    related = [(one["source"], one["doc_id"], one.get("digest", "")) for one in record.related]
    return replace(words_basis(record), documents=(*related, *quoted))


def answer_post(record: Record, reply: Reply, preface: str = "") -> Post:
    """The record's `internal_sources` are those that were searched for this reply."""
    record = replace(record, intent=reply.intent, related=related_of(reply))
    return _post(record, reply, preface)


def stored_post(record: Record, cited: Sequence[Citation], preface: str = "") -> Post:
    """The same, from what the ledger holds."""
    if record.intent is None or record.outcome is None:
        return in_thread(record, record.answer, record.language)
    cited = tuple(cited)
    reply = Reply(record.intent, record.outcome, record.answer, cited, language=record.language)
    return _post(record, reply, preface)


def excerpt_post(record: Record, article: dict[str, Any]) -> Post:
    """One of the articles that were offered."""
    post = in_thread(record, article["excerpt"], record.language, VOTES)
    source = SourceLink(1, article["title"] or article["doc_id"], article["url"])
    basis = stored_basis(replace(record, related=[article]), ())
    return replace(post, key="", reply_to="", sources=(source,), basis=basis)


def _post(record: Record, reply: Reply, preface: str) -> Post:
    notes = [f"*{say(note, reply.language)}*" for note in NOTES if note.upper() in record.notes]
    text = "\n\n".join(filter(None, [preface, reply.text, *notes]))
    post = in_thread(record, text, reply.language, _buttons_for(reply))
    buttons = (*_excerpt_buttons(record, reply.language), *post.buttons)
    basis = stored_basis(record, reply.citations)
    return replace(post, sources=_sources(reply), buttons=buttons, basis=basis)


def _excerpt_buttons(record: Record, language: str) -> Iterator[Button]:
    for n, article in enumerate(record.related, 1):
        if "excerpt" in article:
            title = shorten(article["title"] or article["doc_id"], LABEL_CHARACTERS)
            label = say("show_excerpt", language, n=n, title=title)
            yield Button("excerpt", f"{record.key}/{n}", label)


def language_of(texts: Sequence[str]) -> str:
    """That of the last message with words: a file or a bare mention has none."""
    return next(filter(None, (detect_language(text, default="") for text in texts[::-1])), "en")


def notice_post(
    record: Record, notice: str, language: str = "", *, offer_human: bool = True
) -> Post:
    language = language or detect_language(record.text)
    return in_thread(record, say(notice, language), language, ["human"] * offer_human)


def draft_post(record: Record, reply: Reply) -> Post:
    verdict = "sure" if reply.sure else "not sure, so `auto` would stay silent"
    preface = f"**Draft** for {where(record)} ({verdict}):\n\n{quote(shorten(record.text, 500))}"
    post = answer_post(record, reply, preface)
    buttons = tuple(button for button in post.buttons if button.action != "human")
    if reply.outcome == "answered" or reply.related:
        buttons = (Button("send_draft", record.key, "Send to the customer"), *buttons)
    fix = f" {LIST_THE_SOURCES}" if record.internal_sources else ""
    brief = Post(f"**No draft** for {where(record)}. {WITHHELD}{fix}")
    key = f"{record.key}:draft"
    return replace(post, key=key, buttons=buttons, reply_to="", title="", otherwise=brief)


def in_thread(record: Record, text: str, language: str, buttons: Sequence[str] = ()) -> Post:
    return Post(
        text,
        key=record.key,
        buttons=tuple(Button(b, record.key, say(b, language)) for b in buttons),
        language=language,
        reply_to="" if is_from_command(record) else record.message_id,
        title=shorten(record.text, TITLE_CHARACTERS),
    )


def where(record: Record) -> str:
    place = record.place
    if place.direct:
        return f"a direct message from {record.user_id} on {place.platform.title()}"
    return link(f"a thread in {place.channel_id} on {place.platform.title()}", record.link)


def _sources(reply: Reply) -> tuple[SourceLink, ...]:
    """Sections of one article are told apart by their headings."""
    passages = {cited.n: cited.passage for cited in reply.citations}
    uses = Counter(passage.cited_as for passage in passages.values())

    def title(one: Passage) -> str:
        if one.source == APPROVED_SOURCE:
            return say("approved_by_staff", reply.language)
        return (uses[one.cited_as] > 1 and one.heading_path) or one.cited_as

    return tuple(SourceLink(n, title(one), one.url) for n, one in passages.items())


def _buttons_for(reply: Reply) -> Sequence[str]:
    if reply.offers_person:
        return ("human", *VOTES, "why") if reply.citations else ("human", "why")
    if reply.outcome == "not_found":
        return "why", "human"
    if reply.outcome in ("out_of_scope", "error"):
        return ("human",)
    if reply.outcome == "clarify" or reply.intent in ("greeting", "quiz"):
        return ()
    return *VOTES, "why", "human"
