"""Rewriting tabs, callouts, headings and code boxes as the plain elements they stand for."""

import re

from lxml.html import HtmlElement

from ingestion.formats.html.formulas import write_formulas
from ingestion.formats.html.hidden import drop_hidden
from ingestion.formats.html.meaning import name_icons, place_footnotes, retag_styled, write_controls
from ingestion.formats.html.tree import HEADINGS, drop, having, label, prepend, words

_NO_TEXT = (
    "script", "style", "template", "noscript", "svg", "iframe", "object", "video", "audio",
    "canvas", "textarea", "input",
)  # fmt: skip
_CALLOUT = re.compile(r"admonition|callout|alert")
# libxml2 stops at the first sibling only when `[1]` is the last test of a step.
_ANCHORS = (
    "@id",
    ".//*/@id|.//a/@name",
    "preceding-sibling::*[1]/self::a[not(node())]/@*[name()='name' or name()='id']",
    "self::*[not(preceding-sibling::*[node()][1])]"
    "/parent::*[self::section or @class='section']/@id",
)
_PERMALINK_TEXT = ("", "#", "¶", "§", "🔗", "\uf0c1")


def simplify(main: HtmlElement) -> None:
    write_formulas(main)
    name_icons(main)
    write_controls(main)
    drop(list(main.iter(*_NO_TEXT)))
    _label_tabs(main)
    for heading in list(main.iter(*HEADINGS)):
        _anchor(heading)
    drop(main.xpath(f".//a[{having('headerlink')}][string-length() < 2]"))
    drop_hidden(main)
    retag_styled(main)
    place_footnotes(main)
    for block in list(main.iter("pre")):
        _flatten_code(block)
    for title in main.xpath(
        ".//*[contains(@class, 'admonition-title') or contains(@class, 'admonitionHeading')]"
    ):
        _make_label(title)


def _label_tabs(main: HtmlElement) -> None:
    """Every tab's panel is kept, under its tab's name."""
    for bar in main.xpath(
        f".//*[@role='tablist' or {having('tabbed-labels')} or {having('nav-tabs')}]"
    ):
        tabs = bar.xpath(".//*[@role='tab']") or list(bar)
        is_panel = f"@role='tabpanel' or {having('tabbed-block')} or {having('tab-pane')}"
        first = bar.xpath(f"following::*[{is_panel}][1]")
        panels = [*first, *first[0].xpath(f"following-sibling::*[{is_panel}]")] if first else []
        for tab, panel in zip(tabs, panels, strict=False):
            prepend(panel, label(words(tab)))
            panel.set("role", "tabpanel")
        if panels and not bar.xpath(f".//*[{is_panel}]"):
            drop([bar])


def _anchor(heading: HtmlElement) -> None:
    if any(_CALLOUT.search(names) for names in heading.xpath("ancestor::*[position() < 3]/@class")):
        _make_label(heading)
        return
    names = next(filter(None, map(heading.xpath, _ANCHORS)), None)
    heading.set("id", re.sub(r"[\s{}]", lambda m: f"%{ord(m[0]):02X}", names[0]) if names else "")
    drop([link for link in heading.iter("a") if words(link) in _PERMALINK_TEXT])


def _make_label(element: HtmlElement) -> None:
    text = words(element)
    element.clear(keep_tail=True)
    element.tag = "div"
    element.append(label(text[:1].upper() + text[1:]))


def _flatten_code(block: HtmlElement) -> None:
    classes = " ".join(block.xpath("ancestor-or-self::*[position() < 4]/@class|code/@class"))
    language = re.search(
        r"\b(?:language|lang|highlight)-(?!undefined|default|none)([\w+#]+)", classes
    )
    for line_break in block.iter("br"):
        line_break.text = "\n"
    for line in block.xpath(f".//div[not(.//div)]|.//span[{having('token-line')}]"):
        if not (line.text_content() + (line.tail or "")).endswith("\n"):
            line.tail = (line.tail or "") + "\n"
    code = block.text_content()
    block.clear(keep_tail=True)
    block.text = code
    block.set("lang", language[1] if language else "")
