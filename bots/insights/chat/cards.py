"""Findings as messages for staff. Every text that came from a user or a document is escaped."""

from collections.abc import Sequence
from dataclasses import replace

from bots.contract import Basis, Button, Post
from bots.insights.shapes import Article, Gap, Outdated
from rag.text.markdown import escape, link, shorten
from rag.text.plurals import count_of

LISTED = 5
LONGEST_SIDE = 600


def short_link(text: str, url: str = "") -> str:
    return link(shorten(text, 150), url)


def article_link(article: Article | None) -> str:
    return short_link(article.title, article.url) if article else "an internal article"


def thread_links(links: Sequence[str]) -> str:
    return " ".join(short_link(f"thread {n}", url) for n, url in enumerate(links[:3], 1))


def closed_gap_card(gap: Gap) -> Post:
    text = (
        f"**The docs now answer:** {short_link(gap.topic)}\n"
        f"{article_link(gap.article)} closes this gap for {count_of(gap.askers, 'asker')}. "
        f"{thread_links(gap.links)}"
    )
    send = Button("send_answer", gap.id, f"Send the answer to {count_of(gap.asked, 'thread')}")
    return Post(text.strip(), buttons=(send,))


def outdated_card(edit: str, answers: Sequence[Outdated], *, may_quote: bool) -> Post:
    first = answers[0]
    old = (
        escape(shorten(first.old, LONGEST_SIDE))
        if may_quote
        else "(not shown, since that text may be private now)"
    )
    new = escape(shorten(first.new, LONGEST_SIDE)) if first.new else "(nothing: removed or hidden)"
    lines = (
        f"**{count_of(len(answers), 'outdated answer')}** from {escape(first.doc_id)}",
        f"**The docs said:** {old}",
        f"**They now say:** {new}",
        "",
        *bullets([short_link(answer.question, answer.link) for answer in answers]),
    )
    buttons = (
        Button("correct", edit, f"Correct {count_of(len(answers), 'answer')}"),
        Button("still_right", edit, "Leave as it is"),
    )
    return Post("\n".join(lines), buttons=buttons)


def resting_on(basis: Basis, card: Post) -> Post:
    """A card that the docs or an erasure overtake gives way to the means of drawing it anew."""
    text = "A report was out of date before it could be posted. See `/citedesk gaps`."
    return replace(card, basis=basis, otherwise=Post(text, buttons=review_buttons(1, 1)))


def review_buttons(outdated: int, closed_gaps: int) -> tuple[Button, ...]:
    buttons = {
        Button("next_outdated", "0", "Review outdated answers"): outdated,
        Button("next_closed", "0", "Review closed gaps"): closed_gaps,
    }
    return tuple(button for button, waiting in buttons.items() if waiting)


def bullets(items: Sequence[str]) -> list[str]:
    more = len(items) - LISTED
    return [f"- {item}" for item in (*items[:LISTED], *[f"and {more:,} more"] * (more > 0))]
