"""What an anonymous visitor sees or can unfold stays; the rest goes."""

import re
from collections import Counter

from lxml.html import HtmlElement

from ingestion.formats.html.tree import HEADINGS, drop, words
from ingestion.formats.visibility import why_not_public

_STYLED_AWAY = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
SPOKEN_ONLY = frozenset(
    {"sr-only", "visually-hidden", "visibility-hidden", "screen-reader-text", "visuallyhidden"}
)
_HIDDEN_CLASSES = SPOKEN_ONLY | {"linenos", "lineno", "hidden", "d-none", "is-hidden", "hide"}
_SHOWN_ON_WIDE_SCREENS = re.compile(
    r"\b(?:d-)?(?:sm|md|lg|2?xl)[:-](?:block|flex|inline|table|grid|contents)"
)
_FOR_SOME = re.compile(
    r"(?:(?:visible|show)-(?:to|for|if)-|only-|for-)?(?P<who>internal|staff|agents?|admins?|managers?"
    r"|employees?|members?|(?:logged|signed)-?in|authenticated)(?:-(?:only|notes?|content))?",
    re.I,
)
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
            if _is_for_some(element) or (_is_hidden(element) and not _can_open(element, opened))
        ]
    )


def _is_for_some(element: HtmlElement) -> bool:
    """A theme's script or style sheet shows these to certain visitors alone."""
    marks = map(_FOR_SOME.fullmatch, element.get("class", "").replace("_", "-").split())
    audiences = [("audience", element.get(name, "")) for name in _AUDIENCE_ATTRIBUTES]
    # A bare `internal` is Sphinx's word for a link within the site.
    return any(mark and mark[0] != mark["who"] for mark in marks) or bool(why_not_public(audiences))


def _is_hidden(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    return (
        element.get("hidden") not in (None, "until-found")
        or element.get("aria-hidden") == "true"
        or bool(_STYLED_AWAY.search(element.get("style", "")))
        or not (
            _HIDDEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_ON_WIDE_SCREENS.search(classes)
        )
        or (element.tag == "button" and _is_copy_button(element))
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
