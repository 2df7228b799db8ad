"""Parsing HTML, and small helpers for its tree."""

import re

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from ingestion.formats.content import Unreadable
from rag.text.decoding import encodable
from rag.text.markdown import one_line

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def parse(markup: str) -> HtmlElement:
    """Always a whole document, with a body."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        root = lxml.html.document_fromstring(encodable(markup).encode(), parser)
    except etree.ParserError:
        root = lxml.html.Element("html")
    # The parser drops the rest of the page at its limits, and only logs it.
    if any(re.search("(?i)depth|huge", error.message) for error in parser.error_log):
        raise Unreadable("too large, or nested over 256 levels deep")
    if root.find("body") is None:
        root.append(lxml.html.Element("body"))
    return root


def words(element: HtmlElement) -> str:
    return one_line(element.text_content().replace("\u200b", ""))


def link_share(element: HtmlElement) -> float:
    return sum(len(words(link)) for link in element.iter("a")) / (len(words(element)) or 1)


def having(name: str) -> str:
    """An XPath test for one class."""
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


def label(text: str) -> HtmlElement:
    paragraph = lxml.html.Element("p")
    etree.SubElement(paragraph, "strong").text = text
    return paragraph


def prepend(parent: HtmlElement, child: HtmlElement) -> None:
    child.tail, parent.text = parent.text, None
    parent.insert(0, child)


def drop(elements: list[HtmlElement]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()
