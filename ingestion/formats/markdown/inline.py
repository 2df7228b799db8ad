"""Marks inside a line that carry meaning: footnotes, keys, icons, raised and struck text."""

import re
from collections.abc import Callable

from ingestion.formats.icons import icon_name, icon_text
from ingestion.formats.markdown.page import Page, line_around
from rag.text.markdown import lowered, one_line, raised, struck

_FOOTNOTE = re.compile(
    r"^ {0,3}\[\^([^\s\[\]]++)\]:(.*+(?:(?:\n(?!#)|\n++(?= {2}|\t))(?! *+\[[^\[\]]*+\]:).++)*+)",
    re.M,
)
_FOOTNOTE_MARK = re.compile(r"\[\^([^\s\[\]]++)\]|(?<!\[)\^\[([^\[\]\n]++)\](?![(\[])")
_SHORTCODE = re.compile(r"(?<![A-Za-z\d]):([a-z\d+][\w+-]{0,60}):(?![A-Za-z\d])")
_KEYS = re.compile(
    r'(?<![A-Za-z\d+])\+\+((?:[\w-]++|"[^"\n]++")(?:\+(?:[\w-]++|"[^"\n]++")){0,6})\+\+'
)
_REWRITES: tuple[tuple[str, Callable[[re.Match[str]], str]], ...] = (
    (r"\{--([^{}\n]+?)--\}", lambda m: struck(m[1])),
    (r"\{~~([^{}~\n]++)~>([^{}~\n]*+)~~\}", lambda m: f"{struck(m[1])} {m[2]}"),
    (r"\{(\+\+|==)([^{}]+?)\1\}", lambda m: m[2]),
    (r"(?<![\w=^])(==|\^\^)(?=[\w*])([^=^\n]{1,300})(?<=\S)\1(?![A-Za-z\d=^])", lambda m: m[2]),
    (r"(?<!~)~~(?=[^\s~])((?:[^~\n]|\n(?!\n))++)(?<=\S)~~", lambda m: struck(m[1])),
    (r"(?<!\S)~(?=[\w$€£₩])([^~\n]{1,40})(?<=\S)~(?![\w~/])", lambda m: struck(m[1])),
    (r"(?<=[\w)])\^([+-]?\w{1,10})\^(?!\d)", lambda m: raised(m[1])),
    (r"(?<=[A-Za-z])~(\d{1,3})~(?![~\d])", lambda m: lowered(m[1])),
    (r"(?m)^\*\[([^\[\]\n]++)\]:(?= )", lambda m: f"{m[1]}:"),
)
_REWRITE_SIGNS = ("{--", "{++", "==", "^", "~", "*[")
"""Each rewrite needs one of these, and most pages have none."""
_LONGEST_WORD_IMAGE = 40


def rewrite_inline(text: str, page: Page) -> str:
    if "^" in text:
        text = _place_footnotes(text, page)
    if any(sign in text for sign in _REWRITE_SIGNS):
        for pattern, rewrite in _REWRITES:
            text = re.sub(pattern, rewrite, text)
    if "++" in text:
        text = _KEYS.sub(lambda found: "+".join(map(_key, found[1].split("+"))), text)
    return _SHORTCODE.sub(_emoji, text)


def icon(name: str, found: re.Match[str], said: str = "") -> str:
    """An icon in a sentence or alone in a cell stands for a word; before a title it only adorns."""
    if symbol := icon_text(name):
        return symbol
    if not _stands_for_a_word(found):
        return ""
    return f"({said})" if said else f"({icon_name(name) or name.replace('-', ' ')} icon)"


def image(alt: str, source: str, found: re.Match[str], page: Page) -> str:
    """A picture on a line of its own is not read."""
    alt, (before, _) = one_line(alt), line_around(found)
    in_cell = before.lstrip().startswith("|") or "<td" in before
    symbol = icon_text(alt or source.rpartition("/")[2].partition(".")[0])
    if not (symbol or in_cell or _stands_for_a_word(found)):
        return ""
    if alt and (in_cell or len(alt) <= _LONGEST_WORD_IMAGE):
        return alt if in_cell or before.endswith("[") else symbol or f"({alt})"
    return symbol or (page.leave_out(f"image {source}", "it has no alt text") if in_cell else "")


def _stands_for_a_word(found: re.Match[str]) -> bool:
    before, after = line_around(found)
    if before.lstrip().startswith("#"):
        return False
    cell = re.sub(
        r"<[^<>]*+>|!?\[[^\[\]]*+\]\([^()]*+\)",
        "",
        re.split(r"\||<t[dh]\b", before[-200:])[-1].lstrip(">"),
    )
    is_alone_in_cell = after.lstrip().startswith(("|", "</td"))
    return bool(is_alone_in_cell or re.search(r"[^\W\d_]", cell) or re.match("[가-힣]", after))


def _place_footnotes(text: str, page: Page) -> str:
    """A note goes where it is referred to: an excerpt has no foot."""
    notes = {name: one_line(note) for name, note in _FOOTNOTE.findall(text)}

    def placed(found: re.Match[str]) -> str:
        note = found[2] or notes.get(found[1])
        if note is None:
            return (
                page.leave_out(f"footnote {found[1]}", "it is not defined")
                if notes or found[1].isdigit()
                else found[0]
            )
        return page.added(" ({})".format(_FOOTNOTE_MARK.sub("", note).replace("|", "\\|")))

    return _FOOTNOTE_MARK.sub(placed, _FOOTNOTE.sub("", text))


def _key(name: str) -> str:
    return name.strip('"') if name[:1] == '"' else name.replace("-", " ").title()


def _emoji(found: re.Match[str]) -> str:
    if re.match("(?:material|fontawesome|octicons|simple|lucide)-", found[1]):
        return icon(found[1], found)
    if "://" in line_around(found)[0].rpartition(" ")[2]:
        return found[0]
    import emoji  # Its table takes a while to load, and most pages have no shortcode.

    return emoji.emojize(found[0], language="alias")
