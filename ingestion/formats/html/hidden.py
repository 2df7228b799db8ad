"""What an anonymous visitor sees or can unfold stays; the rest goes."""

import re
from collections import Counter

from lxml.html import HtmlElement

from ingestion.formats import looks
from ingestion.formats.html.tree import HEADINGS, drop, words
from ingestion.formats.visibility import why_not_public

_NOT_CONTENT = looks.SPOKEN_ONLY | {"linenos", "lineno"}
_AUDIENCE_ATTRIBUTES = ("data-audience", "data-visibility", "data-visible-to", "data-access")
_PANEL = re.compile(r"tab-?(?:pane|content|item)|accordion|collaps|answer|spoiler", re.I)
_FOLDS = re.compile(r"faq|accordion|collaps|toggle|expand|disclos|question|qna|dropdown", re.I)
_OPENERS = "@aria-controls|@data-target|@data-bs-target|@onclick|self::a/@href|self::label/@for"
_RULE = re.compile(r"(?<![^{};])([^{};]{1,500})\{([^{}]{0,2000})\}")
_AT_RULE = re.compile(r"@(?:media|supports|container)[^{}]{0,300}\{(?:[^{}]*+\{[^{}]*+\})*+\s*\}")


def apply_style_sheets(root: HtmlElement) -> None:
    """The page's own rules for one class or id, unless another rule names it too.

    Linked style sheets are not fetched.
    """
    css = " ".join(style.text or "" for style in root.xpath("//style[not(ancestor::noscript)]"))
    named = Counter(re.findall(r"[.#][\w-]+", css))
    rules = {
        selector.strip(): body
        for selectors, body in _RULE.findall(_AT_RULE.sub("", css))
        for selector in selectors.split(",")
        if named[selector.strip()] == 1
    }
    for element in root.xpath("//body//*[@class or @id]") if rules else ():
        names = [f".{name}" for name in element.get("class", "").split()]
        bodies = filter(None, map(rules.get, [*names, f"#{element.get('id')}"]))
        element.set("style", ";".join([*bodies, element.get("style", "")]))


def drop_hidden(main: HtmlElement) -> None:
    targets = main.xpath("|".join(f".//*/{path}" for path in _OPENERS.split("|")))
    opened = {name for target in targets for name in re.findall(r"[\w:.-]+", target)}
    drop(
        [
            element
            for element in main.iterdescendants()
            if element.attrib or element.tag == "button"
            if _is_for_some(element) or (_is_hidden(element) and not _can_open(element, opened))
        ]
    )


def _is_for_some(element: HtmlElement) -> bool:
    audiences = [("audience", who) for who in map(element.get, _AUDIENCE_ATTRIBUTES) if who]
    is_marked = looks.is_for_some(element.get("class", ""), element.tag == "a")
    return is_marked or bool(why_not_public(audiences))


def _is_hidden(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    return (
        element.get("hidden") not in (None, "until-found")
        or element.get("aria-hidden") == "true"
        or looks.is_hidden(classes, element.get("style", ""), _sizes_its_children(element))
        or not (_NOT_CONTENT.isdisjoint(classes.split()) or looks.is_responsive(classes))
        or (element.tag == "button" and _is_copy_button(element))
    )


def _sizes_its_children(element: HtmlElement) -> bool:
    """Whether a style or a class may give what is inside a font size of its own."""
    return "font-size" in element.get("style", "") and bool(
        element.xpath(".//*[@class or contains(@style, 'font-size')]")
    )


def _is_copy_button(button: HtmlElement) -> bool:
    """One beside a code box; a Copy button inside a step is part of the instructions."""
    return bool(
        button.xpath("ancestor::*[position() < 3][pre or self::pre][self::div or self::pre]")
    )


def _can_open(element: HtmlElement, opened: set[str]) -> bool:
    return element.tag != "button" and (
        element.get("role") == "tabpanel"
        or element.get("id") in opened
        or element.get("itemprop") == "acceptedAnswer"
        or element.getparent().tag == "details"
        or bool(_PANEL.search(element.get("class", "")))
        or _follows_its_question(element)
    )


def _follows_its_question(element: HtmlElement) -> bool:
    before = element.getprevious()
    if before is None or element.tag in ("span", "a") or _is_hidden(before):
        return False
    if element.tag == "dd" or before.get("aria-expanded") or before.get("onclick"):
        return True
    is_title = before.tag in (*HEADINGS[1:], "dt", "button", "label", "a", "strong", "b")
    around = " ".join(
        before.xpath("ancestor-or-self::*[position() < 4]/@*[name()='class' or name()='id']")
    )
    is_question = len(title := words(before)) < 300 and title.endswith(("?", "？"))
    is_named = _FOLDS.search(before.get("class", ""))
    return bool(is_named or (is_title + is_question + bool(_FOLDS.search(around))) >= 2)
