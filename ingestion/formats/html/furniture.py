"""What themes put inside the article's own element, known by its words or its place."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from ingestion.formats.html.tree import link_share, words
from rag.text.markdown import one_line

WIDGET_CHARACTERS = 300
MOST_WIDGETS = 100

_ASKS_FOR_FEEDBACK = re.compile(
    r"(?:was this(?: \w+)? (?:helpful|useful)|did (?:this|you find)(?: \w+){0,2} "
    r"(?:help|helpful|useful|answer your question)|(?:.{1,12} )?도움이 (?:되었|되셨|됐)\w+) ?\?",
    re.I,
)
_HEADS_LINKS = re.compile(
    r"(?:on this page|in this article|(?:table of )?contents|related articles|목차|관련 문서):?",
    re.I,
)
_STANDS_ALONE = re.compile(
    r"\W*(?:edit (?:this page|page)(?: on git\w+)?|edit on git\w+|skip to (?:main )?content"
    r"|(?:back|return) to top|맨 위로)\W*",
    re.I,
)
_KINDS = (_ASKS_FOR_FEEDBACK, _HEADS_LINKS, _STANDS_ALONE)
_OUTSIDE_PROSE = (
    ".//text()[normalize-space()][string-length(normalize-space()) < 50]"
    "[not(ancestor::li|ancestor::td|ancestor::pre|ancestor::h1)]"
)


def furniture(main: HtmlElement) -> list[HtmlElement]:
    return [*_links_above_the_title(main), *_widgets(main)]


def _links_above_the_title(main: HtmlElement) -> Iterator[HtmlElement]:
    at = main.find(".//h1")
    while at is not None and at is not main:
        yield from (each for each in at.itersiblings(preceding=True) if link_share(each) > 0.5)
        at = at.getparent()


def _widgets(main: HtmlElement) -> Iterator[HtmlElement]:
    labels = ((text, one_line(text)) for text in main.xpath(_OUTSIDE_PROSE))
    known = (pair for pair in labels if any(kind.fullmatch(pair[1]) for kind in _KINDS))
    for text, label in islice(known, MOST_WIDGETS):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        if widget := [box for box in _boxes(holder, label, main) if _is_widget(box, label)]:
            yield widget[-1]


def _boxes(element: HtmlElement, label: str, main: HtmlElement) -> Iterator[HtmlElement]:
    """The elements that begin with this label, from the inside out; none if it is in a sentence."""
    block = next(iter(element.xpath("ancestor-or-self::*[self::p or self::div][1]")), element)
    if any(text.strip() and one_line(text) != label for text in block.xpath("text()")):
        return
    while (
        element is not main and words(element).startswith(label) and element.find(".//h1") is None
    ):
        yield element
        element = element.getparent()


def _is_widget(box: HtmlElement, label: str) -> bool:
    if _ASKS_FOR_FEEDBACK.fullmatch(label):
        return len(words(box)) < WIDGET_CHARACTERS
    if _HEADS_LINKS.fullmatch(label):
        unlinked = (1 - link_share(box)) * len(words(box)) - len(label)
        return words(box) != label and unlinked < 0.25 * (len(words(box)) - len(label))
    return link_share(box) > 0.9 and words(box) == label
