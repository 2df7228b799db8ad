"""A simplified tree to Markdown."""

import re
from collections.abc import Iterable
from typing import Any

import lxml.html
from bs4 import BeautifulSoup, Tag
from lxml.html import HtmlElement
from markdownify import MarkdownConverter

from ingestion.formats.content import Resolver, Unreadable
from ingestion.formats.html.tables import square_tables
from ingestion.formats.html.widgets import simplify
from ingestion.formats.looks import Numbering
from rag.text.decoding import normalize
from rag.text.markdown import fenced, lowered, one_line, raised, struck

_ICON_LABEL_CHARACTERS = 30


def to_markdown(main: HtmlElement, resolve: Resolver) -> str:
    simplify(main)
    square_tables(main)
    for block in main.iter("aside", "details", "figure", "header", "main", "address"):
        block.tag = "div"
    markup = lxml.html.tostring(main, encoding="unicode", with_tail=False)
    try:
        text = _Converter(resolve).convert_soup(BeautifulSoup(markup, "lxml"))
    except RecursionError:
        raise Unreadable("nested too deeply") from None
    text = normalize(text).replace("\xa0", " ").replace("\u200b", "")
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


class _Converter(MarkdownConverter):
    """Each `convert_TAG` gets the element, its converted children and the tags around it."""

    def __init__(self, resolve: Resolver) -> None:
        super().__init__(bullets="-", escape_underscores=False)
        self._resolve = resolve
        self._lists: dict[int, Numbering] = {}

    def escape(self, text: str, parent_tags: Any) -> str:
        """Text that only looks like a heading, a fence or emphasis stays text."""
        return re.sub(r"\*|`|^(?:#(?=#* )|~(?=~~))", r"\\\g<0>", text, flags=re.M)

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        text = one_line(text)
        if "_inline" in parent_tags or not text:
            return text
        if "li" in parent_tags:
            return f"\n\n**{text.replace('**', '')}**\n\n"
        return f"\n\n{'#' * n} {text} {{#{el.get('id', '')}}}\n\n"

    def convert_a(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        url = self._resolve(str(el["href"])) if el.get("href") else ""
        if not url or not text.strip() or "\n\n" in text or "_noformat" in parent_tags:
            return text
        return text.replace(text.strip(), f"[{one_line(text)}]({url})", 1)

    def convert_img(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        """An icon in a sentence or a cell says something; a screenshot's description does not."""
        alt = one_line(str(el.get("alt", "")))
        in_sentence = isinstance(el.next_sibling, str) and el.next_sibling.strip()
        is_icon = len(alt) <= _ICON_LABEL_CHARACTERS and not re.search(r"\.\w{3,4}$", alt)
        return alt if is_icon and (in_sentence or "td" in parent_tags) else ""

    def convert_li(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        """markdownify counts all earlier items again for each one."""
        marker = "- "
        if el.parent is not None and el.parent.name == "ol":
            if id(el.parent) not in self._lists:
                items = sum(child.name == "li" for child in el.parent if isinstance(child, Tag))
                self._lists[id(el.parent)] = Numbering(el.parent.attrs, items)
            marker = self._lists[id(el.parent)].marker(el.get("value"))
        text = re.sub(r"\n(?=.)", "\n" + " " * (marker.index(" ") + 1), text.strip())
        return f"{marker}{text}\n" if text else "\n"

    def convert_pre(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        if "_inline" in parent_tags:
            return f" `{one_line(text)}` "
        return f"\n\n{fenced(text, str(el.get('lang', '')))}\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        text = text.strip()
        is_plain = text and "\n" not in text and not text.startswith(("#", "**"))
        return f"\n\n**{text}**\n\n" if is_plain else f"\n\n{text}\n\n"

    convert_dt = convert_summary

    def convert_dd(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_button(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return f"{text} " if isinstance(el.next_sibling, Tag) else text

    def convert_sup(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return lowered(text)

    def convert_s(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return struck(text)

    def convert_hr(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return "\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return " " + one_line(text).replace("|", "\\|") + " |"

    def convert_tr(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        rule = "" if el.previous_sibling else "|" + " --- |" * len(el.contents) + "\n"
        return f"|{text}\n{rule}"
