"""A post as Discord messages."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import discord
import regex

from bots.chat.markup import INVISIBLE, Dialect, disarm, render
from bots.chat.splitting import LONGEST_SPAN
from bots.contract import Button, Post
from rag.text.markdown import shorten

MOST_BUTTONS = 25
_STYLE_MARKS = {"strong": "**", "em": "*", "s": "~~"}
_MARKUP = re.compile(
    r"[\\`]|(?<!\s)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])|~(?=~)|\|(?=\|)|(?<=\])\("
    r"|<(?! |\w+>)|\[(?![^\[\]]*\])|^(?:>|#(?=#{0,2} )|-(?=# ))",
    re.MULTILINE,
)
_EMOJI = r"[#*\d]\ufe0f?\u20e3|[[\p{Extended_Pictographic}\p{Emoji_Component}]--\p{ASCII}]"
_DECORATED = regex.compile(rf"((?:{_EMOJI}|\s)*+)(.*?)((?:{_EMOJI}|\s)*+)", regex.V1 | regex.S)
_UNMASKABLE = regex.compile(rf"{_EMOJI}|:\w+:", regex.V1)


def _escape(text: str) -> str:
    """An open `<` or `[` is escaped too, or it would reach into the next link or code span."""
    return _MARKUP.sub(r"\\\g<0>", disarm(text)).replace("<@", f"<{INVISIBLE}@")


def _link(label: str, url: str) -> str:
    """An emoji or an address in a masked link's label breaks it, and an escape shows there."""
    if not label or "://" in label:
        return f"<{url}>"
    if len(label) <= LONGEST_SPAN and (decorated := _DECORATED.fullmatch(label)):
        before, words, after = decorated.groups()
        words = words.replace("[", "(").replace("]", ")")
        if words and _escape(words) == words and not _UNMASKABLE.search(words):
            return f"{_escape(before)}[{words}]({url}){_escape(after)}"
    return f"{_escape(label)} <{url}>"


MARKDOWN = Dialect(
    limit=1950,  # A message holds 2,000; the rest is for a ping.
    bullet="-",
    highlights_code=True,
    escape=_escape,
    verbatim=str,
    style=lambda kind, text: f"{_STYLE_MARKS[kind]}{text}{_STYLE_MARKS[kind]}",
    link=_link,
    code_span=lambda code: f"`` {code} ``" if "`" in code else f"`{code}`",
)


@dataclass(frozen=True, slots=True)
class Part:
    content: str
    nonce: str
    buttons: tuple[Button, ...]
    ping: str

    def arguments(self) -> dict[str, Any]:
        """For a send, an edit or a private reply."""
        mentions = discord.AllowedMentions.none()
        if self.ping:
            mentions.roles = [discord.Object(int(self.ping))]
        return {
            "content": self.content,
            "allowed_mentions": mentions,
            **({"view": self._view()} if self.buttons else {}),
        }

    def _view(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for button in self.buttons:
            label = shorten(button.label, 80)
            view.add_item(discord.ui.Button(label=label, custom_id=_custom_id(button)))
        # Clicks are read from their id alone, so the SDK need not keep the view.
        view.stop()
        return view

    def is_shown_by(self, message: discord.Message) -> bool:
        shown = [
            getattr(button, "custom_id", None)
            for row in message.components
            for button in getattr(row, "children", ())
        ]
        same_buttons = shown == [_custom_id(button) for button in self.buttons]
        return same_buttons and message.content.strip() == self.content.strip()


def parts_of(post: Post, conversation: str = "") -> list[Part]:
    texts = render(post, MARKDOWN)
    ping = post.ping if post.ping.isdecimal() else ""
    if ping:
        texts[0] = f"<@&{ping}>\n{texts[0]}"
    digest = hashlib.sha256(f"{conversation} {post.key or uuid4()}".encode()).hexdigest()[:18]
    buttons = tuple({_custom_id(button): button for button in post.buttons}.values())
    return [
        Part(
            content=text,
            nonce=f"{digest}.{number}",
            buttons=buttons[:MOST_BUTTONS] if number == len(texts) else (),
            ping=ping if number == 1 else "",
        )
        for number, text in enumerate(texts, 1)
    ]


def _custom_id(button: Button) -> str:
    return f"{button.action}:{button.value}"
