"""Keeps what is said by other means than words: icons, styled text and footnotes."""

import re
from copy import deepcopy

from lxml.html import HtmlElement

from ingestion.formats import looks
from ingestion.formats.html.tree import drop, words
from ingestion.formats.icons import icon_name, icon_text
from rag.text.markdown import one_line

UNREAD_ICON = "(icon)"
"""An empty cell would read as "no"."""
LABEL_CHARACTERS = 40
NOTE_CHARACTERS = 1000

_NAMES = "@class|@data-icon|@data-lucide|@icon|@name|@src|*/@*[contains(name(), 'href')]"
_LABELS = "@aria-label|@alt|@title|title/text()"
_FILE = re.compile(r".*[/#]|\.\w{3,4}(?:\?.*)?$")
_NOTE_LINK = re.compile(r"noteref|footnote|fnref|footref", re.I)
_BLOCKS = ("p", "li", "td", "th", "dd", "dt", "pre")


def name_icons(main: HtmlElement) -> None:
    """Before what is hidden goes: an icon's words are often there only for screen readers."""
    for cell in main.iter("td"):
        for spoken in _spoken_instead(cell):
            spoken.attrib.clear()
            drop([icon for icon in cell.iterdescendants() if _is_icon(icon)])
        if not len(cell) and not words(cell):  # A style sheet may draw its tick.
            names = [*cell.xpath("@aria-label|@title"), *map(icon_text, cell.classes)]
            cell.text = next(filter(None, names), "")
    for icon in [one for one in main.iterdescendants() if _is_icon(one)]:
        if said := _says(icon):
            icon.clear(keep_tail=True)
            icon.tag, icon.text = "span", f" {said} " if icon.xpath("ancestor::td") else said


def write_controls(main: HtmlElement) -> None:
    """A checkbox in a cell or an item is a yes or a no, and a menu's options can be unfolded."""
    for box in main.xpath(".//input[@type='checkbox'][ancestor::td or ancestor::li]"):
        # With an id and a label, it is how a style sheet folds an item.
        if box.xpath("@disabled|ancestor::td") or not box.get("id"):
            box.tag, box.text = "span", looks.checkbox("checked" in box.attrib)
            box.tail = f" {(box.tail or '').lstrip()}"
    for menu in list(main.iter("select")):
        options = filter(None, map(words, menu.xpath(".//option[not(@hidden)]")))
        menu.tag, menu.text = "span", f" {' / '.join(options)} "
        del menu[:]


def _spoken_instead(cell: HtmlElement) -> list[HtmlElement]:
    spoken = [one for one in cell.iter("span", "div") if looks.SPOKEN_ONLY & set(one.classes)]
    return spoken if len(spoken) == 1 and words(spoken[0]) == _shown(cell) else []


def _shown(cell: HtmlElement) -> str:
    return one_line("".join(cell.xpath(".//text()[not(ancestor::svg)]")))


def _is_icon(element: HtmlElement) -> bool:
    if element.tag in ("svg", "img", "iconify-icon", "ion-icon") or element.get("role") == "img":
        return True
    is_ligature = element.get("class", "").startswith(("material-icons", "material-symbols"))
    is_empty = element.tag in ("i", "span", "em") and not len(element) and not words(element)
    return is_ligature or (is_empty and bool(element.get("class") or element.get("title")))


def _says(icon: HtmlElement) -> str:
    """Only in a cell or amid a sentence; elsewhere it is decoration."""
    cell = next(icon.iterancestors("td", "th"), None)
    before = icon.getprevious()
    lead = icon.getparent().text if before is None else before.tail
    is_amid = bool((lead or "").strip() and (icon.tail or "").strip())
    ligature = "" if icon.tag == "svg" else words(icon)
    names = (_FILE.sub("", name) for name in [ligature, *icon.xpath(_NAMES)])
    symbol = next(filter(None, map(icon_text, names)), "")
    labels = [
        one_line(label)
        for label in icon.xpath(_LABELS)
        + icon.xpath("parent::span/@title|parent::span/@aria-label")
    ]
    label = next((one for one in labels if 0 < len(one) <= LABEL_CHARACTERS), "")
    label = "" if re.search(r"\.\w{3,4}$", label) else label
    if cell is None:
        opens_item = icon.getparent().tag == "li" and before is None and symbol in ("✓", "✗")
        named = ligature.replace("_", " ") or icon_name(icon.get("class", ""))
        return (label or symbol or named) if is_amid else f"{symbol} " * opens_item
    is_alone = _shown(cell) == ligature
    return label or symbol or (UNREAD_ICON if is_alone and cell.tag == "td" else "")


def retag_styled(main: HtmlElement) -> None:
    for element in main.xpath(".//del|.//strike"):
        element.tag = "s"
    for element in main.xpath(".//*[@style or @class][not(ancestor-or-self::pre)]"):
        classes = element.get("class", "")
        tag = looks.styled_as(f"{element.get('style', '')} {classes}")
        if looks.CENTS.search(classes) and _follows_whole_amount(element):
            element.tag, element.text = "span", f".{words(element)}"
            tag = tag if tag == "s" else ""
        if tag and element.tag != tag:
            blocks = list(element.iterdescendants(*_BLOCKS)) if tag == "s" else []
            for holder in blocks or [element]:
                _wrap_inside(holder, tag)


def _follows_whole_amount(cents: HtmlElement) -> bool:
    if cents.tag in _BLOCKS or len(cents) or not re.fullmatch(r"\d\d", words(cents)):
        return False
    before = cents.getprevious()
    lead = cents.getparent().text if before is None else words(before) + (before.tail or "")
    return bool((lead or "").rstrip()[-1:].isdecimal())


def _wrap_inside(element: HtmlElement, tag: str) -> None:
    wrapper = element.makeelement(tag)
    wrapper.text, element.text = element.text, None
    wrapper.extend(list(element))
    element.append(wrapper)


def place_footnotes(main: HtmlElement) -> None:
    """A note joins the sentence that it qualifies, so that they are quoted together."""
    links = [link for link in main.xpath(".//a[starts-with(@href, '#')]") if _is_note_link(link)]
    targets = {one.get("id"): one for one in main.xpath(".//*[@id]")} if links else {}
    placed = []
    for link in links:
        note = targets.get(link.get("href")[1:])
        if note is None or note.tag not in ("li", "p", "aside", "div", "dd"):
            continue
        if note in link.iterancestors() or not (text := _note_text(note)):
            continue
        mark = link.getparent() if _is_only_mark(link.getparent(), link) else link
        mark.clear(keep_tail=True)
        mark.tag, mark.text = "span", f" ({text})"
        placed.append(note)
    drop(placed)


def _is_note_link(link: HtmlElement) -> bool:
    is_raised = link.getparent().tag == "sup" or link.find("sup") is not None
    return len(words(link)) <= 5 and bool(is_raised or _NOTE_LINK.search(" ".join(link.values())))


def _is_only_mark(parent: HtmlElement, link: HtmlElement) -> bool:
    return parent.tag == "sup" and words(parent).strip("[]") == words(link).strip("[]")


def _note_text(note: HtmlElement) -> str:
    """Empty for a note that is too long to repeat, or whose links or code would be lost."""
    if len(note.text_content()) > NOTE_CHARACTERS:
        return ""
    note = deepcopy(note)
    drop(note.xpath(".//a[starts-with(@href, '#')][string-length() < 6]|span[@class='label']"))
    return "" if note.xpath(".//a[@href]|.//pre|.//s|.//sup") else words(note).lstrip(". ")
