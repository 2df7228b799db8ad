"""What the readers of reStructuredText and AsciiDoc share: both typeset a page as HTML."""

import posixpath
from collections.abc import Iterable
from html import escape

from ingestion.formats.content import MAX_TEXT_CHARACTERS, Content, Resolver, Unreadable
from ingestion.formats.files import Files
from ingestion.formats.html import fragment_to_markdown
from ingestion.formats.markdown import leading_title
from ingestion.formats.site import front_matter

MAX_PARAGRAPH_CHARACTERS = 10_000
TOO_LONG = f"over {MAX_PARAGRAPH_CHARACTERS:,} characters without a blank line"
LIST_TYPES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}


class Sheet:
    """One page being typeset."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._left_out: dict[tuple[str, str], None] = {}
        self._copied = 0

    def leave_out(self, part: str, reason: str) -> str:
        self._left_out[" ".join(part[:100].split()), reason] = None
        return ""

    def copy(self, text: str) -> str:
        """Counts a value that is written once and used often, and so could multiply."""
        self._copied += len(text) + 10
        if self._copied > MAX_TEXT_CHARACTERS:
            raise Unreadable(f"too large (it expands by over {MAX_TEXT_CHARACTERS:,} characters)")
        return text

    def link_to(self, path: str, anchor: str = "") -> str:
        """A link's target for another file of the source."""
        here = posixpath.dirname(f"/{self.files.page}")
        return posixpath.relpath(f"/{path}", here) + (anchor and f"#{anchor}")

    def content(self, markup: str, resolve: Resolver, fields: Iterable[tuple[str, str]]) -> Content:
        text = fragment_to_markdown(markup, resolve)
        named = {name.lower(): value for name, value in fields}
        return Content(
            leading_title(text),
            text,
            hidden=front_matter.why_hidden(named, holds_future_pages=False),
            left_out=tuple(self._left_out),
            expires=front_matter.expires(named),
        )


def element(tag: str, markup: str, **attributes: object) -> str:
    written = "".join(f' {k}="{escape(str(v))}"' for k, v in attributes.items() if v)
    return f"<{tag}{written}>{markup}</{tag}>" if tag else markup


def label(markup: str) -> str:
    return f"<dl><dt>{markup}</dt></dl>" if markup.strip() else ""


def listing(code: str, language: str = "") -> str:
    return element("pre", escape(code), **{"class": language and f"language-{language}"})


def footnote(markup: str) -> str:
    """It stands where its mark does, so that no passage has a claim without its condition."""
    return f" ({markup.strip()})"


def numbered_lines(lines: list[str], ranges: Iterable[tuple[str, str]]) -> list[str]:
    """The lines in ranges that count from 1. An end that is no number is open."""
    kept: set[int] = set()
    reached = 0
    for first, last in sorted(
        (number(a, 1), min(number(b, len(lines)), len(lines))) for a, b in ranges
    ):
        kept.update(range(max(first - 1, reached), last))
        reached = max(reached, last)
    return [lines[index] for index in sorted(kept)]


def number(text: str, otherwise: int) -> int:
    return int(text) if text.strip().isdecimal() and len(text) < 10 else otherwise
